"""A new log, made by copying one. Running the migrations would be most of a short test's time."""

import tempfile
from functools import cache
from pathlib import Path

from hookscope.store.database import Log


def start_with_empty_log(folders):
    """Does nothing if the test has made its data folder already."""
    if not folders.data.exists():
        folders.data.mkdir(0o700, parents=True)
        for name, content in _files().items():
            (folders.data / name).write_bytes(content)


@cache
def _files():
    with tempfile.TemporaryDirectory() as folder:
        Log(Path(folder)).disconnect()
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}
