"""The log is one whole file when the last process leaves, and a damaged one is never written to."""

import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest

from hookscope.receiver.service import CannotListen
from hookscope.store import closing as log_closing
from hookscope.store import integrity
from hookscope.store.database import Log
from hookscope.store.errors import LogDamaged
from hookscope.usecases.receiver.run import receiver_for
from hookscope.usecases.workspace import Workspace
from tests.support.platforms import not_on_windows
from tests.support.seeding import put, request_with
from tests.support.traffic import eventually, notta_body


def fill(workspace, count, size=3000):
    with workspace.log.writing():
        for _ in range(count):
            put(workspace, request_with(b"x" * size))


def count_in(path):
    """Reads the one file, as if nothing lay beside it."""
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as db:
        return db.execute("SELECT count(*) FROM deliveries").fetchone()[0]


def overwrite_a_page(workspace):
    page = workspace.log.value("SELECT rootpage FROM sqlite_master WHERE name = 'api_calls'")
    workspace.log.disconnect()
    with workspace.log.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xa5" * 4096)


def test_the_file_is_whole_after_a_signal(cli, workspace):
    process, client = cli.listen()
    assert [client.post("/x") for _ in range(3)] == [204] * 3
    process.terminate()
    process.wait(20)
    assert count_in(workspace.folders.data / "log.sqlite3") == 3


@not_on_windows("Windows has no SIGHUP.")
def test_a_short_command_that_is_hung_up_on_leaves_no_wal(cli, workspace):
    # Under nohup the tests ignore the signal, and so would their children.
    process = cli.start("wait", "absent", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    path = workspace.folders.data / "log.sqlite3"
    eventually(lambda: (wal := integrity.wal_of(path)).exists() and wal.stat().st_size > 100_000)
    process.send_signal(signal.SIGHUP)
    assert process.wait(20) == 128 + signal.SIGTERM
    assert not integrity.wal_of(path).exists() or not integrity.wal_of(path).stat().st_size


def test_the_file_is_whole_though_other_connections_never_close(workspace):
    workspace.log.rows("SELECT * FROM counters")
    program = """if True:
        import threading
        from hookscope.usecases.workspace import Folders, Workspace
        from tests.support.seeding import put, request_with
        workspace, written = Workspace(Folders.chosen()), threading.Event()
        def write():
            put(workspace, request_with(b"x"))
            written.set()
            threading.Event().wait()
        threading.Thread(target=write, daemon=True).start()
        written.wait(20)
    """
    subprocess.run([sys.executable, "-c", program], check=True)
    path = workspace.folders.data / "log.sqlite3"
    assert (count_in(path), integrity.wal_of(path).stat().st_size) == (1, 0)


@pytest.mark.parametrize("short", [16 << 20, 0], ids=["short", "long"])
def test_a_copy_restored_beside_a_stale_wal_is_refused_and_kept(workspace, tmp_path, monkeypatch, short):
    monkeypatch.setattr(integrity, "SHORT_LOG_BYTES", short)
    log, wal = workspace.log, integrity.wal_of(workspace.log.path)
    fill(workspace, 5)
    log.disconnect()
    backup = log.path.read_bytes()
    fill(workspace, 60)
    log.disconnect()
    fill(workspace, 1)
    stale = wal.read_bytes()
    log.disconnect()
    wal.write_bytes(stale)
    log.path.write_bytes(backup)

    for _ in range(2):
        with pytest.raises(LogDamaged, match="belongs to another copy"):
            Log(log.path.parent)
    assert (log.path.read_bytes(), wal.read_bytes()) == (backup, stale)
    wal.unlink()
    restored = Workspace(workspace.folders)
    assert put(restored, request_with(b"new")) == 6


def test_a_copy_restored_under_a_running_receiver_is_noticed(workspace, start_receiver):
    workspace.log.disconnect()
    backup = workspace.log.path.read_bytes()
    fill(workspace, 60)
    workspace.log.disconnect()
    receiver = start_receiver()
    assert receiver.post("/x") == 204
    workspace.log.path.write_bytes(backup)
    assert receiver.post("/x") == 503


def test_the_wal_of_a_crash_is_recovered(workspace, tmp_path):
    fill(workspace, 30)
    crashed = shutil.copytree(workspace.folders.data, tmp_path / "crashed")
    (crashed / "log.sqlite3").touch()
    assert Log(crashed).value("SELECT count(*) FROM deliveries") == 30


def test_a_damaged_log_can_be_read_but_not_written(workspace, cli):
    fill(workspace, 2)
    overwrite_a_page(workspace)
    assert len(cli.json("log")) == 2
    assert "is damaged" in cli("delete", "source:notta", "--yes", status=1).stderr
    assert "is damaged" in cli("source", "add", "x", "--vendor", "cufy", status=1).stderr


def test_a_long_log_is_checked_before_a_receiver_starts(workspace, monkeypatch):
    monkeypatch.setattr(integrity, "SHORT_LOG_BYTES", 0)
    overwrite_a_page(workspace)
    reopened, reports = Workspace(workspace.folders), []
    reopened.log.check_in_place()
    receiver = receiver_for(reopened, lambda report: (reports.append(report), receiver.stop()))
    with pytest.raises(CannotListen, match="is damaged"):
        receiver.run("127.0.0.1", 0)
    assert reports == []


def test_damage_that_any_process_meets_stops_a_running_receiver(workspace, add_source, receiver):
    add_source()
    assert receiver.deliver(notta_body()) == 204
    LogDamaged.marked(workspace.log.path)
    assert receiver.deliver(notta_body()) == 503
    eventually(lambda: "is damaged" in getattr(receiver.reports[-1], "message", ""))


def test_the_last_rewrite_gives_way_to_a_process_that_starts(workspace, monkeypatch):
    def rewrite_as_another_starts(db, path):
        time.sleep(0.02)
        Log(path.parent).disconnect()
        rewrite(db, path)

    log, rewrite = workspace.log, log_closing.rewrite
    numbers = "WITH n(x) AS (SELECT 1 UNION SELECT x + 1 FROM n LIMIT 50000) SELECT x FROM n"
    log.connection.executescript(f"CREATE TABLE t AS {numbers}; CREATE INDEX i ON t (x)")
    version = log.value("PRAGMA schema_version")
    log_closing.rewrite_later(log.path)
    for replacement, rewritten in ((rewrite_as_another_starts, False), (rewrite, True)):
        log.disconnect()
        monkeypatch.setattr(log_closing, "rewrite", replacement)
        log_closing.leave(log.path, flush=False)
        assert (log.value("PRAGMA schema_version") > version) is rewritten
