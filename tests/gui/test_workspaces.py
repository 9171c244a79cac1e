import shutil
import socket
import threading

import psutil
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QApplication
from shiboken6 import isValid

from hookscope.gui.window import first_size
from hookscope.gui.window_group import WindowGroup
from hookscope.receiver.messages import Listening
from hookscope.usecases.preferences import Preferences, read_preferences, save_preferences
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.sources.secrets import add_secret
from hookscope.usecases.subscriptions.manage import fetch_subscriptions
from hookscope.usecases.workspace import Folders, Workspace
from hookscope.usecases.workspaces.manage import create_workspace
from hookscope.usecases.workspaces.ports import own_port
from tests.gui.test_subscriptions import api_urls, connect_and_subscribe, subscribe_to_hook_url  # noqa: F401
from tests.support.logs import verdicts
from tests.support.traffic import Client, notta_body
from tests.support.vendor_apis import NEW_SECRET, NOTTA_SUBSCRIPTION, reply
from tests.support.window_driver import WindowDriver


@pytest.fixture
def group(ui):
    windows = WindowGroup("127.0.0.1")
    windows.add(ui.window)
    yield windows
    for window in windows.windows:
        WindowDriver.of(ui.qtbot, window).close()


@pytest.fixture
def other(workspace, tmp_path):
    return create_workspace(workspace.folders, tmp_path / "Acme & Co").folders


def open_other(ui, folders):
    ui.trigger(f"Acme && Co  ({folders.data.parent})")


def newest(ui, group):
    ui.until(lambda: group.windows[-1] is not ui.window)
    return WindowDriver.of(ui.qtbot, group.windows[-1])


def test_a_switch_ends_the_receiver_and_leaves_the_log_whole(add_source, ui, group, workspace, tmp_path):
    add_source()
    workspace.disconnect()
    assert ui.listen().deliver(notta_body()) == 204
    receiver = ui.session.supervisor.pid

    ui.trigger("New workspace…")
    ui.type("Name", "../up")
    ui.press("Create")
    ui.sees("Give a name that a folder can have")
    ui.type("Name", "Ñandú")
    ui.press("Create")
    new = newest(ui, group)
    new.until(lambda: new.session.url and not isValid(ui.window))
    new.until(lambda: all(each.name != "closing" for each in threading.enumerate()))

    assert new.window.windowTitle() == "Ñandú — Hookscope"
    assert new.session.port == own_port(replace(workspace.folders, data=tmp_path / "Ñandú"))
    assert (psutil.pid_exists(receiver), new.ids()) == (False, [])
    assert not [
        each for each in psutil.Process().open_files() if each.path.startswith(str(workspace.log.path))
    ]
    (tmp_path / "copy").mkdir()
    shutil.copy(workspace.log.path, tmp_path / "copy")
    assert verdicts(Workspace(replace(workspace.folders, data=tmp_path / "copy"))) == ["verified"]


def test_a_workspace_that_was_just_left_receives_again_at_once(ui, group, other, workspace):
    ui.listen()
    ui.window.workspace_chosen.emit(Workspace(other, long_running=True), False)
    back = WindowDriver.of(ui.qtbot, group.open(Workspace(workspace.folders, long_running=True), 0))
    assert isinstance(back.until(lambda: back.session.receiver), Listening)


def test_two_workspaces_receive_side_by_side_and_none_opens_twice(ui, group, other):
    first = ui.listen()
    ui.trigger("Open a workspace in a new window…")
    ui.choose_file(other.data)
    second = newest(ui, group)
    second.until(lambda: second.session.url)
    for client in (first, first, Client(own_port(other))):
        client.deliver(notta_body())
    ui.until(lambda: (ui.ids(), second.ids()) in (([1, 2], [1]), ([2, 1], [1])))

    open_other(ui, other)
    second.until(lambda: second.window.isActiveWindow())
    assert group.windows == [ui.window, second.window]


def test_a_switch_waits_for_a_secret_that_is_on_its_way(ui, group, other, vendor, keyring):
    release = threading.Event()
    vendor.replies["POST"] = lambda: (
        release.wait(20) and reply(201, {**NOTTA_SUBSCRIPTION, "secret": NEW_SECRET})
    )
    subscribe_to_hook_url(ui, vendor)
    ui.until(lambda: vendor.calls("POST"))
    ui.window.workspace_chosen.emit(Workspace(other, long_running=True), False)
    assert group.windows == [ui.window]
    release.set()
    assert newest(ui, group).window.windowTitle() == "Acme & Co — Hookscope"
    assert NEW_SECRET in keyring.values()


