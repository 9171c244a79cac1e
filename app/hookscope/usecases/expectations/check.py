"""Checks documents against expectations: once, again and again for the board, or until they finish."""

import time
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import Literal, NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from hookscope.i18n import _, ngettext
from hookscope.model.clock import now_ms
from hookscope.model.document import STATE_NUMBERS, DocumentState
from hookscope.model.progress import Progress, no_progress
from hookscope.store import documents
from hookscope.store.documents import Candidate
from hookscope.text import format_count, format_duration, visible
from hookscope.usecases.expectations.definition import Expectation, limit_of, steps_of
from hookscope.usecases.expectations.matching import Mismatch, SequenceMatcher
from hookscope.usecases.timeline.board import DocumentSet, documents_matching
from hookscope.usecases.timeline.documents import Document, DocumentReader, Unmet
from hookscope.usecases.workspace import Workspace

Check = Literal["sequence", "within", "count", "nothing_matched"]

_POLL_SECONDS = 0.1
_ASSUMED_DELAY_SECONDS = 180
"""How long a late event is waited for, where the profile gives no usual delay."""
_ENDED = {
    STATE_NUMBERS[each] for each in (DocumentState.ACCEPTED, DocumentState.REJECTED, DocumentState.IN_DOUBT)
}


class Reason(NamedTuple):
    """Why an expectation is not met."""

    check: Check
    message: str


class Failure(Struct, frozen=True):
    """One failure, as `expect --json` prints it. One of the count names no document."""

    document_id: str | None
    rule: str
    """The expectation's name."""
    message: str
    check: Check
    source: str | None = None
    name: str | None = None


class ExpectationResult(Struct, frozen=True):
    """How the documents that one expectation is about stand against it. Both mappings are by key."""

    expectation: Expectation
    matched: int
    failed: dict[int, Reason]
    under_way: dict[int, Reason]
    """Those that do not meet it yet, but whose remaining events may still come."""

    @property
    def met(self) -> int:
        return self.matched - len(self.failed) - len(self.under_way)

    @property
    def count_failure(self) -> Reason | None:
        wanted = self.expectation.count
        if wanted is None:
            return None if self.matched else Reason("nothing_matched", _("No document matched."))
        if wanted == self.matched:
            return None
        message = ngettext(
            "Expected {count} document, but found {found}.",
            "Expected {count} documents, but found {found}.",
            wanted,
        )
        return Reason("count", message.format(count=format_count(wanted), found=format_count(self.matched)))

    @property
    def passed(self) -> bool:
        return not (self.failed or self.under_way or self.count_failure)

    @property
    def waiting(self) -> bool:
        """Whether documents are under way, or have yet to appear."""
        wanted = self.expectation.count
        return bool(self.under_way) or self.matched < (1 if wanted is None else wanted)

    @property
    def summary(self) -> str:
        words = [
            _("{met} of {total} as expected").format(
                met=format_count(self.met), total=format_count(self.matched)
            )
        ]
        words += [_("{count} failed").format(count=format_count(len(self.failed)))] * bool(self.failed)
        words += [_("{count} under way").format(count=format_count(len(self.under_way)))] * bool(
            self.under_way
        )
        return ", ".join(words)


