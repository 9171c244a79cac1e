import gc
import os
import sys
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from hookscope import i18n
from hookscope.model.source import Source
from hookscope.usecases.sources import manage
from hookscope.usecases.sources.secrets import add_secret
from hookscope.usecases.subscriptions.sandbox import sandbox_sources, start_sandbox, stop_sandbox
from hookscope.usecases.workspace import Folders, Workspace
from tests.support.commands import Commands
from tests.support.empty_log import start_with_empty_log
from tests.support.handler import serving_handler
from tests.support.keyring import KeyringControl
from tests.support.receiver import RunningReceiver
from tests.support.traffic import SECRET
from tests.support.tunnels import Tunnels
from tests.support.vendor_apis import Vendor

ROOT = Path(__file__).parents[1]

os.environ["QT_QPA_PLATFORM"] = os.environ.get("HOOKSCOPE_TEST_PLATFORM", "offscreen")
if sys.platform == "win32":  # With no display, Qt does not ask Windows for its fonts.
    os.environ["QT_QPA_FONTDIR"] = str(Path(os.environ["WINDIR"], "Fonts"))

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Two for each core, since tests spend half their time waiting for children, timers and the disk."""
    return 2 if sys.platform == "win32" else min(2 * os.cpu_count(), 12)


def pytest_collection_finish():
    gc.freeze()  # Or each full collection would walk every module and every test.


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    """No test, nor any process that one starts, can reach the user's own log, settings or keyring."""
    monkeypatch.setenv("HOOKSCOPE_DATA_DIR", str(tmp_path / "data"))
    monkeypatch.setenv("HOOKSCOPE_CONFIG_DIR", str(tmp_path / "config"))
    monkeypatch.setenv("PYTHON_KEYRING_BACKEND", "tests.support.keyring.FolderKeyring")
    monkeypatch.setenv("HOOKSCOPE_TEST_KEYRING", str(tmp_path / "keyring"))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(ROOT / "app"), str(ROOT)]))
    monkeypatch.setenv("LANGUAGE", "en")
    monkeypatch.delenv("PYTHONUTF8", raising=False)  # It is for the tests' own files. Users do not set it.
    (tmp_path / "keyring").mkdir()
    i18n.set_language("en")


@pytest.fixture
def keyring(tmp_path):
    control = KeyringControl(tmp_path / "keyring")
    yield control
    control.unlock()


@pytest.fixture
def workspace():
    opened = Workspace(Folders.chosen())
    yield opened
    if log := vars(opened).get("log"):  # It is opened when first needed.
        log.disconnect()


@pytest.fixture
def add_source(workspace):
    """Adds a source, named after its vendor unless told, that holds `SECRET`."""

    def add(vendor="notta", name=None, secret=SECRET, **settings):
        start_with_empty_log(workspace.folders)
        source = manage.add_source(workspace, Source(name or vendor, vendor, **settings))
        if secret:
            add_secret(workspace, source, secret)
        return source

    return add


@pytest.fixture
def start_receiver(workspace):
    """Starts a receiver on a thread, with a workspace of its own as it would have in its own process."""
    started = []

    def start(**limits):
        started.append(RunningReceiver(Workspace(workspace.folders), **limits))
        return started[-1]

    yield start
    for each in started:
        each.stop()


@pytest.fixture
def receiver(start_receiver):
    return start_receiver()


@pytest.fixture
def handler():
    """A stand-in for the user's own handler, on a loopback port."""
    with serving_handler() as server:
        yield server


@pytest.fixture
def vendor(handler, workspace, add_source):
    return Vendor(handler, workspace, add_source)


@pytest.fixture
def sandbox(workspace):
    """Its sources, by vendor."""
    running = start_sandbox(workspace, speed=100_000)
    yield sandbox_sources(workspace)
    stop_sandbox(workspace, running)


@pytest.fixture
def tunnels(tmp_path, monkeypatch):
    return Tunnels(tmp_path / "bin", monkeypatch)


@pytest.fixture
def cli():
    commands = Commands()
    yield commands
    commands.end_all()


@pytest.fixture
def open_ui(qtbot, workspace):
    from tests.support.window_driver import WindowDriver

    opened = []

    def open_(**options):
        start_with_empty_log(workspace.folders)
        opened.append(WindowDriver(qtbot, workspace.folders, **options))
        return opened[-1]

    yield open_
    for each in opened:
        each.close()


@pytest.fixture
def ui(open_ui):
    """The window, on the test's log. Its own receiver starts with `desk.listen()`."""
    return open_ui()
