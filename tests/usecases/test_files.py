import threading

import pytest

from hookscope.errors import HookscopeError
from hookscope.usecases.files import save_file
from tests.support.platforms import only_on_windows


def test_a_file_is_replaced_although_it_is_being_read(tmp_path):
    (path := tmp_path / "file").write_bytes(b"old")
    with path.open("rb") as reader:
        threading.Timer(0.05, reader.close).start()
        save_file(path, [b"new"])
    assert path.read_bytes() == b"new"


@only_on_windows("Elsewhere an open file can be replaced.")
def test_a_file_that_stays_open_is_kept_and_named(tmp_path):
    (path := tmp_path / "file.csv").write_bytes(b"old")
    with path.open("rb"), pytest.raises(HookscopeError, match=r"file\.csv .* open in another program"):
        save_file(path, [b"new"])
    assert (path.read_bytes(), list(tmp_path.glob(".hookscope-*"))) == (b"old", [])
