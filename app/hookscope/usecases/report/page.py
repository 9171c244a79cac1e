"""The sign-off report as one HTML file, which has no script and loads nothing."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from hookscope.bundled import RESOURCES, VERSION
from hookscope.i18n import _, current_language, ngettext
from hookscope.model.progress import Progress, no_progress
from hookscope.model.traffic import DeliveryOutcome
from hookscope.text import format_count
from hookscope.usecases.expectations.check import ExpectationResult, check_expectations
from hookscope.usecases.expectations.saved import saved_expectations
from hookscope.usecases.files import save_file
from hookscope.usecases.report.contents import FailingDocument, SignOffReport, read_report
from hookscope.usecases.report.drawings import chart_figure, timeline_figure
from hookscope.usecases.report.markup import icon_definitions, span_tag, spans_tag, table, tag
from hookscope.usecases.timeline.cards import heading
from hookscope.usecases.timeline.wording import Span, problem_title, state_title, timings_text
from hookscope.usecases.traffic.chart import outcome_spans
from hookscope.usecases.workspace import Workspace

MAX_DRAWINGS = 500
MAX_LISTED = 2000
"""A longer page is slow to write and to open, and nobody reads it."""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def save_report(
    workspace: Workspace,
    path: Path,
    text: str = "",
    results: Sequence[ExpectationResult] | None = None,
    progress: Progress = no_progress,
) -> str:
    """Saves the report on what matches a filter, and returns a sentence with its path and its result.

    Without `results`, it checks the expectations that the log keeps.
    """
    if results is None:
        results = check_expectations(workspace, saved_expectations(workspace), text, progress=progress)
    report = read_report(workspace, results, text, progress)
    save_file(path, _pieces(report))
    return _("Saved {path}. The result is: {result}.").format(path=path, result=report.result[0].text)


def _pieces(report: SignOffReport) -> Iterator[bytes]:
    """Yields the page a part at a time, so that it holds only one document in memory."""
    title = _("Sign-off report: {run}").format(run=report.run) if report.run else _("Sign-off report")
    style = Element("style")
    style.text = (RESOURCES / "report.css").read_text("utf-8")
    head = tag(
        "head",
        "",
        tag("meta", charset="utf-8"),
        tag("meta", http_equiv="Content-Security-Policy", content=_POLICY),
        Element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        tag("title", "", title),
        style,
    )
    yield f'<!DOCTYPE html>\n<html lang="{current_language()}">'.encode() + _written(head) + b"<body>"
    yield _written(icon_definitions())
    yield from map(_written, _summary(report, title))
    yield from map(_written, _failing(report))
    yield b"</body></html>\n"


def _written(element: Element) -> bytes:
    return tostring(element, "unicode", method="html").encode() + b"\n"


def _summary(report: SignOffReport, title: str) -> Iterator[Element]:
    now = datetime.now().astimezone()
    made = _("Made by Hookscope {version} at {time}. Times are in that zone. Credentials are masked.")
    yield tag("h1", "", title)
    if report.filter:
        yield tag("p", "", _("Filter") + ": ", tag("span", "mono", report.filter))
    yield tag("p", "muted", made.format(version=VERSION, time=now.isoformat(" ", "minutes")))
    result, reason = report.result
    yield tag(
        "div", f"result {result.tone}", tag("strong", "", span_tag(result)), tag("p", "", reason.strip())
    )
    if DeliveryOutcome.UNVERIFIED in report.chart.totals:
        note = _("The signatures of some deliveries were not checked, so anyone could have sent those.")
        yield spans_tag([Span(note, "warning", "unknown")])
    if report.expectations:
        yield from _expectations(report)
    yield from _documents(report)
    yield from _traffic(report)


def _heading(title: str, count: int) -> Element:
    return tag("h2", "", title, " ", tag("span", "muted", format_count(count)))


def _expectations(report: SignOffReport) -> Iterator[Element]:
    marks = {True: Span(_("Pass"), "good", "good"), False: Span(_("Fail"), "bad", "bad")}
    yield _heading(_("Expectations"), len(report.expectations))
    yield table(
        (
            span_tag(marks[each.passed]),
            tag("div", "", each.name, tag("div", "muted terms", "  ·  ".join(each.terms))),
            each.summary,
        )
        for each in report.expectations
    )


def _documents(report: SignOffReport) -> Iterator[Element]:
    totals = report.totals
    states = [(state_title(state), count) for state, count in totals.states.items()]
    problems = [(problem_title(each)._replace(chip=True), count) for each, count in totals.problems.items()]
    yield _heading(_("Documents"), totals.documents)
    for counted in filter(None, (states, problems)):
        yield spans_tag(
            title._replace(text=f"{title.text} {format_count(count)}") for title, count in counted
        )
    if report.timings:
        yield tag("p", "muted", timings_text(report.timings))


def _traffic(report: SignOffReport) -> Iterator[Element]:
    yield _heading(_("Deliveries"), sum(report.chart.totals.values()))
    if report.chart.bars:
        yield spans_tag(outcome_spans(report.chart.totals))
        yield chart_figure(report.chart)
    yield _heading(_("Incidents"), len(report.incidents))
    for each in reversed(report.incidents):
        yield spans_tag([each.span(dated=True), Span(each.detail, "muted")])
    if not report.incidents:
        yield tag("p", "muted", _("No source failed several times in a row."))


def _failing(report: SignOffReport) -> Iterator[Element]:
    if report.failing_count:
        yield _heading(_("Documents that went wrong"), report.failing_count)
    listed = min(report.failing_count, MAX_LISTED)
    if listed < report.failing_count:
        note = _("Only the worst {count} are listed. The board's CSV export lists them all.")
        yield tag("p", "muted", note.format(count=format_count(listed)))
    for place, failing in enumerate(islice(report.failing, listed)):
        if place == MAX_DRAWINGS:
            rest = listed - place
            note = ngettext(
                "{count} more is listed without a drawing.", "{count} more are listed without drawings.", rest
            )
            yield tag("p", "muted", note.format(count=format_count(rest)))
        yield _document(failing, drawn=place < MAX_DRAWINGS)


def _document(failing: FailingDocument, *, drawn: bool) -> Element:
    identity, *notes = heading(failing.document)
    lines = [*([Span(each, "bad", "close")] for each in failing.messages), *notes]
    drawing = [timeline_figure(failing.document)] if drawn else []
    return tag("article", "", spans_tag(identity, "spans identity"), *map(spans_tag, lines), *drawing)
