"""Finding deliveries in the log, and marking them."""

from array import array
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hookscope.model.clock import now_ms
from hookscope.model.delivery import Delivery
from hookscope.model.ordering import Sort
from hookscope.model.progress import Progress, no_progress
from hookscope.model.send_attempt import SendStatus
from hookscope.store import deliveries, filters, search, send_attempts
from hookscope.store.filter_registry import FIELDS, OFFERED_STATES
from hookscope.store.runs import expand_runs
from hookscope.usecases.timeline.index import update_for_filter
from hookscope.usecases.workspace import Workspace


class Query(Struct, frozen=True):
    """Which deliveries to list, and in what order."""

    text: str = ""
    """The filter, in the filter language."""
    sort: Sort = Sort.ID
    descending: bool = False
    folded: bool = False
    """Leave out repeats: each is counted on its first delivery."""
    sort_field: str = ""
    """The field that `Sort.FIELD` goes by, such as `body.data.folio`."""

    @property
    def by_arrival(self) -> bool:
        return self.sort in (Sort.ID, Sort.TIME)

    @property
    def volatile(self) -> bool:
        """Says whether a new delivery can change which of the older ones match."""
        return filters.is_volatile(self.text)

    @property
    def newest_last(self) -> bool:
        return self.by_arrival and not self.descending


class ListRow(Struct, frozen=True):
    """A delivery as the list shows it, with its number of repeats and its send status."""

    delivery: Delivery
    repeats: int
    send_status: SendStatus | None


def check_filter(text: str) -> None:
    """Raises `FilterError` if the text is not a valid filter."""
    filters.parse(text, now_ms())


def find_deliveries(
    workspace: Workspace,
    query: Query,
    progress: Progress = no_progress,
    *,
    first: int | None = None,
    last: int | None = None,
    after: int = 0,
    up_to: int | None = None,
) -> "array[int]":
    """Returns the ids of the matching deliveries, in the query's order.

    `first` or `last` limits the result to that many. `after` and `up_to` bound the ids.
    """
    wanted = filters.parse(expand_runs(workspace.log, query.text), now_ms())
    update_for_filter(workspace, query.text, progress)
    if query.folded and not filters.asks_for_repeats(query.text):
        wanted = wanted.without_repeats()
    with workspace.log.cancellable(progress):
        ids = search.matching(
            workspace.log,
            wanted,
            query.sort,
            sort_field=query.sort_field,
            descending=query.descending != (last is not None),
            limit=last if last is not None else first,
            after=after,
            up_to=up_to,
            progress=progress,
        )
    return ids if last is None else ids[::-1]


def matching_among(workspace: Workspace, text: str, ids: Sequence[int]) -> "array[int]":
    """Returns those of these deliveries that match a filter, oldest first."""
    update_for_filter(workspace, text)
    return search.among(workspace.log, filters.parse(text, now_ms()), ids)


def newest_id(workspace: Workspace) -> int:
    return search.newest_id(workspace.log)


def list_rows(workspace: Workspace, ids: Sequence[int]) -> list[ListRow]:
    repeats = deliveries.repeat_counts(workspace.log, ids)
    send_statuses = send_attempts.statuses(workspace.log, ids)
    found = deliveries.read(workspace.log, ids)
    return [ListRow(each, repeats.get(each.id, 0), send_statuses.get(each.id)) for each in found]


def stream_deliveries(
    workspace: Workspace, ids: Sequence[int], progress: Progress = no_progress
) -> Iterator[Delivery]:
    return deliveries.stream(workspace.log, ids, progress)


def set_starred(workspace: Workspace, ids: Sequence[int], starred: bool) -> None:
    deliveries.annotate(workspace.log, ids, starred=starred)


def set_note(workspace: Workspace, delivery_id: int, note: str) -> None:
    deliveries.annotate(workspace.log, [delivery_id], note=note.strip().encode("utf-8", "replace").decode())


def filter_keys() -> list[str]:
    """The words that may stand before the colon in a filter's term."""
    return [field.usage for field in FIELDS.values()]


def filter_states() -> list[str]:
    """The values that `is:` takes."""
    return list(OFFERED_STATES)
