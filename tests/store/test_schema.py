import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from hookscope.store.database import Log
from hookscope.store.errors import LogError
from hookscope.store.schema import MIGRATIONS
from tests.support.platforms import not_under_wine
from tests.support.privacy import is_private, open_to_all


@pytest.fixture
def next_release(tmp_path):
    def with_migration(*scripts):
        folder = shutil.copytree(MIGRATIONS, tmp_path / "migrations")
        for number, sql in enumerate(scripts, 9000):
            (folder / f"{number}_next.sql").write_text(sql)
        return folder

    return with_migration


def test_an_upgrade_keeps_the_rows_and_backs_up_once(workspace, add_source, next_release):
    add_source()
    version = workspace.log.value("PRAGMA user_version")
    scripts = next_release("ALTER TABLE sources ADD COLUMN colour; -- No line end.", "CREATE TABLE t (x);")
    upgraded = Log(workspace.folders.data, scripts)
    assert upgraded.rows("SELECT * FROM t") == []
    assert len(list(workspace.folders.data.glob("*backup*"))) == 1
    assert upgraded.rows("SELECT name, colour FROM sources") == [("notta", None)]
    with closing(sqlite3.connect(workspace.folders.data / f"log.v{version}.backup.sqlite3")) as backup:
        assert backup.execute("SELECT name, user_version FROM sources, pragma_user_version").fetchall() == [
            ("notta", version)
        ]
    with pytest.raises(LogError, match="newer Hookscope"):
        Log(workspace.folders.data)


def test_an_upgrade_whose_last_migration_fails_changes_nothing(workspace, add_source, next_release):
    add_source()
    with pytest.raises(sqlite3.OperationalError):
        Log(workspace.folders.data, next_release("DELETE FROM secrets;", "SELECT nonsense;"))
    assert Log(workspace.folders.data).value("SELECT count(*) FROM secrets") == 1


def test_another_programs_database_is_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "log.sqlite3")) as other:
        other.execute("CREATE TABLE theirs (x)")
    before = (tmp_path / "log.sqlite3").read_bytes()
    with pytest.raises(LogError, match="not a Hookscope log"):
        Log(tmp_path)
    assert (tmp_path / "log.sqlite3").read_bytes() == before


def test_many_may_make_the_log_at_once(tmp_path):
    with ThreadPoolExecutor(8) as pool:
        assert set(
            pool.map(lambda _: Log(tmp_path / "new").value("SELECT count(*) FROM counters"), range(8))
        ) == {1}


def test_commits_are_durable(workspace):
    assert (workspace.log.value("PRAGMA journal_mode"), workspace.log.value("PRAGMA synchronous")) == (
        "wal",
        2,
    )


@not_under_wine("Wine does not pass a folder's access list on to its files.")
def test_only_the_user_can_read_the_data_folder(workspace, receiver):
    receiver.post("/x")
    paths = [workspace.folders.data, *workspace.folders.data.iterdir()]
    assert {path.name for path in paths if not is_private(path)} == set()


@pytest.mark.parametrize("empty", [True, False])
def test_a_folder_that_was_open_is_closed_only_if_it_is_empty(tmp_path, empty):
    (folder := tmp_path / "shared").mkdir()
    open_to_all(folder)
    if not empty:
        (folder / "notes.txt").touch()
    Log(folder).disconnect()
    assert is_private(folder) == empty
