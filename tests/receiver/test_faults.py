"""2xx means on disk, whatever happens to the process, the disk, the log or the keyring."""

import itertools
import json
import os
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import psutil
import pytest

from hookscope.receiver.messages import StorageStatus
from hookscope.usecases.sources.secrets import add_secret_variable
from tests.support.commands import HOOKSCOPE
from tests.support.logs import flags, locked, logged, verdicts
from tests.support.platforms import not_on_windows, only_on_linux
from tests.support.processes import Process, is_alive
from tests.support.traffic import SECRET, Client, eventually, notta_body, read_reply, signature_headers, wire

has_modes = not_on_windows("Windows has no modes.")


@pytest.fixture(autouse=True)
def notta(add_source):
    return add_source()


@contextmanager
def under_load(client):
    """Yields the events that got 2xx. Each is sent twice, so that flags are at stake too."""
    acknowledged, numbers = [], itertools.count()

    def send():
        with suppress(OSError):
            for number in numbers:
                if client.deliver(notta_body(f"e{number // 2}")) == 204:
                    acknowledged.append(f"e{number // 2}")

    threads = [threading.Thread(target=send, daemon=True) for _each in range(8)]
    for thread in threads:
        thread.start()
    eventually(lambda: len(acknowledged) > 300)
    yield acknowledged
    for thread in threads:
        thread.join(20)
        assert not thread.is_alive()


def assert_whole(workspace, acknowledged):
    rows, seen = logged(workspace), set()
    events = [row.event_id for row in rows]
    assert all(events.count(event) >= acknowledged.count(event) for event in set(acknowledged))
    for row in rows:
        assert row.flags.codes == (["duplicate"] if row.event_id in seen else [])
        seen.add(row.event_id)
    assert workspace.log.value("PRAGMA integrity_check") == "ok"


def test_killing_the_receiver_ends_its_listener_and_loses_nothing(cli, workspace):
    process, client = cli.listen()
    children = psutil.Process(process.pid).children()
    with under_load(client) as acknowledged:
        process.kill()
    assert children
    eventually(lambda: not any(is_alive(each.pid) for each in children))
    assert process.communicate()[1] == ""
    assert cli.listen()[1].deliver(notta_body(acknowledged[0])) == 204
    assert_whole(workspace, acknowledged)


def test_killing_the_listener_ends_the_receiver_with_a_message_and_loses_nothing(cli, workspace):
    process, client = cli.listen()
    (listener,) = (each for each in psutil.Process(process.pid).children(recursive=True) if _is_spawned(each))
    with under_load(client) as acknowledged:
        listener.kill()
    assert "stopped unexpectedly" in process.communicate(timeout=20)[1]
    assert process.returncode == 1
    assert_whole(workspace, acknowledged)


def terminate_group(process):
    os.killpg(process.pid, signal.SIGTERM)


@pytest.mark.parametrize(
    "stop",
    [Process.press_ctrl_c, pytest.param(terminate_group, marks=not_on_windows("Windows has no SIGTERM."))],
)
def test_a_signal_to_the_whole_group_is_a_quiet_stop(cli, workspace, stop):
    process, client = cli.listen()
    with under_load(client) as acknowledged:
        stop(process)
    assert (process.communicate(timeout=20)[1], process.returncode) == ("", 0)
    assert_whole(workspace, acknowledged)


def test_killing_the_window_ends_its_receiver_and_loses_nothing(cli, workspace):
    window, address = cli.start("gui", "--port", 0), workspace.folders.data / "receiver.json"
    client = Client(json.loads(eventually(lambda: address.exists() and address.read_text(), 60))["port"])
    children = psutil.Process(window.pid).children(recursive=True)
    with under_load(client) as acknowledged:
        window.kill()
    assert children
    eventually(lambda: not any(is_alive(each.pid) for each in children))
    assert_whole(workspace, acknowledged)


def _is_spawned(process):
    return "--multiprocessing-fork" in process.cmdline()


def test_a_lock_gets_503_and_a_message_until_it_is_gone(workspace, start_receiver):
    receiver = start_receiver(lock_timeout=0.1)
    with locked(workspace):
        assert receiver.deliver(notta_body()) == 503
    assert "holds a lock" in eventually(lambda: getattr(receiver.reports[-1], "message", None))
    assert receiver.deliver(notta_body()) == 204
    assert eventually(lambda: receiver.reports[-1] == StorageStatus(None))
    assert flags(workspace) == [""]


def test_a_lock_that_ends_in_time_costs_no_delivery(workspace, receiver):
    with ThreadPoolExecutor(100) as pool:
        with locked(workspace):
            statuses = [pool.submit(receiver.deliver, notta_body(f"e{number}")) for number in range(100)]
            assert not wait(statuses, 0.3).done
        assert {status.result() for status in statuses} == {204}
    assert len(logged(workspace)) == 100


@only_on_linux("Only Linux has prlimit.")
def test_a_full_disk_gets_503_and_a_message_until_there_is_room(cli, workspace):
    process, client = cli.listen()
    limit = psutil.Process(process.pid).rlimit
    limit(psutil.RLIMIT_FSIZE, (1 << 20, psutil.RLIM_INFINITY))
    statuses = [client.deliver(notta_body(f"e{number}").ljust(60_000)) for number in range(60)]
    assert (set(statuses), statuses[-1]) == ({204, 503}, 503)
    assert "full" in process.stderr.readline()
    limit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))
    assert client.deliver(notta_body("after")) == 204
    assert len(logged(workspace)) == statuses.count(204) + 1


