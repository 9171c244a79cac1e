"""Deleting deliveries for good."""

from collections.abc import Sequence

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.progress import Progress, no_progress
from hookscope.store import backup, closing, deletion
from hookscope.usecases.workspace import Workspace


def delete_deliveries(workspace: Workspace, ids: Sequence[int], progress: Progress = no_progress) -> None:
    """Deletes deliveries with every copy of them in the data folder, and raises if a copy is left."""
    if not deletion.delete(workspace.log, ids, progress):
        raise HookscopeError(
            _(
                "The deliveries are deleted, but the log is being read, so its files still hold copies of "
                "them. Those go at the next deletion, or when Hookscope closes."
            )
        )


def erasing_is_due(workspace: Workspace) -> bool:
    """Says whether the log must still be rewritten, to clear the last traces of a deletion."""
    return closing.rewrite_is_due(workspace.log.path)


def finish_erasing(workspace: Workspace, progress: Progress = no_progress) -> None:
    """Rewrites the log unless it is open anywhere. If that is cancelled, it stays due."""
    closing.leave_early(workspace.log.path, progress)


def deletion_warning(workspace: Workspace, ids: Sequence[int]) -> str:
    """Returns what the user should know before these deliveries are deleted."""
    warning = _("This cannot be undone. Flags on the remaining deliveries are worked out again.")
    if ids and (backups := backup.upgrade_backups_holding(workspace.log.path, min(ids))):
        also = _("The backup from before the upgrade holds copies, so it is deleted too: {names}.")
        return " ".join([warning, also.format(names=", ".join(each.name for each in backups))])
    return warning
