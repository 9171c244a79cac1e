"""Documents, each with its timeline, its latest state and its problems."""

from array import array
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from hookscope.i18n import N_, _, ngettext
from hookscope.model.clock import now_ms
from hookscope.model.ordering import Bounds
from hookscope.model.progress import Progress, no_progress
from hookscope.model.verdict import REPEAT, Flag
from hookscope.store import deliveries, documents, filters
from hookscope.store import subscriptions as subscription_store
from hookscope.text import visible
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.expected_events import DocumentOutcome
from hookscope.vendors.profile import Profile
from hookscope.vendors.timeline import Certainty, Timeline, build_timeline

MAX_DELIVERIES = 300

ABSENCE_NAMES = {
    Certainty.MISSING: N_("Missing"),
    Certainty.AWAITED: N_("Still to come"),
    Certainty.NOT_SEEN: N_("Not seen"),
}


class Finding(Struct, frozen=True):
    code: str
    brief: str


class Document(Struct, frozen=True):
    key: int
    source: str
    id: str
    profile: Profile | None
    timeline: Timeline
    total: int
    """How many deliveries it has. The timeline holds the newest `MAX_DELIVERIES`."""

    @property
    def outcome(self) -> DocumentOutcome:
        state = self.timeline.state
        return state.outcome if state else "open"

    @property
    def state_name(self) -> str:
        """The name of the latest state, by the vendor's order and not by arrival."""
        state, events = self.timeline.state, self.timeline.events
        return visible(
            _(state.name) if state else "".join(each.delivery.event_type or "" for each in events[-1:])
        )

    @property
    def findings(self) -> list[Finding]:
        """The document's problems, the worst first. Empty when every event came once and in order."""
        return list(_findings(self.timeline))


def find_documents(
    workspace: Workspace, text: str, progress: Progress = no_progress, bounds: Bounds | None = None
) -> "array[int]":
    """Returns the keys of the documents with a delivery that matches the filter, newest first."""
    with workspace.log.cancellable(progress):
        return documents.newest_first(
            workspace.log, filters.parse(text, now_ms()), bounds or Bounds(), progress
        )


def read_documents(
    workspace: Workspace, keys: Sequence[int], progress: Progress = no_progress
) -> Iterator[Document]:
    """Yields each document with its timeline. The id of any delivery about a document serves as its key."""
    log = workspace.log
    subscribed: dict[str, frozenset[str] | None] = {}
    for opening in deliveries.stream(log, keys):
        progress(0, 0)
        if opening.document_id is None:
            continue
        if opening.source not in subscribed:
            subscribed[opening.source] = subscription_store.subscribed_events(log, opening.source)
        profile = workspace.vendors.get(opening.vendor)
        ids = documents.deliveries_of(log, opening.source, opening.document_id)
        captured = (
            (each, arrival.request) for each, arrival in deliveries.with_arrivals(log, ids[-MAX_DELIVERIES:])
        )
        timeline = build_timeline(profile, captured, subscribed[opening.source], now_ms())
        if len(ids) > MAX_DELIVERIES:  # What seems absent may be among those left out.
            timeline = replace(timeline, absences=[])
        yield Document(opening.id, opening.source, opening.document_id, profile, timeline, len(ids))


def _findings(timeline: Timeline) -> Iterator[Finding]:
    absent = {
        certainty: sum(each.certainty is certainty for each in timeline.absences) for certainty in Certainty
    }
    unanswered = sum(not each.delivery.answered for each in timeline.events)
    late, repeats = sum(each.late for each in timeline.events), timeline.count(REPEAT)
    conflicts, rejected = timeline.count(Flag.CONFLICT), len(timeline.rejected)
    for code, count, brief in (
        ("missing", absent[Certainty.MISSING], _("{count} missing")),
        ("conflict", conflicts, ngettext("{count} conflict", "{count} conflicts", conflicts)),
        ("too_often", len(timeline.too_often), _("{types} more than once")),
        ("out_of_order", late, _("{count} out of order")),
        ("repeat", repeats, ngettext("{count} repeat", "{count} repeats", repeats)),
        ("unanswered", unanswered, _("{count} without a 2xx")),
        ("stray", rejected, _("{count} not verified")),
        ("not_seen", absent[Certainty.NOT_SEEN], _("{count} not seen")),
        ("awaited", absent[Certainty.AWAITED], _("{count} still to come")),
        ("unordered", not timeline.ordered, _("Order cannot be checked")),
    ):
        if count:
            yield Finding(code, brief.format(count=count, types=visible(", ".join(timeline.too_often))))
