"""Saving a file for the user: whole, or not at all."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.store.private_folder import make_private_folder
from hookscope.store.shared_files import replace_file


def save_file(path: Path, pieces: Iterable[bytes]) -> None:
    """Writes a file atomically, so that a failure leaves the old one. Its mode is private."""
    try:
        if path.exists() and not path.is_file():  # A pipe or device cannot be replaced.
            with path.open("wb") as stream:
                stream.writelines(pieces)
            return
        with replacing(path) as temporary, temporary.open("wb") as stream:
            stream.writelines(pieces)
    except OSError as error:
        raise _unwritable(path, error) from None


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields an empty private file, which takes the place of `path` if the block succeeds."""
    try:
        target = path.resolve()
        handle, name = tempfile.mkstemp(dir=target.parent, prefix=".hookscope-")
        os.close(handle)
        try:
            yield Path(name)
            replace_file(Path(name), target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise _unwritable(path, error) from None


def save_own_file(path: Path, text: str) -> None:
    """Saves one of Hookscope's configuration files, and creates its folder if needed."""
    make_folder(path.parent)
    save_file(path, [text.encode()])


def make_folder(folder: Path) -> None:
    try:
        if not folder.is_dir():
            make_private_folder(folder)
    except OSError as error:
        raise _unwritable(folder, error) from None


def _unwritable(path: Path, error: OSError) -> HookscopeError:
    return HookscopeError(_("{path} cannot be written: {reason}.").format(path=path, reason=error.strerror))
