"""The words, icons and tones for a document's state and problems. Every front end draws from these."""

from typing import Literal, NamedTuple

from hookscope.i18n import N_, _, ngettext
from hookscope.model.document import DocumentState, Problem
from hookscope.model.send_attempt import ForwardState
from hookscope.text import format_duration, shortened, visible
from hookscope.usecases.timeline.board import Timings
from hookscope.usecases.timeline.documents import Document

ToneName = Literal["text", "muted", "accent", "good", "bad", "warning", "repeat"]


class Span(NamedTuple):
    """A stretch of plain text in one style. `icon` is a name in icons.toml, and a chip has a background."""

    text: str
    tone: ToneName = "text"
    icon: str | None = None
    chip: bool = False
    mono: bool = False

    def translated(self) -> "Span":
        """Returns a span whose text was marked with `N_` in the user's language."""
        return self._replace(text=_(self.text))


_STATES = {
    DocumentState.ACCEPTED: Span(N_("Accepted"), "good", "good"),
    DocumentState.OPEN: Span(N_("Still open"), "muted", "clock"),
    DocumentState.REJECTED: Span(N_("Rejected"), "bad", "bad"),
    DocumentState.NEEDS_PERSON: Span(N_("Needs a person"), "warning", "warning"),
    DocumentState.UNVERIFIED: Span(N_("Unverified"), "warning", "unknown"),
    DocumentState.UNFINISHED: Span(N_("Unfinished"), "warning", "pause"),
    DocumentState.IN_DOUBT: Span(N_("In doubt"), "bad", "conflict"),
}
_PROBLEMS = {
    Problem.CONTRADICTORY: Span(N_("Contradictory"), "bad", "conflict"),
    Problem.CONFLICT: Span(N_("Changed repeat"), "bad", "compare"),
    Problem.NAME_REUSED: Span(N_("Number reused"), "bad", "copy"),
    Problem.TOO_OFTEN: Span(N_("Too often"), "bad", "add"),
    Problem.MISSING: Span(N_("Missing event"), "bad", "warning"),
    Problem.UNFINISHED: Span(N_("No outcome"), "bad", "pause"),
    Problem.UNVERIFIED: Span(N_("Never verified"), "bad", "key"),
    Problem.NOT_SEEN: Span(N_("Event not seen"), "warning", "unknown"),
    Problem.UNANSWERED: Span(N_("Without a 2xx"), "bad", "refresh"),
    Problem.STRAY: Span(N_("Partly verified"), "warning", "key"),
    Problem.OUT_OF_ORDER: Span(N_("Out of order"), "warning", "late"),
    Problem.REPEAT: Span(N_("Repeated"), "repeat", "repeat"),
    Problem.AWAITED: Span(N_("Still to come"), "muted", "clock"),
    Problem.UNORDERED: Span(N_("Order unknown"), "muted", "unknown"),
}
_CONCLUDED = (DocumentState.UNVERIFIED, DocumentState.UNFINISHED, DocumentState.IN_DOUBT)
"""The states that are Hookscope's conclusion, and no event's."""


def state_title(state: DocumentState) -> Span:
    """Names a state in general, as a total does."""
    return _STATES[state].translated()


def problem_title(problem: Problem) -> Span:
    """Names a problem in general, as a total does."""
    return _PROBLEMS[problem].translated()


def state_span(document: Document) -> Span:
    """Names a document's state in its profile's words, or by its last event where the profile has none."""
    title, rule = state_title(document.state), document.timeline.state
    if document.state in _CONCLUDED:
        return title
    if rule:
        return title._replace(text=visible(_(rule.name)))
    return Span(visible(document.timeline.events[-1].type or ""), "muted")


def findings(document: Document) -> dict[Problem, Span]:
    """Describes each of a document's problems, the worst first."""
    return {
        problem: _PROBLEMS[problem]._replace(text=_brief(document, problem), chip=True)
        for problem in Problem
        if problem in document.problems
    }


def problem_spans(document: Document) -> list[Span]:
    """Returns a chip for each problem, or words that say there is none."""
    spans = list(findings(document).values())
    if failed := sum(each.forward is ForwardState.FAILED for each in document.sent_on.values()):
        spans.append(Span(_("{count} failed at the handler").format(count=failed), "bad", "send", chip=True))
    if document.timeline.events and not document.timeline.verified:
        return [*spans, Span(_("Signatures not checked"), "muted", "unknown")]
    if document.fragment and not spans:
        return [Span(_("Only what was imported"), "muted", "import")]
    return spans or [Span(_("Once each, in order"), "muted", "check")]


def sequence_text(document: Document) -> str:
    """Writes a document's event types in order, with a plus between those of one instant."""
    if not document.timeline.events:
        return _("No verified event")
    if document.partial:
        return _("Too many events to compare")
    text = " → ".join(" + ".join(each or "?" for each in step) for step in document.steps)
    return visible(shortened(text, 600))


def timings_text(timings: Timings | None) -> str:
    if timings is None:
        return ""
    fastest, median, p95, slowest = (
        format_duration(each / 1000)
        for each in (timings.fastest, timings.median, timings.p95, timings.slowest)
    )
    words = _(
        "Time to finish: fastest {fastest}, median {median}, 95 in 100 within {p95}, slowest {slowest}."
    )
    return words.format(fastest=fastest, median=median, p95=p95, slowest=slowest)


def _brief(document: Document, problem: Problem) -> str:
    count, timeline = document.problems[problem], document.timeline
    if problem is Problem.CONTRADICTORY and (pair := timeline.contradiction):
        first, second = (visible(_(each.state.name)) for each in pair if each.state)
        in_order = timeline.ordered and pair[0].order_value != pair[1].order_value
        template = _("{first}, then {second}") if in_order else _("Both {first} and {second}")
        return template.format(first=first if in_order else first.lower(), second=second.lower())
    if problem is Problem.NAME_REUSED and document.name_label:
        return _("{label} reused").format(label=visible(document.name_label))
    absent = [each.event_type for each in timeline.absences if each.certainty.value == problem.value]
    template = {
        Problem.MISSING: _("{types} missing") if count == 1 else _("{count} missing"),
        Problem.NOT_SEEN: _("{types} not seen") if count == 1 else _("{count} not seen"),
        Problem.AWAITED: _("{count} still to come"),
        Problem.CONFLICT: ngettext("{count} repeat changed", "{count} repeats changed", count),
        Problem.TOO_OFTEN: _("{types} more than once"),
        Problem.UNVERIFIED: ngettext(
            "{count} delivery, not verified", "{count} deliveries, none verified", count
        ),
        Problem.UNANSWERED: _("{count} without a 2xx"),
        Problem.STRAY: _("{count} not verified"),
        Problem.OUT_OF_ORDER: _("{count} out of order"),
        Problem.REPEAT: ngettext("{count} repeat", "{count} repeats", count),
        Problem.UNORDERED: _("Order cannot be checked"),
    }.get(problem, problem_title(problem).text)
    return template.format(count=count, types=visible(", ".join(absent or timeline.too_often)))