class ExpectationChecker:
    """Checks one expectation. It remembers what it read, so that checking again reads only what changed."""

    def __init__(self, expectation: Expectation) -> None:
        self.expectation, self._limit = expectation, limit_of(expectation)
        steps = steps_of(expectation)
        self._matcher = SequenceMatcher(steps)
        self._fields: dict[str, set[str]] = {}
        """The fields that steps ask about, by event type."""
        for step in filter(lambda step: step.where, steps):
            for event_type in step.types:
                self._fields.setdefault(event_type, set()).update(key for key, _value in step.where)
        self._by_sequence: dict[int, Mismatch | None] = {}
        self._by_document: dict[int, tuple[int, Mismatch | None]] = {}
        """Where steps ask for field values: each document's revision, and how it stood then."""

    def check(self, among: DocumentSet) -> ExpectationResult:
        chosen, now = among.narrowed(self.expectation.documents), now_ms()
        result = ExpectationResult(self.expectation, sum(kind.total for kind in chosen.kinds()), {}, {})
        out_of_sequence = cache(partial(Reason, "sequence"))
        for each, mismatch in self._by_values(chosen) if self._fields else self._by_types(chosen):
            too_slow = self._limit is not None and (each.took or 0) > self._limit
            if mismatch:
                waits = mismatch.mendable and not too_slow and self._may_go_on(chosen.workspace, each, now)
                (result.under_way if waits else result.failed)[each.key] = out_of_sequence(mismatch.message)
            elif too_slow:
                result.failed[each.key] = Reason("within", self._too_slow(each.took or 0))
        return result

    def _by_types(self, chosen: DocumentSet) -> Iterator[tuple[Candidate, Mismatch | None]]:
        """Documents with one sequence stand or fall together, so only one of each is read."""
        known, reader = self._by_sequence, DocumentReader(chosen.workspace)
        examples = {kind.sequence: kind.example for kind in chosen.kinds() if kind.sequence not in known}
        for example in reader.by_keys(list(examples.values()), chosen.progress):
            known[example.sequence] = self._matcher.mismatch(example)
        passing = [sequence for sequence, mismatch in known.items() if mismatch is None]
        for each in documents.candidates(chosen.workspace.log, chosen.scope, passing, self._limit):
            if each.sequence in known:
                yield each, known[each.sequence]
            else:  # It, or its sequence's example, has changed meanwhile.
                yield each, next(map(self._matcher.mismatch, reader.by_keys([each.key])), None)

    def _by_values(self, chosen: DocumentSet) -> Iterator[tuple[Candidate, Mismatch | None]]:
        known, workspace = self._by_document, chosen.workspace
        rows = list(documents.candidates(workspace.log, chosen.scope, (), None))
        unread = {
            each.key: each.revision for each in rows if known.get(each.key, (None,))[0] != each.revision
        }
        for document in DocumentReader(workspace, self._fields).by_keys(list(unread), chosen.progress):
            if document.key in unread:
                known[document.key] = unread[document.key], self._matcher.mismatch(document)
        changed = Mismatch(_("It changed while it was being checked."), mendable=True)
        return ((each, known[each.key][1] if each.key in known else changed) for each in rows)

    def _may_go_on(self, workspace: Workspace, document: Candidate, now: int) -> bool:
        """Says whether the document has been quiet for so short a time that more events may come."""
        if document.state == STATE_NUMBERS[DocumentState.UNFINISHED]:  # However lately its events arrived.
            return False
        profile = workspace.vendors.get(document.vendor)
        delay, unfinished_after = (
            (profile.promises.usual_delay, profile.promises.unfinished_after) if profile else (None, None)
        )
        timeout = (_ASSUMED_DELAY_SECONDS if delay is None else delay) * 1000
        if document.state not in _ENDED:
            timeout += (unfinished_after or 0) * 1000 if self._limit is None else self._limit
        return now - document.last_at <= timeout

    def _too_slow(self, took: int) -> str:
        written = format_duration(took / 1000)
        if written == format_duration((self._limit or 0) / 1000):  # Rounding would hide the difference.
            written = f"{took / 1000} s"
        return _("It took {took}, and the limit is {limit}.").format(
            took=written, limit=self.expectation.within
        )


def check_expectations(
    workspace: Workspace,
    expectations: Sequence[Expectation],
    text: str = "",
    timeout: float = 0,
    progress: Progress = no_progress,
) -> list[ExpectationResult]:
    """Checks the documents that match a filter, and waits up to `timeout` seconds for those under way."""
    checkers, deadline = [ExpectationChecker(each) for each in expectations], time.monotonic() + timeout
    while True:
        started = time.monotonic()
        matching = documents_matching(workspace, text, progress)
        results = [checker.check(matching) for checker in checkers]
        if time.monotonic() >= deadline or not any(result.waiting for result in results):
            return results
        now = time.monotonic()
        time.sleep(max(0, min(deadline - now, max(_POLL_SECONDS, now - started))))


def failures(workspace: Workspace, result: ExpectationResult) -> Iterator[Failure]:
    """Yields each failure, oldest document first. One that is still under way counts as a failure."""
    rule = result.expectation.name
    for key, source, document_id, name in documents.identities(
        workspace.log, [*result.failed, *result.under_way]
    ):
        check, message = result.failed.get(key) or result.under_way[key]
        if key in result.under_way:
            message += " " + _("It may still be under way.")
        yield Failure(document_id, rule, message, check, source, None if name is None else str(name))
    if reason := result.count_failure:
        yield Failure(None, rule, reason.message, reason.check)


def with_results(document: Document, results: Sequence[ExpectationResult]) -> Document:
    """Returns the document with a sentence for each expectation that it fails, which its drawing shows."""
    unmet = []
    for result in results:
        if reason := result.failed.get(document.key):
            name, limit = visible(result.expectation.name), result.expectation.within
            brief = _("Took over {limit}") if reason.check == "within" else _("Not as expected")
            unmet.append(Unmet(brief.format(limit=limit), f"{name}: {reason.message}"))
    return replace(document, unmet=tuple(unmet))
