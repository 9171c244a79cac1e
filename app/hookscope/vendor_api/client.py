"""The calls that the vendors document, in Hookscope's terms."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import astuple

from hookscope.content.json_tokens import is_json
from hookscope.i18n import _
from hookscope.model.response import MAX_RESPONSE
from hookscope.model.subscription import Subscription
from hookscope.vendor_api import parsing
from hookscope.vendor_api.connection import ApiConnection
from hookscope.vendor_api.errors import ApiError
from hookscope.vendor_api.pages import signs_of_more
from hookscope.vendors.payload import JsonFields
from hookscope.vendors.toml_table import Fields

_MAX_PAGES = 100


class SecretReply(Struct, frozen=True):
    """The reply to a create or a rotation. It is never refused for its shape: it may hold the only copy."""

    subscription: Subscription | None
    secret: str | None
    reply: str
    repeated: bool = False
    """The vendor knew the idempotency key, and made nothing new."""
    recognised: bool = False
    """The profile names every field of the reply, so no secret can be hiding in another."""

    def __repr__(self) -> str:
        return f"SecretReply({self.subscription})"


class ApiClient:
    """Manages subscriptions and reads documents through a vendor's API.

    The caller checks that the vendor has the call.
    """

    def __init__(self, connection: ApiConnection) -> None:
        self._call, self._api, self._vendor = connection.call, connection.api, connection.vendor
        self._calls, self._call_for = connection.api.calls, connection.call_for

    def subscriptions(self) -> list[Subscription]:
        """Returns every subscription. A part of the list would pass for all of it, so that raises."""
        items, incomplete = self._read_list(self._calls.list, self._api.reply.list)
        found = [parsing.subscription_of(self._api, item) for item in items]
        if None in found:
            raise self._unexpected(200, b"{}")
        if incomplete:
            problem = _(
                "{vendor} sent only part of its subscriptions, and no link to the rest. Read the reply in "
                "the API activity, and ask for a larger page in `api.calls.list` of the profile."
            )
            raise ApiError(problem.format(vendor=self._vendor), 200)
        return [each for each in found if each]

    def create(self, url: str, events: Sequence[str], idempotency_key: str | None) -> SecretReply:
        body = {self._api.request.url: url, self._api.request.events: list(events)}
        response = self._call(self._calls.create, body, idempotency_key=idempotency_key, brings_secret=True)
        return self._secret_reply(
            response.body, repeated=idempotency_key is not None and response.status == 200
        )

    def rotate(self, subscription_id: str) -> SecretReply:
        return self._secret_reply(self._call(self._calls.rotate, brings_secret=True, id=subscription_id).body)

    def update(
        self, subscription_id: str, url: str | None, events: Sequence[str] | None, paused: bool | None
    ) -> None:
        api, names = self._api, self._api.request
        status = {None: None, True: api.paused_status, False: api.active_status}[paused]
        given = {names.url: url, names.events: events and list(events), names.status: status}
        self._call(self._calls.update, {name: new for name, new in given.items() if new}, id=subscription_id)

    def delete(self, subscription_id: str) -> None:
        self._call(self._calls.delete, id=subscription_id)

    def test(self, subscription_id: str) -> str:
        """Asks for a test delivery, and returns the id of the event that the vendor has queued."""
        response = self._call(self._calls.test, id=subscription_id)
        event_id = JsonFields(parsing.parse_json(response.body)).text(self._api.reply.test_event_id)
        if event_id is None:
            raise self._unexpected(response.status, response.body)
        return event_id

    def state(self, document_id: str) -> bytes:
        return self._call_for_json(self._calls.state, id=document_id)

    def history(self, document_id: str) -> bytes:
        return self._call_for_json(self._calls.history, id=document_id)

    def moved(self, since: str) -> tuple[list[object], bool]:
        """Returns the documents that changed since a time, and whether some could not be read."""
        return self._read_list(self._calls.moved, (), since=since)

    def _read_list(self, call: str, fields: Fields, **path_values: str) -> tuple[list[object], bool]:
        """Reads a list and each page that it links to. Returns the items, and whether it still goes on."""
        items: list[object] = []
        called = {page := call}
        while True:
            response = self._call(page, None, idempotency_key=None, brings_secret=False, **path_values)
            reply = parsing.parse_json(response.body)
            if (listed := parsing.items_of(reply, fields)) is None:
                raise self._unexpected(response.status, response.body)
            items += listed
            signs = signs_of_more(response, reply, len(items), self._api.reply.more)
            links = (self._call_for(each, call) for each in signs if isinstance(each, str))
            page = next(filter(None, links), call)
            if page in called or len(called) == _MAX_PAGES:
                return items, bool(signs)
            called.add(page)

    def _call_for_json(self, call: str, **path_values: str) -> bytes:
        response = self._call(call, None, idempotency_key=None, brings_secret=False, **path_values)
        if not is_json(response.body):
            raise self._unexpected(response.status, response.body)
        return response.body

    def _secret_reply(self, body: bytes, *, repeated: bool = False) -> SecretReply:
        reply = parsing.parse_json(body)
        secret = parsing.whole_text(JsonFields(reply), self._api.reply.secret)
        text = body.decode("utf-8", "backslashreplace")
        named = {field for fields in astuple(self._api.reply) for field in fields}
        recognised = isinstance(reply, dict) and reply.keys() <= named
        return SecretReply(parsing.subscription_of(self._api, reply), secret, text, repeated, recognised)

    def _unexpected(self, status: int | None, body: bytes) -> ApiError:
        if len(body) >= MAX_RESPONSE:
            problem = _("The reply of {vendor} is too long to read. To catch up, start from a later time.")
        elif is_json(body):
            problem = _(
                "The reply of {vendor} lacks the fields that its profile expects. Read it in the API "
                "activity, and correct the profile."
            )
        else:
            problem = _("The reply of {vendor} is not JSON. Check the API URL, and any proxy on the way.")
        return ApiError(problem.format(vendor=self._vendor), status)
