"""Reads the handler's own state, to prove that a repeat and a late event change nothing."""

import json
import time
from collections.abc import Callable
from urllib.parse import quote

from msgspec import Struct

from hookscope.errors import HookscopeError
from hookscope.http_client.urls import checked_url, whole_url
from hookscope.i18n import _
from hookscope.model.request import Request
from hookscope.text import shortened, visible
from hookscope.usecases.diagnosis.handler_target import Exchange, Exchanger, HandlerTarget
from hookscope.usecases.handler_check.results import CheckResult, Grade
from hookscope.usecases.handler_check.samples import SampleEvents
from hookscope.vendors.payload import JsonFields

DOCUMENT = "{document}"
FIRST_CHANGE_SECONDS = 2.0
"""A handler that answers first and works later has this long to show an event in its state."""
SETTLE_SECONDS = 0.15
"""The least time that is waited before a state counts as unchanged."""
_POLL_SECONDS = 0.03
_MAX_SHOWN = 120


class StateAddress(Struct, frozen=True):
    """Where the handler tells a document's state."""

    url: str
    """It may hold {document}."""
    field: str | None = None
    """The part of the JSON reply to compare. Without it, the whole reply is."""

    def __post_init__(self) -> None:
        checked_url(self.url.replace(DOCUMENT, "1"))


class _Unproved(HookscopeError):
    """The state could not show whether the rule holds."""


class _Changed(HookscopeError):
    """The state changed when it must not have."""


