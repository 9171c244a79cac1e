"""Comparing two runs: their counts, sequences, timings, and the shapes of their bodies."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from msgspec import Struct

from hookscope.i18n import N_, _
from hookscope.model.delivery import Delivery
from hookscope.model.document import DocumentState, Problem
from hookscope.model.message import header_block
from hookscope.model.progress import Progress, fixed_progress, no_progress
from hookscope.model.request import Request
from hookscope.model.traffic import DeliveryOutcome, Run
from hookscope.model.verdict import PASSING, REPEAT, Flag
from hookscope.store import deliveries, delivery_rows
from hookscope.text import format_count, format_duration, shortened, visible
from hookscope.usecases.deliveries.query import Query, find_deliveries
from hookscope.usecases.runs.manage import run_filter, run_named
from hookscope.usecases.runs.shapes import BodyShape, FieldShape, ShapeChange, shape_changes
from hookscope.usecases.timeline.board import documents_matching
from hookscope.usecases.timeline.wording import Span, problem_title, sequence_text, state_title
from hookscope.usecases.traffic.chart import outcome_title, traffic_chart
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.payload import JsonFields
from hookscope.vendors.request_fields import parse_content

Section = Literal["deliveries", "events", "documents", "sequences", "timings"]

_MAX_EVENT_TYPES = 200
SECTION_TITLES: dict[Section, str] = {
    "deliveries": N_("Deliveries"),
    "events": N_("Events"),
    "documents": N_("Documents"),
    "sequences": N_("Sequences"),
    "timings": N_("Time to finish"),
}
_TIMINGS = {
    "fastest": N_("Fastest"),
    "median": N_("Median"),
    "p95": N_("95 in 100"),
    "slowest": N_("Slowest"),
}
_CHANGES = {
    "added": Span(N_("Added"), "warning", "add"),
    "dropped": Span(N_("Dropped"), "bad", "close"),
    "type": Span(N_("Changed type"), "bad", "conflict"),
    "presence": Span(N_("Changed presence"), "warning", "unknown"),
}


class ComparedFigure(NamedTuple):
    """One count in both runs, or one timing in milliseconds, which a run may lack."""

    section: Section
    key: str
    title: str
    before: int | None
    after: int | None

    def cells(self) -> tuple[str, str, str]:
        """Writes it for each run, and then the difference."""
        before, after = ("" if each is None else self._written(each) for each in (self.before, self.after))
        if self.before is None or self.after is None or self.before == self.after:
            return before, after, ""
        return before, after, "+-"[self.after < self.before] + self._written(abs(self.after - self.before))

    def _written(self, value: int) -> str:
        return format_duration(value / 1000) if self.section == "timings" else format_count(value)


class RunComparison(Struct, frozen=True):
    """How a later run differs from an earlier one."""

    before: Run
    after: Run
    figures: list[ComparedFigure]
    changes: list[ShapeChange]
    compared_types: int
    """How many event types both runs have. Only those have their shapes compared."""
    partial_types: list[str]

    @property
    def shape_note(self) -> str:
        """Says what the list of changed fields cannot. It is empty if that list tells all."""
        if self.partial_types:
            note = _("These event types have too many fields to compare them all: {types}.")
            return note.format(types=visible(shortened(", ".join(self.partial_types), 300)))
        if not self.compared_types:
            return _("The runs share no event type, so no bodies were compared.")
        return "" if self.changes else _("No field has changed in the event types that both runs have.")


class _RunFacts:
    """Reads all that is compared of one run. Each mapping goes from a code and a title to a figure."""

    def __init__(self, workspace: Workspace, run: Run, progress: Progress) -> None:
        text, quiet = run_filter(run), fixed_progress(progress, 0, 0)
        outcomes, documents = (
            traffic_chart(workspace, text, quiet).totals,
            documents_matching(workspace, text, quiet),
        )
        totals, timings, groups = documents.totals(), documents.timings(), documents.sequences()
        self.shapes: dict[str, BodyShape] = defaultdict(BodyShape)
        events = self._read_bodies(workspace, text, progress)
        self.figures: dict[Section, dict[tuple[str, str], int]] = {
            "deliveries": {("total", _("Total")): sum(outcomes.values())}
            | {(each, outcome_title(each).text): outcomes.get(each, 0) for each in reversed(DeliveryOutcome)},
            "events": {(name, _event_title(name)): count for name, count in events.most_common()},
            "documents": {("total", _("Total")): totals.documents}
            | {
                (f"state:{each}", state_title(each).text): totals.states.get(each, 0)
                for each in DocumentState
            }
            | {
                (f"problem:{each}", problem_title(each).text): totals.problems.get(each, 0)
                for each in Problem
            },
            "sequences": {(each.code, sequence_text(each.example)): each.count for each in groups}
            | {("other", _("Other sequences")): totals.documents - sum(each.count for each in groups)},
            "timings": {(key, _(title)): getattr(timings, key) for key, title in _TIMINGS.items() if timings},
        }

    def _read_bodies(self, workspace: Workspace, text: str, progress: Progress) -> Counter[str]:
        """Counts events by type. Anyone can send a delivery that is refused, so none of those counts."""
        events: Counter[str] = Counter()
        ids = find_deliveries(workspace, Query(f"{text} verdict:{','.join(PASSING)} -is:test"), progress)
        for delivery, arrival in deliveries.with_arrivals(workspace.log, ids, progress):
            for event, content in _events_of(workspace, delivery, arrival.request):
                name = event.event_type or ""
                events[name] += not event.flags & REPEAT
                shape = self.shapes[name]
                if len(self.shapes) > _MAX_EVENT_TYPES and not shape.fields:
                    shape.partial = True
                else:
                    shape.add(content)
        return events


def _events_of(workspace: Workspace, delivery: Delivery, request: Request) -> list[tuple[Delivery, object]]:
    """Returns each event of a delivery with its parsed part of the body. A batch's tests are left out."""
    body = parse_content(header_block(request.headers), request.decoded_body() or b"")
    if not (delivery.batch and delivery.batch.path):
        return [(delivery, body)]
    members = JsonFields(body).members(delivery.batch.path) or []
    pairs = zip(delivery_rows.events_in(workspace.log, delivery.id), members, strict=False)
    return [(event, member) for event, member in pairs if Flag.TEST not in event.flags]


