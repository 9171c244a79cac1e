"""Secrets that were typed for an import. They stay in this process's memory, and nowhere else."""

from hookscope.i18n import _
from hookscope.model.provenance import VerdictBasis
from hookscope.model.source import Key, Secret, Storage
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.sources.secret_input import trimmed_key
from hookscope.usecases.sources.tokens import TYPED_TOKEN
from hookscope.usecases.workspace import Workspace


def typed_key(value: str) -> Key:
    return Key(Secret(0, _("this import"), _("the typed secret"), Storage.MEMORY, "", 0), trimmed_key(value))


def hold_typed_secret(workspace: Workspace, group: str, vendor: str | None, value: str) -> None:
    """Keeps an import's typed secret in memory: one for each vendor, since a file may mix them."""
    workspace.vault.memory[f"{group} {vendor}"] = trimmed_key(value)


def hold_typed_token(workspace: Workspace, group: str, marker_id: int, value: str) -> None:
    """Keeps a typed token in memory under the id that its markers have, so that it can be put back."""
    workspace.vault.memory[f"{group}{TYPED_TOKEN}{marker_id}"] = trimmed_key(value)


def typed_secret_for(workspace: Workspace, inspection: Inspection) -> Key | None:
    """Returns the typed secret that a delivery was verified with, if this process still has it."""
    value = workspace.vault.memory.get(f"{inspection.delivery.source} {inspection.delivery.vendor}")
    return typed_key(value) if value and inspection.basis is VerdictBasis.TYPED else None


def forget_typed_secrets(workspace: Workspace, group: str) -> None:
    for entry in list(workspace.vault.memory):
        if entry.startswith(f"{group} "):
            workspace.vault.forget(Storage.MEMORY, entry)