class StateCheck:
    """Tests one rule on a new document, by reading its state after each delivery."""

    def __init__(
        self, samples: SampleEvents, address: StateAddress, exchange: Exchanger, handler: HandlerTarget
    ) -> None:
        self._samples, self._address, self._exchange, self._handler = samples, address, exchange, handler
        self._events, self._exchanges = samples.sequence(), list[Exchange]()
        self._lag: float | None = None
        """The longest that an event took to show in the state, once one has."""

    def repeat(self, title: str) -> CheckResult:
        fix = _("Store each event's id along with its effect, and do nothing for an id that is stored.")
        return self._graded("repeat_state", title, fix, self._repeat_each)

    def late(self, title: str) -> CheckResult:
        fix = _(
            "Store the time or version of the newest event with the document, and leave the document alone "
            "for an older one. If only a history changed, name the field that holds the state."
        )
        return self._graded("late_state", title, fix, self._send_older_last)

    def _graded(self, code: str, title: str, fix: str, test: Callable[[], str]) -> CheckResult:
        try:
            grade, seen, fix = Grade.PASS, _("still {state}").format(state=_shown(test())), ""
        except _Changed as change:
            grade, seen = Grade.FAIL, str(change)
        except _Unproved as problem:  # It fails, so that a mistyped URL cannot pass a build.
            grade, seen, fix = Grade.FAIL, _("not proved"), str(problem)
        last = self._exchanges[-1] if self._exchanges else None
        return CheckResult(code, title, grade, seen, fix, exchanges=tuple(self._exchanges), decisive=last)

    def _repeat_each(self) -> str:
        state = self._steady_state()
        for event in self._events:
            self._deliver(event, "{event}")
            state = self._state_after(state)
            self._deliver(event, _("{event}, repeated"), attempt=2)
            self._require_unchanged(state)
        self._require_a_change()
        return state

    def _send_older_last(self) -> str:
        events, samples = self._events, self._samples
        newest = next(filter(samples.state_name, reversed(events)), events[-1])
        moment = samples.envelope(newest).order_value or 0
        older = [event for event in events if (samples.envelope(event).order_value or moment) < moment]
        if not older:
            raise _Unproved(_("This vendor's events do not say in which order they happened."))
        state = self._steady_state()
        for event in (event for event in events if event not in older):
            self._deliver(event, "{event}")
            state = self._state_after(state)
        self._require_a_change()
        for event in reversed(older):
            self._deliver(event, _("{event}, late"))
            self._require_unchanged(state)
        return state

    def _deliver(self, event: Request, title: str, attempt: int = 1) -> None:
        title = title.format(event=self._samples.envelope(event).event_type or "POST")
        sent = self._exchange(title, self._samples.signed(event, attempt=attempt), self._handler)
        self._exchanges.append(sent)
        if sent.response.error:
            raise _Unproved(sent.response.error)

    def _steady_state(self) -> str:
        state = self._read()
        if self._read() != state:
            raise _Unproved(_changes_by_itself())
        return state

    def _state_after(self, before: str) -> str:
        """Returns the state once the event that was just sent has had time to show."""
        started = time.monotonic()
        state = self._watch(before, FIRST_CHANGE_SECONDS if self._lag is None else self._settling)
        if state != before:
            self._lag = max(self._lag or 0, time.monotonic() - started)
            # An event may be applied in steps.
            if (later := self._watch(state, SETTLE_SECONDS)) != state:
                if self._watch(later, self._settling) != later:
                    raise _Unproved(_changes_by_itself())
                return later
        return state

    def _require_unchanged(self, state: str) -> None:
        if (now := self._watch(state, self._settling)) != state:
            raise _Changed(" → ".join(map(_shown, _differing(state, now))))

    def _require_a_change(self) -> None:
        if self._lag is None:
            problem = _(
                "No event changed what the state's URL gives, so it cannot show a repeat or a late event. "
                "Check the URL and the field, and that the handler keeps documents that are new to it."
            )
            raise _Unproved(problem)

    @property
    def _settling(self) -> float:
        return SETTLE_SECONDS + 2 * (self._lag or 0)

    def _watch(self, state: str, seconds: float) -> str:
        """Returns the state as soon as it differs, or else after the time has passed."""
        deadline = time.monotonic() + seconds
        while (now := self._read()) == state and (left := deadline - time.monotonic()) > 0:
            time.sleep(min(left, _POLL_SECONDS))
        return now

    def _read(self) -> str:
        request = Request("GET", b"/", ((b"Accept", b"application/json"),), b"")
        read = self._exchange(_("The state"), request, self._state_target())
        if self._exchanges and self._exchanges[-1].request == request:
            self._exchanges.pop()  # Of many reads in a row, the last tells all.
        self._exchanges.append(read)
        response = read.response
        if response.status == 404:
            return "null"  # As a missing field is, so that a mistyped field shows no change.
        if not response.ok:
            raise _Unproved(
                response.error or _("The state's URL answered {status}.").format(status=response.status)
            )
        return _comparable(response.decoded_body() or response.body, self._address.field)

    def _state_target(self) -> HandlerTarget:
        document = self._samples.envelope(self._events[0]).document_id
        if document is None and DOCUMENT in self._address.url:
            raise _Unproved(_("This vendor's events name no document. Give a URL that needs none."))
        url = whole_url(self._address.url.replace(DOCUMENT, quote(document or "", safe="")))
        same_origin = checked_url(url)[:2] == checked_url(self._handler.url)[:2]
        return HandlerTarget(url, self._handler.headers if same_origin else ())


def _comparable(body: bytes, field: str | None) -> str:
    """Returns a reply, or one field of it, as a text that does not depend on the order of keys."""
    try:
        document = json.loads(body)
    except (ValueError, RecursionError):
        if field:
            raise _Unproved(
                _("The state is not JSON, so it has no field {field}.").format(field=field)
            ) from None
        document = visible(body)
    # The wrapper lets a field start with an array's index.
    value = JsonFields({"state": document}).value(f"state.{field}") if field else document
    return json.dumps(value, sort_keys=True, ensure_ascii=False)


def _differing(before: str, after: str) -> list[str]:
    """Returns two states without the fields that they share, which could crowd out the change."""
    old, new = json.loads(before), json.loads(after)
    if not (isinstance(old, dict) and isinstance(new, dict)):
        return [before, after]
    changed = [key for key in old | new if old.get(key) != new.get(key)]
    return [json.dumps({key: each.get(key) for key in changed}, ensure_ascii=False) for each in (old, new)]


def _changes_by_itself() -> str:
    return _(
        "The state changes with no event, as a clock in the reply would. Name the field that holds the state."
    )


def _shown(state: str) -> str:
    return visible(shortened(state, _MAX_SHOWN))
