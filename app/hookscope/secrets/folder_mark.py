"""The mark in a keyring entry's name that says which data folder made it."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple


class FolderMark(NamedTuple):
    """Identifies a folder in a way that survives a move and a restored log, but not a copy."""

    inode: str
    device: str
    path_digest: str

    @classmethod
    def of(cls, folder: Path) -> "FolderMark":
        digest = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()[:8]
        try:
            found = folder.stat()
        except OSError:
            return cls("0", "0", digest)
        return cls(f"{found.st_ino:x}", f"{found.st_dev:x}", digest)

    def __str__(self) -> str:
        return "-".join(self)

    def starts(self, name: str) -> bool:
        """Returns whether a name begins with this folder's mark.

        Either the device or the path may differ: a restart can renumber devices, and a move changes the path.
        """
        match name.split("-"):
            case [inode, device, path_digest, *_]:
                return inode == self.inode and (device == self.device or path_digest == self.path_digest)
        return False
