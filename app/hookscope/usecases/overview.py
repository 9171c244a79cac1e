"""The log at a glance: its sources and counts, and whether they have changed."""

from collections.abc import Callable

from msgspec import Struct

from hookscope.model.source import IMPORT_PREFIX, Secret, Source
from hookscope.store import settings, tallies
from hookscope.store.tallies import Pulse, Tally
from hookscope.usecases.workspace import Workspace


class Overview(Struct, frozen=True):
    pulse: Pulse
    sources: list[Source]
    secrets: list[Secret]
    tallies: list[Tally]

    def count(self, wanted: Callable[[Tally], object] = lambda tally: True) -> int:
        return sum(tally.count for tally in self.tallies if wanted(tally))

    def source(self, name: str | None) -> Source | None:
        return next((source for source in self.sources if source.name == name), None)

    @property
    def imports(self) -> list[str]:
        return sorted({tally.source for tally in self.tallies if tally.source.startswith(IMPORT_PREFIX)})


def overview(workspace: Workspace, previous: Overview | None = None) -> Overview:
    """`previous` itself, if nothing has changed since. Cheap enough to call many times a second."""
    log = workspace.log
    pulse = tallies.pulse(log)
    if previous and previous.pulse == pulse:
        return previous
    if previous and previous.pulse.settings == pulse.settings:
        return Overview(pulse, previous.sources, previous.secrets, tallies.tallies(log))
    return Overview(pulse, settings.sources(log), settings.secrets(log), tallies.tallies(log))


def forget_refusals(workspace: Workspace) -> None:
    tallies.forget_refusals(workspace.log)
