"""Finds deliveries for an assistant, as if the log held only their masked copies."""

import time
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from hookscope.model.clock import now_ms
from hookscope.model.progress import Progress
from hookscope.store import counts, filters
from hookscope.store.filter_copy import copy_matches
from hookscope.usecases.assistant.filters import split_filter
from hookscope.usecases.assistant.masking import AssistantMasker
from hookscope.usecases.deliveries.inspection import Inspection, inspect_each
from hookscope.usecases.deliveries.query import ListRow, Query, find_deliveries, list_rows
from hookscope.usecases.workspace import Workspace

SEARCH_SECONDS = 10.0
_PAGE = 200
_POLL_SECONDS = 0.05


class SearchPage(Struct, frozen=True):
    """Masked deliveries, newest first."""

    rows: list[ListRow]
    more: bool = False
    """Older deliveries match too, or may."""
    searched_back_to: int | None = None
    """The oldest delivery that was read, if time ran out first."""


class MaskedSearch:
    """One filter's search. The log answers for verdicts, sources and the like, and masked copies for text."""

    def __init__(self, workspace: Workspace, masker: AssistantMasker, text: str, progress: Progress) -> None:
        self._workspace, self._masker, self._progress = workspace, masker, progress
        plain, content = split_filter(text)
        self._query, self._content = Query(plain, descending=True), filters.parse(content, now_ms())
        self._ruled_out: set[int] = set()

    def newest(self, count: int, *, before: int | None = None, after: int = 0) -> SearchPage:
        """Returns the newest matches between two ids, as far as `SEARCH_SECONDS` reach."""
        rows: list[ListRow] = []
        deadline = time.monotonic() + SEARCH_SECONDS
        for inspection in self._candidates(before, after):
            if row := self._if_it_matches(inspection):
                if len(rows) == count:
                    return SearchPage(rows, more=True)
                rows.append(row)
            if time.monotonic() > deadline:
                return SearchPage(rows, more=True, searched_back_to=inspection.delivery.id)
        return SearchPage(rows)

    def wait(self, count: int, timeout: float, after: int) -> SearchPage:
        """Returns the newest matches as soon as there are `count`, or those that there are in the end."""
        deadline, seen, page = time.monotonic() + timeout, None, SearchPage([])
        while True:
            if seen != (seen := counts.change_counters(self._workspace.log)) or page.searched_back_to:
                page = self.newest(count, after=after)
            if len(page.rows) == count or time.monotonic() >= deadline:
                return page
            self._progress(0, 0)
            time.sleep(_POLL_SECONDS)

    def _candidates(self, before: int | None, after: int) -> Iterator[Inspection]:
        while before is None or before > after + 1:
            up_to = before and before - 1
            ids = find_deliveries(
                self._workspace, self._query, self._progress, first=_PAGE, after=after, up_to=up_to
            )
            yield from inspect_each(self._workspace, [each for each in ids if each not in self._ruled_out])
            if len(ids) < _PAGE:
                return
            before = ids[-1]

    def _if_it_matches(self, inspection: Inspection) -> ListRow | None:
        self._progress(0, 0)
        masked = self._masker.delivery(inspection)
        delivery = masked.delivery
        if not copy_matches(self._workspace.log, self._content, masked.arrival.request, delivery.note):
            self._ruled_out.add(delivery.id)
            return None
        return next(
            (replace(row, delivery=delivery) for row in list_rows(self._workspace, [delivery.id])), None
        )