def compare_runs(
    workspace: Workspace, first: str, second: str, progress: Progress = no_progress
) -> RunComparison:
    """Compares the runs with these names. It reads every body in both."""
    runs = run_named(workspace, first), run_named(workspace, second)
    before, after = (_RunFacts(workspace, run, progress) for run in runs)
    figures = [
        figure
        for section in SECTION_TITLES
        for figure in _paired(section, before.figures[section], after.figures[section])
    ]
    shared = sorted(before.shapes.keys() & after.shapes.keys())
    changes = [
        each for name in shared for each in shape_changes(name, before.shapes[name], after.shapes[name])
    ]
    partial = [
        _event_title(name) for name in shared if before.shapes[name].partial or after.shapes[name].partial
    ]
    return RunComparison(*runs, figures, changes, len(shared), partial)


def change_cells(change: ShapeChange) -> tuple[str, str, Span, str, str]:
    """Writes a change as its event type, its field, what changed, and its shape in each run."""
    title = _CHANGES[change.change]
    field = visible(shortened(change.field, 200)) or _("The whole body")
    shapes = _shape_text(change.before), _shape_text(change.after)
    return _event_title(change.event_type), field, title._replace(text=_(title.text)), *shapes


def _paired(
    section: Section, before: Mapping[tuple[str, str], int], after: Mapping[tuple[str, str], int]
) -> Iterator[ComparedFigure]:
    absent = None if section == "timings" else 0
    for key in dict.fromkeys([*before, *after]):
        if before.get(key) or after.get(key) or key[0] == "total" or section == "timings":
            yield ComparedFigure(section, *key, before.get(key, absent), after.get(key, absent))


def _event_title(event_type: str) -> str:
    return visible(event_type) or _("No event type")


def _shape_text(shape: FieldShape | None) -> str:
    if shape is None:
        return ""
    types = " | ".join(shape.types)
    if shape.present == shape.possible:
        return types
    return _("{types}, in {count} of {total}").format(
        types=types, count=format_count(shape.present), total=format_count(shape.possible)
    )
