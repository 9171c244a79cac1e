"""Secrets that were typed for an import. They stay in this process's memory, and nowhere else."""

from hookscope.language import _
from hookscope.model.provenance import Basis
from hookscope.model.source import Key, Secret, Storage
from hookscope.usecases import keys
from hookscope.usecases.inspecting import Inspection
from hookscope.usecases.workspace import Workspace


def typed_key(value: str) -> Key:
    return Key(Secret(0, _("this import"), _("the typed secret"), Storage.MEMORY, "", 0), keys.trimmed(value))


def hold(workspace: Workspace, group: str, vendor: str | None, value: str) -> None:
    """One for each vendor, since a file may mix them."""
    workspace.vault.memory[f"{group} {vendor}"] = keys.trimmed(value)


def held_for(workspace: Workspace, inspection: Inspection) -> Key | None:
    """The one that this delivery was checked with, unless that was in another run."""
    value = workspace.vault.memory.get(f"{inspection.delivery.source} {inspection.delivery.vendor}")
    return typed_key(value) if value and inspection.basis is Basis.TYPED else None


def forget(workspace: Workspace, group: str) -> None:
    for entry in list(workspace.vault.memory):
        if entry.startswith(f"{group} "):
            workspace.vault.forget(Storage.MEMORY, entry)