@contextmanager
def read_only(folder):
    paths = [*folder.iterdir(), folder]
    for path in paths:
        path.chmod(0o500 if path.is_dir() else 0o400)
    yield
    for path in [folder, *folder.iterdir()]:
        path.chmod(0o700 if path.is_dir() else 0o600)


def bound_by_permissions():
    return ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@has_modes
def test_a_read_only_folder_is_named_at_the_start(workspace):
    workspace.log.disconnect()
    with read_only(workspace.folders.data):
        command = [*bound_by_permissions(), *HOOKSCOPE, "listen", "--port", "0"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=30)
    assert (result.returncode, len(result.stderr.splitlines())) == (1, 1)
    assert "ermission" in result.stderr


@has_modes
def test_a_folder_that_turns_read_only_gets_503_until_it_is_mended(cli, workspace):
    process, client = cli.listen(prefix=bound_by_permissions())
    with locked(workspace):  # Open files outlive their permissions, so first make the receiver let go.
        assert client.deliver(notta_body()) == 503
    with read_only(workspace.folders.data):
        assert client.deliver(notta_body()) == 503
    assert client.deliver(notta_body()) == 204
    process.terminate()
    assert "Check the permissions" in process.communicate()[1]


@not_on_windows("Windows moves no folder whose files are open.")
def test_a_log_that_is_taken_away_gets_503_until_it_is_back(workspace, receiver, tmp_path):
    workspace.folders.data.rename(tmp_path / "aside")
    assert receiver.deliver(notta_body()) == 503
    assert "moved or deleted" in eventually(lambda: getattr(receiver.reports[-1], "message", None))
    (tmp_path / "aside").rename(workspace.folders.data)
    assert receiver.deliver(notta_body()) == 204
    assert flags(workspace) == [""]


@pytest.mark.parametrize("start", [0, 100])
def test_a_damaged_log_is_never_overwritten(cli, workspace, start):
    workspace.log.disconnect()
    path = workspace.log.path
    path.write_bytes(damaged := path.read_bytes()[:start] + b"\xa5" * 9000)
    for command in (["listen", "--port", 0], ["log"], ["source", "add", "x", "--vendor", "cufy"]):
        process = cli.start(*command)
        assert "is damaged" in process.communicate(timeout=30)[1]
        assert (process.returncode, path.read_bytes()) == (1, damaged)


def test_a_locked_keyring_holds_up_only_those_who_need_it(
    workspace, add_source, keyring, start_receiver, monkeypatch
):
    monkeypatch.setenv("OTHER", SECRET)
    add_secret_variable(workspace, add_source(name="other", secret=None), "OTHER")
    keyring.lock()
    receiver = start_receiver()
    assert (receiver.deliver(notta_body()), receiver.deliver(notta_body(), target="/other")) == (503, 204)
    keyring.unlock()
    eventually(lambda: receiver.deliver(notta_body()) == 204)
    receiver.stop()
    start_receiver()
    eventually(lambda: set(verdicts(workspace)) == {"verified"})
    assert flags(workspace)[-1] == "retry"


def test_a_missing_keyring_gets_503(keyring, start_receiver):
    keyring.remove()
    assert start_receiver().deliver(notta_body()) == 503


def test_deliveries_keep_their_order_while_a_secret_cannot_be_read(workspace, notta, keyring, start_receiver):
    keyring.lock()
    receiver = start_receiver()
    with ExitStack() as stack:
        connections = [stack.enter_context(receiver.connect()) for _each in range(60)]
        for number, connection in enumerate(connections):
            body = notta_body(f"e{number}")
            connection.sendall(wire("/notta", body, signature_headers("notta", body)))
            time.sleep(0.025)
            if number == 20:
                keyring.unlock()
        assert {read_reply(connection).status for connection in connections} <= {204, 503}
    assert [row.event_id for row in logged(workspace)] == [f"e{number}" for number in range(60)]


@only_on_linux("Only Linux has /dev/full.")
def test_a_message_that_cannot_be_printed_stops_nothing(cli, workspace, tmp_path):
    with Path("/dev/full").open("w") as full:
        _process, client = cli.listen(stderr=full)
    workspace.folders.data.rename(tmp_path / "aside")
    assert client.deliver(notta_body()) == 503
    (tmp_path / "aside").rename(workspace.folders.data)
    assert client.deliver(notta_body()) == 204


def test_a_module_in_the_current_folder_is_not_imported(cli, tmp_path, monkeypatch):
    (tmp_path / "signal.py").write_text("raise SystemExit")
    monkeypatch.delenv("PYTHONSAFEPATH", raising=False)
    monkeypatch.setattr("tests.support.commands.HOOKSCOPE", [sys.executable, "-P", "-m", "hookscope"])
    _process, client = cli.listen(cwd=tmp_path)
    assert client.deliver(notta_body()) == 204


@not_on_windows("Windows deletes no folder that a process is in.")
def test_the_current_folder_may_be_gone(cli, tmp_path):
    (folder := tmp_path / "current").mkdir()
    as_installed = 'rmdir ../current; python=$1; shift; exec "$python" -P "$@"'
    _process, client = cli.listen(prefix=["sh", "-c", as_installed, "sh"], cwd=folder)
    assert client.deliver(notta_body()) == 204
