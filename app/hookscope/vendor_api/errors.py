"""An API's refusals, as sentences that say what to do."""

from email.utils import parsedate_to_datetime

from hookscope.errors import HookscopeError
from hookscope.i18n import N_, _
from hookscope.masking.masker import Masker
from hookscope.model.clock import now_ms
from hookscope.model.message import Headers
from hookscope.text import format_duration, shortened
from hookscope.vendor_api import parsing
from hookscope.vendors.api import Api
from hookscope.vendors.payload import JsonFields

DISABLED = "webhook_endpoint_disabled"

_BY_CODE = {
    "idempotency_key_missing": N_(
        "{vendor} got no idempotency key. Check `idempotency_header` in its profile, and any proxy."
    ),
    "invalid_webhook_url": N_(
        "{vendor} refused the URL. It must be public, start with https:// and name no port of its own."
    ),
    DISABLED: N_(
        "{vendor} has disabled this subscription for good. Fix the endpoint, then register it again."
    ),
}
_BY_STATUS = {
    401: N_("{vendor} did not accept the API key (401). Enter a valid one."),
    403: N_("{vendor} does not let this API key do that (403). Use a key with more permissions."),
    404: N_(
        "{vendor} found no such thing (404). It may be deleted, or belong to another environment than the "
        "API key, or the API URL may be wrong."
    ),
}


class ApiError(HookscopeError):
    """A call to a vendor's API failed."""

    def __init__(self, message: str, status: int | None = None, code: str | None = None) -> None:
        super().__init__(message)
        self.status, self.code = status, code

    @property
    def in_doubt(self) -> bool:
        """Whether the call may have taken effect despite the error."""
        return self.status is None or self.status >= 500 or self.status == 408


class ApiUnreachable(ApiError):
    """The call was never sent."""

    @property
    def in_doubt(self) -> bool:
        return False


def api_error(api: Api, vendor: str, status: int, headers: Headers, body: bytes, masker: Masker) -> ApiError:
    payload = JsonFields(parsing.parse_json(masker.known(masker.data(body))))
    code, wait = payload.text(api.reply.error_code), retry_after(headers)
    if code in _BY_CODE:
        sentence = _(_BY_CODE[code])
    elif status == 403 and api.permission:
        sentence = _("{vendor} does not let this API key do that (403). Subscriptions need {permission}.")
    elif status in _BY_STATUS:
        sentence = _(_BY_STATUS[status])
    elif status == 429 and wait is not None:
        sentence = _("{vendor} is limiting calls (429). Try again in {wait}.")
    elif status == 429:
        sentence = _("{vendor} is limiting calls (429). Wait a little, and try again.")
    elif status >= 500:
        sentence = _("{vendor} has a fault on its side ({status}). Try again later.")
    elif status < 400:
        sentence = _(
            "{vendor} answered with a redirect ({status}), which is not followed. Check the API URL."
        )
    else:
        sentence = _("{vendor} refused the request ({status}). Check what it holds in the API activity.")
    words = [
        sentence.format(
            vendor=vendor, status=status, permission=api.permission, wait=format_duration(wait or 1)
        )
    ]
    details = [code, parsing.whole_text(payload, api.reply.disabled_reason + api.reply.error_message)]
    if any(details):
        quoted = shortened(": ".join(filter(None, details)), 300)
        words.append(_("It said: “{words}”.").format(words=quoted.rstrip(".")))
    return ApiError(" ".join(words), status, code)


def retry_after(headers: Headers) -> float | None:
    """Returns the seconds that Retry-After asks for, whether it gives a number or a date, or else None."""
    value = next((value for name, value in headers if name.lower() == b"retry-after"), b"").strip()
    if value.isdigit():
        return float(value[:12])
    try:
        return max(0, round(parsedate_to_datetime(value.decode()).timestamp() - now_ms() / 1000))
    except (ValueError, OverflowError):
        return None
