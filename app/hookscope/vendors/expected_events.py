"""What a vendor promises of the events of one document."""

from typing import Annotated, Literal

from msgspec import Meta

from hookscope.vendors.payload import JsonFields
from hookscope.vendors.toml_table import Fields, TomlTable

DocumentOutcome = Literal["open", "accepted", "rejected", "needs_person"]


class EventMatcher(TomlTable, frozen=True):
    """Picks out events: those of one of the types, if any is given, whose fields all hold these values."""

    types: tuple[str, ...] = ()
    where: dict[str, str | bool] = {}

    def fits(self, event_type: str | None, payload: JsonFields) -> bool:
        if self.types and event_type not in self.types:
            return False
        return all(payload.value(field) == value for field, value in self.where.items())


class StateRule(EventMatcher, frozen=True, kw_only=True):
    """The state that a matching event leaves its document in."""

    name: str
    outcome: DocumentOutcome = "open"
    advice: str = ""
    final: bool = False
    """No outcome need follow, so a document that stays in this state is not unfinished."""


class ExpectedEvent(EventMatcher, frozen=True, kw_only=True):
    """An event that must arrive once a matching event has."""

    event: str
    """The type of event that must also come, once one that fits has."""
    same_instant: bool = False


class Promises(TomlTable, frozen=True):
    """The `[promises]` table of a profile: a document's states, and the events to expect."""

    states: tuple[StateRule, ...] = ()
    """The first that fits an event is the state that it leaves its document in."""
    expects: tuple[ExpectedEvent, ...] = ()
    once: tuple[str, ...] = ()
    usual_delay: Annotated[int, Meta(ge=0)] | None = None
    """Seconds within which an event that is due arrives. Without it, none is ever called missing."""
    detail: Fields = ()
    """Shown beside an event's type."""
    name: Fields = ()
    """What people call a document, such as its number."""
    name_label: Annotated[str, Meta(max_length=40)] = ""
    """The word for that name, such as "Folio"."""
    name_unique_within: Fields | None = None
    """If given, no two documents that agree on all these fields may share a name."""
    unfinished_after: Annotated[int, Meta(ge=1)] | None = None
    """Seconds after its last event at which a document with no outcome counts as unfinished."""
    outcome_events: tuple[str, ...] = ()
    """The events that can bring an outcome. A subscription to none of them waits for none."""
