"""What the sign-off report says, read from the log and masked."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from hookscope.i18n import _, ngettext
from hookscope.model.filter_text import read_terms
from hookscope.model.progress import Progress
from hookscope.text import format_count
from hookscope.usecases.expectations.check import ExpectationResult
from hookscope.usecases.expectations.drafting import sequence_lines
from hookscope.usecases.report.masking import ReportMasker
from hookscope.usecases.runs.manage import run_named
from hookscope.usecases.timeline.board import Timings, Totals, documents_matching
from hookscope.usecases.timeline.documents import Document, read_documents
from hookscope.usecases.timeline.wording import Span
from hookscope.usecases.traffic.chart import Chart, overview_chart
from hookscope.usecases.traffic.incidents import Incident, find_incidents
from hookscope.usecases.workspace import Workspace


class FailingDocument(NamedTuple):
    """A document that has a serious problem or does not meet an expectation, with a sentence for each."""

    document: Document
    messages: list[str]


class CheckedExpectation(NamedTuple):
    """An expectation's name, what it asks, and how it came out."""

    name: str
    terms: list[str]
    passed: bool
    summary: str


class SignOffReport(Struct, frozen=True):
    """The facts of a report. `failing` is read as it is written, the worst first, and only once."""

    run: str | None
    filter: str
    expectations: list[CheckedExpectation]
    totals: Totals
    timings: Timings | None
    chart: Chart
    incidents: list[Incident]
    serious: int
    """How many documents have a serious problem."""
    failing_count: int
    failing: Iterator[FailingDocument]

    @property
    def result(self) -> tuple[Span, str]:
        """The result in a word or two, and the reason for it. It says "Failed" exactly when `expect` does."""
        unmet, serious = sum(not each.passed for each in self.expectations), ""
        if self.serious:
            serious = ngettext(
                "{count} document has a serious problem.",
                "{count} documents have serious problems.",
                self.serious,
            ).format(count=format_count(self.serious))
        if unmet:
            reason = ngettext(
                "{count} expectation was not met.", "{count} expectations were not met.", unmet
            ).format(count=unmet)
            return Span(_("Failed"), "bad", "bad"), f"{reason} {serious}"
        if not self.expectations:
            reason = _("No expectation is saved, so nothing could pass or fail.")
            return Span(_("Not checked"), "warning" if serious else "muted", "unknown"), f"{reason} {serious}"
        title = (
            Span(_("Passed, with problems"), "warning", "warning")
            if serious
            else Span(_("Passed"), "good", "good")
        )
        return title, _("Every expectation was met.") + f" {serious}"


def read_report(
    workspace: Workspace, results: Sequence[ExpectationResult], text: str, progress: Progress
) -> SignOffReport:
    """Reads the report on what matches a filter. `results` are those of checking the same filter."""
    masker, matching = ReportMasker(workspace), documents_matching(workspace, text, progress)
    serious = matching.narrowed("problem:serious").keys()
    unmet = {key for result in results for key in (*result.failed, *result.under_way)}
    keys = matching.among({*serious, *unmet}).keys(failing=unmet)
    failing = (
        FailingDocument(*masker.document(document, _messages(document, results)))
        for document in read_documents(workspace, keys, progress)
    )
    run, rest = _run_in(workspace, text)
    return SignOffReport(
        run,
        masker.sentence(rest),
        [_checked(result, masker) for result in results],
        matching.totals(),
        matching.timings(),
        overview_chart(workspace, text, progress),
        find_incidents(workspace, text, progress),
        len(serious),
        len(keys),
        failing,
    )


def _run_in(workspace: Workspace, text: str) -> tuple[str | None, str]:
    """Returns the name of the run that a filter asks for, if any, and the rest of the filter."""
    for term in read_terms(text):
        if term.key == "run" and not term.negated and len(term.values) == 1:
            return run_named(workspace, term.values[0]).name, (text[: term.start] + text[term.end :]).strip()
    return None, text.strip()


def _checked(result: ExpectationResult, masker: ReportMasker) -> CheckedExpectation:
    expectation, wrong_count = result.expectation, result.count_failure
    terms = [
        expectation.documents,
        " → ".join(sequence_lines(expectation).splitlines()),
        _("within {limit}").format(limit=expectation.within) if expectation.within else "",
        ""
        if expectation.count is None
        else _("exactly {count}").format(count=format_count(expectation.count)),
    ]
    return CheckedExpectation(
        masker.sentence(expectation.name),
        [masker.sentence(each) for each in terms if each],
        result.passed,
        f"{result.summary}. {wrong_count.message}" if wrong_count else result.summary,
    )


def _messages(document: Document, results: Sequence[ExpectationResult]) -> Iterator[str]:
    for result in results:
        if reason := result.failed.get(document.key):
            yield f"{result.expectation.name}: {reason.message}"
        elif reason := result.under_way.get(document.key):
            yield f"{result.expectation.name}: {reason.message} " + _("It may still be under way.")
