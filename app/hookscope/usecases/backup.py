"""Backing the log up to one file, and checking it for damage, while a receiver may be writing to it."""

from pathlib import Path

from hookscope.errors import HookscopeError
from hookscope.i18n import _, ngettext
from hookscope.model.progress import Progress, no_progress
from hookscope.store import backup, integrity
from hookscope.store.errors import LogDamaged, LogError
from hookscope.text import format_count
from hookscope.usecases.files import replacing
from hookscope.usecases.workspace import Workspace


def back_up(workspace: Workspace, target: Path, progress: Progress = no_progress) -> str:
    """Writes a checked copy of the log, and returns a sentence that says what it holds.

    A file that is already there is replaced only once the copy is whole.
    """
    log = workspace.log
    _check_target(log.path.resolve(), target.resolve())
    workspace.drain_spool()
    with replacing(target) as temporary:
        try:
            with log.explained():
                backup.copy_log(log.connection, temporary, progress)
                count = backup.checked_count(log.path, temporary, progress)
        except LogDamaged:
            raise
        except LogError as error:
            problem = _("{path} cannot be written. Its disk may be full or failing.")
            raise HookscopeError(problem.format(path=target)) from error
    done = ngettext(
        "Backed up {count} delivery to {path}. Secrets stay in the keyring, and are not in it.",
        "Backed up {count} deliveries to {path}. Secrets stay in the keyring, and are not in it.",
        count,
    )
    return done.format(count=format_count(count), path=target)


def check_long_log(workspace: Workspace, progress: Progress = no_progress) -> None:
    """Checks a log that was too long to check when it was opened, unless it is as Hookscope left it."""
    if not integrity.is_checked(workspace.log.path):
        integrity.check(workspace.log.path, progress)


def _check_target(log: Path, target: Path) -> None:
    if target.exists() and not target.is_file():
        raise HookscopeError(_("{path} is not a file. Give the backup a file's name.").format(path=target))
    own_names = f"{log.stem}.", "receiver.", "spool."
    own = target.parent == log.parent and target.name.lower().startswith(own_names)
    if own or integrity.wal_of(target).exists():
        problem = _("{path} is a name that a log uses. Give the backup another name, or another folder.")
        raise HookscopeError(problem.format(path=target))
