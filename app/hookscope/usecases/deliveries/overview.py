"""The log at a glance: its sources and counts, and whether they have changed."""

from collections.abc import Callable

from msgspec import Struct

from hookscope.i18n import _
from hookscope.model.source import IMPORT_PREFIX, INBOX, Secret, Source
from hookscope.store import counts as count_store
from hookscope.store import sources as source_store
from hookscope.store.batches import count_partial_repeats
from hookscope.store.counts import ChangeCounters, Count
from hookscope.store.recency import newest_first
from hookscope.text import visible
from hookscope.usecases.workspace import Workspace


class Overview(Struct, frozen=True):
    counters: ChangeCounters
    sources: list[Source]
    secrets: list[Secret]
    totals: list[Count]
    imports: list[str]
    """The names of the imports, the newest first."""
    partial_repeats: int
    """How many batches hold both repeats and other events. `totals` has no flag for those."""

    def count(self, wanted: Callable[[Count], object] = lambda total: True) -> int:
        return sum(total.count for total in self.totals if wanted(total))

    def source(self, name: str | None) -> Source | None:
        return next((source for source in self.sources if source.name == name), None)


def overview(workspace: Workspace, previous: Overview | None = None) -> Overview:
    """Reads the log's sources, secrets and counts, or returns `previous` if nothing has changed.

    It is cheap enough to call many times a second.
    """
    log = workspace.log
    counters = count_store.change_counters(log)
    if previous and previous.counters == counters:
        return previous
    totals = count_store.all_counts(log)
    names = {total.source for total in totals if total.source.startswith(IMPORT_PREFIX)}
    imports = previous.imports if previous and names == set(previous.imports) else newest_first(log, names)
    if previous and previous.counters.settings == counters.settings:
        sources, secrets = previous.sources, previous.secrets
    else:
        sources, secrets = source_store.all_sources(log), source_store.all_secrets(log)
    return Overview(counters, sources, secrets, totals, imports, count_partial_repeats(log))


def forget_refusals(workspace: Workspace) -> None:
    count_store.forget_refusals(workspace.log)


def source_label(name: str) -> str:
    """Returns what the window calls a source or an import. Filters and commands use its stored name."""
    return _("inbox") if name == INBOX.name else visible(name.removeprefix(IMPORT_PREFIX))
