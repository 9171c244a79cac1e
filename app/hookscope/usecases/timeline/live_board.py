"""All that the board shows at one moment, read again as the log changes."""

from array import array
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from hookscope.model.document import DocumentSort
from hookscope.model.progress import Progress
from hookscope.usecases.expectations.check import ExpectationChecker, ExpectationResult, with_results
from hookscope.usecases.expectations.definition import Expectation
from hookscope.usecases.expectations.saved import saved_expectations
from hookscope.usecases.files import save_file
from hookscope.usecases.timeline.board import DocumentSet, SequenceGroup, Timings, Totals, documents_matching
from hookscope.usecases.timeline.documents import read_documents
from hookscope.usecases.timeline.export import documents_csv
from hookscope.usecases.workspace import Workspace

FIRST_ROWS = 500
_SECONDS_TO_CATCH_UP = 0.25


class Focus(NamedTuple):
    """The total that the user has picked. It narrows the list, and leaves the other totals as they are."""

    term: str = ""
    failing: str | None = None
    """The name of an expectation, to list the documents that do not meet it."""


class BoardQuery(Struct, frozen=True):
    """What the board is asked to show."""

    text: str = ""
    focus: Focus = Focus()
    sort: DocumentSort = DocumentSort.WORST
    descending: bool = True
    by_sequence: bool = False


class Board(Struct, frozen=True):
    """The answer to a `BoardQuery`."""

    query: BoardQuery
    totals: Totals
    results: list[ExpectationResult]
    keys: "array[int]"
    complete: bool
    """Otherwise `keys` holds only the first rows."""
    sequences: list[SequenceGroup]
    timings: Timings | None
    behind: int
    """About how many deliveries are not counted yet."""


class BoardReader:
    """Reads the board, and keeps what the saved expectations have learnt from one reading to the next."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._checkers: list[ExpectationChecker] = []

    def read(self, query: BoardQuery, progress: Progress, *, whole: bool = False) -> Board:
        """Reads the totals and the first rows, or all the rows if `whole` is set."""
        matching = documents_matching(self._workspace, query.text, progress, _SECONDS_TO_CATCH_UP)
        results, listed = self._focused(matching, query.focus)
        if query.by_sequence:
            groups, timings = listed.sequences(), listed.timings()
            return Board(
                query, matching.totals(), results, array("q"), True, groups, timings, matching.behind
            )
        keys = _keys(listed, query, results, None if whole else FIRST_ROWS)
        complete = whole or len(keys) < FIRST_ROWS
        return Board(query, matching.totals(), results, keys, complete, [], None, matching.behind)

    def save_csv(self, query: BoardQuery, path: Path, progress: Progress) -> None:
        """Saves every document that the board lists, in its order."""
        results, listed = self._focused(
            documents_matching(self._workspace, query.text, progress), query.focus
        )
        found = read_documents(self._workspace, _keys(listed, query, results, None), progress)
        save_file(path, documents_csv(with_results(each, results) for each in found))

    def _focused(self, matching: DocumentSet, focus: Focus) -> tuple[list[ExpectationResult], DocumentSet]:
        self._checkers = checkers = [self._checker(each) for each in saved_expectations(self._workspace)]
        results = [checker.check(matching) for checker in checkers]
        listed = matching.narrowed(focus.term)
        for result in results:
            if result.expectation.name == focus.failing:
                listed = listed.among([*result.failed, *result.under_way])
        return results, listed

    def _checker(self, expectation: Expectation) -> ExpectationChecker:
        known = (each for each in self._checkers if each.expectation == expectation)
        return next(known, None) or ExpectationChecker(expectation)


def _keys(
    listed: DocumentSet, query: BoardQuery, results: list[ExpectationResult], limit: int | None
) -> "array[int]":
    failing = {key for result in results for key in result.failed}
    return listed.keys(query.sort, descending=query.descending, limit=limit, failing=failing)