def test_a_switch_offers_to_pause_the_subscriptions_on_a_tunnel(
    ui,
    group,
    other,
    add_source,
    api_urls,  # noqa: F811
    tunnels,
    workspace,
):
    tunnels.install("ngrok")
    add_source("apifact", secret=None)
    ui.listen()
    connect_and_subscribe(ui, "apifact", api_urls)
    open_other(ui, other)
    ui.sees("Subscriptions point at a temporary URL")
    assert group.windows == [ui.window]
    ui.press("Pause them")
    assert newest(ui, group).workspace.folders == other
    states = [each.state for each in fetch_subscriptions(workspace, source_named(workspace, "apifact"))]
    assert (states, tunnels.alive()) == (["paused"], [])


def test_quitting_after_a_switch_was_declined_opens_nothing(ui, group, other):
    answers = [False, True]
    ui.window.may_close.append(lambda: answers.pop(0))
    open_other(ui, other)
    ui.until(lambda: answers == [True])
    ui.trigger("Quit")
    assert (group.windows, ui.window.isVisible()) == ([ui.window], False)


def test_a_folder_that_cannot_be_opened_leaves_the_window_as_it_was(ui, group, other, tmp_path):
    (other.data / "log.sqlite3").write_bytes(b"not a log" * 1000)
    open_other(ui, other)
    ui.sees("That did not work")
    assert (group.windows, ui.window.isVisible()) == ([ui.window], True)


def test_a_taken_port_is_replaced_for_good(open_ui, workspace):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ui = open_ui(port=taken.getsockname()[1])
        ui.session.start_receiver()
        ui.press("Use a free port")
        ui.until(lambda: ui.session.url)
    assert own_port(workspace.folders) == ui.session.port


@pytest.mark.parametrize(("default", "ports"), [(True, (9100, None)), (False, (9000, 9100))])
def test_only_the_default_workspace_sets_the_port_preference(ui, workspace, monkeypatch, default, ports):
    if default:
        monkeypatch.setattr(Folders, "default_data", staticmethod(lambda: workspace.folders.data))
    ui.session.preferences = Preferences(port=9000)
    ui.trigger("Preferences…")
    ui.control("Receiver's port").setValue(9100)
    ui.press("Save")
    ui.until(lambda: ui.front() is ui.window)
    assert (read_preferences(workspace.folders)[0].port, own_port(workspace.folders)) == ports


def test_a_workspace_with_no_port_of_its_own_takes_the_preferred_one(ui, group, other):
    (other.data / "workspace.toml").unlink()
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    save_preferences(other, Preferences(port=port))
    assert group.open(Workspace(other)).session.port == port


def test_the_first_window_leaves_room_for_its_title_bar(qapp):
    screen = QApplication.primaryScreen()
    assert first_size(screen).height() <= screen.availableSize().height() - 40
    assert first_size(None) == QSize(1320, 840)


def test_a_switch_asks_before_it_loses_a_secret_in_memory(ui, group, other, add_source, keyring):
    keyring.remove()
    add_secret(ui.workspace, add_source(secret=None), NEW_SECRET)
    ui.sees("kept in memory only")
    for answer in ("Cancel", "Close anyway"):
        open_other(ui, other)
        ui.sees("The secrets of notta are kept only in memory")
        assert group.windows == [ui.window]
        ui.press(answer)
    assert newest(ui, group).workspace.folders == other


def test_ctrl_q_closes_every_window_but_asks_one_that_would_lose_a_secret(
    ui, group, other, add_source, keyring
):
    keyring.remove()
    add_secret(ui.workspace, add_source(secret=None), NEW_SECRET)
    ui.sees("kept in memory only")
    second = group.open(Workspace(other, long_running=True))
    for answer in ("Cancel", "Close anyway"):
        ui.window.activateWindow()
        ui.until(ui.window.isActiveWindow)
        ui.qtbot.keyClick(ui.window, Qt.Key.Key_Q, Qt.KeyboardModifier.ControlModifier)
        ui.sees("The secrets of notta are kept only in memory")
        assert (ui.window.isVisible(), second in group.windows) == (True, False)
        ui.press(answer)
    assert not ui.window.isVisible()


def test_each_workspace_remembers_its_own_public_url(ui, group, other):
    ui.listen()
    url = ui.session.url
    ui.trigger("Public URL…")
    ui.pick("Through", "A URL that I already have")
    ui.type("URL", url)
    ui.press("Go public")
    ui.until(lambda: ui.front() is ui.window)
    second = WindowDriver.of(ui.qtbot, group.open(Workspace(other, long_running=True)))
    for each in (ui, second):
        each.trigger("Public URL…")
    assert (ui.front().url.text(), second.front().url.text()) == (url, "")
