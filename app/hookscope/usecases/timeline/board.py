"""The board: the documents that match a filter, in order, with their totals, sequences and timings."""

from array import array
from collections import Counter
from collections.abc import Collection, Sequence

from msgspec import Struct

from hookscope.model.clock import now_ms
from hookscope.model.document import DocumentSort, DocumentState, Problem, problems_in
from hookscope.model.progress import Progress, fixed_progress, no_progress
from hookscope.store import documents
from hookscope.store.document_scope import EVERY_DOCUMENT, Scope, one_of, scope_of
from hookscope.usecases.timeline.documents import Document, DocumentReader
from hookscope.usecases.timeline.index import update_documents
from hookscope.usecases.workspace import Workspace

MAX_SEQUENCES = 200
_FEW_FAILING = 20_000
_STATES = list(DocumentState)


class Totals(Struct, frozen=True):
    """How many documents there are in each state, and with each problem. Zeros are left out."""

    documents: int = 0
    states: dict[DocumentState, int] = {}
    problems: dict[Problem, int] = {}
    sequences: int = 0


class SequenceGroup(Struct, frozen=True):
    """The documents that went one way. `example.steps` is that way."""

    code: str
    """Its value for `sequence:` in a filter."""
    count: int
    example: Document


class Timings(Struct, frozen=True):
    """Milliseconds from first event to last, over the documents that were accepted or rejected."""

    count: int
    fastest: int
    median: int
    p95: int
    slowest: int


class DocumentSet:
    """The documents that match a filter. `documents_matching` makes one."""

    def __init__(self, workspace: Workspace, scope: Scope, progress: Progress, behind: int = 0) -> None:
        self.workspace, self.scope, self.progress = workspace, scope, progress
        self.behind = behind
        """About how many deliveries were still to be read, if the time for that was limited."""
        self._kinds: list[documents.Kind] | None = None

    def narrowed(self, text: str) -> "DocumentSet":
        """Returns those that also match another filter."""
        if not text.strip():
            return self
        log, quiet = self.workspace.log, fixed_progress(self.progress, 0, 0)
        with log.cancellable(quiet):
            return self._within(scope_of(log, text, now_ms(), quiet))

    def among(self, keys: Collection[int]) -> "DocumentSet":
        return self._within(one_of(keys))

    def keys(
        self,
        sort: DocumentSort = DocumentSort.WORST,
        *,
        descending: bool = True,
        limit: int | None = None,
        failing: Collection[int] = (),
    ) -> "array[int]":
        """Returns their keys, for `read_documents`. Those in `failing` rank as failing an expectation."""
        log, scope = self.workspace.log, self.scope
        with log.cancellable(self.progress):
            if sort is DocumentSort.WORST and limit and len(failing) < _FEW_FAILING:
                first = documents.first_by_problems(
                    log, scope, self.kinds(), descending=descending, limit=limit + len(failing)
                )
                if not failing:
                    return first
                scope &= one_of([*first, *failing])  # Only those that fail can change places.
            return documents.keys_in_order(
                log, scope, sort, descending=descending, limit=limit, failing=failing
            )

    def kinds(self) -> Sequence[documents.Kind]:
        if self._kinds is None:
            with self.workspace.log.cancellable(self.progress):
                self._kinds = documents.kinds(self.workspace.log, self.scope)
        return self._kinds

    def totals(self) -> Totals:
        states: Counter[DocumentState] = Counter()
        problems: Counter[Problem] = Counter()
        for kind in self.kinds():
            states[_STATES[kind.state]] += kind.total
            problems.update(dict.fromkeys(problems_in(kind.problems), kind.total))
        return Totals(
            states.total(),
            {state: states[state] for state in DocumentState if states[state]},
            {problem: problems[problem] for problem in Problem if problems[problem]},
            len({kind.sequence for kind in self.kinds()}),
        )

    def sequences(self, limit: int = MAX_SEQUENCES) -> list[SequenceGroup]:
        """Groups them by sequence, the commonest first. Each example is of its group's commonest kind."""
        counts: Counter[int] = Counter()
        examples: dict[int, int] = {}
        for kind in sorted(self.kinds(), key=lambda kind: -kind.total):
            counts[kind.sequence] += kind.total
            examples.setdefault(kind.sequence, kind.example)
        commonest = counts.most_common(limit)
        keys = [examples[sequence] for sequence, _count in commonest]
        found = {each.key: each for each in DocumentReader(self.workspace).by_keys(keys, self.progress)}
        return [
            SequenceGroup(f"{sequence:012x}", count, found[examples[sequence]])
            for sequence, count in commonest
            if examples[sequence] in found
        ]

    def timings(self) -> Timings | None:
        """Returns how long they took, or None if none has been accepted or rejected."""
        took = documents.durations(self.workspace.log, self.scope)
        if not took:
            return None
        count = len(took)
        return Timings(count, took[0], took[(count - 1) // 2], took[(count * 95 - 1) // 100], took[-1])

    def _within(self, scope: Scope) -> "DocumentSet":
        return DocumentSet(self.workspace, self.scope & scope, self.progress, self.behind)


def documents_matching(
    workspace: Workspace, text: str = "", progress: Progress = no_progress, seconds: float = float("inf")
) -> DocumentSet:
    """Returns the documents with a delivery that matches the filter.

    It first reads whatever the table of documents lacks, for at most `seconds`.
    """
    behind = update_documents(workspace, progress, seconds)
    return DocumentSet(workspace, EVERY_DOCUMENT, progress, behind).narrowed(text)
