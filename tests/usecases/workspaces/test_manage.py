import shutil
import socket

import pytest

from hookscope.errors import HookscopeError
from hookscope.usecases.workspaces.manage import create_workspace, load_workspace, recent_workspaces
from hookscope.usecases.workspaces.ports import own_port, take_free_port


def test_each_new_workspace_gets_a_port_that_is_free_and_its_own(workspace, tmp_path):
    first, second = (create_workspace(workspace.folders, tmp_path / name).folders for name in "ab")
    assert len({8787, own_port(first), own_port(second)}) == 3
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr("hookscope.usecases.workspaces.ports._CANDIDATES", [port])
            with pytest.raises(HookscopeError, match="is free"):
                take_free_port(first)


def test_listen_takes_the_port_of_the_workspace(cli, tmp_path):
    cli("workspace", "new", tmp_path / "acme")
    listed = cli.json("workspace", "list")[0]
    process = cli.start("listen", "--data-dir", listed["folder"])
    assert process.stdout.readline() == f"listening on http://127.0.0.1:{listed['port']}\n"


def test_the_recent_ones_are_those_that_exist_with_the_default_among_them(workspace, tmp_path):
    for name in "abc":
        create_workspace(workspace.folders, tmp_path / name)
    load_workspace(workspace.folders, tmp_path / "b" / ".." / "a")
    shutil.rmtree(tmp_path / "b")
    assert [each.name for each in recent_workspaces(workspace.folders)] == ["a", "c", "Default workspace"]
    (workspace.folders.config / "workspaces.json").write_text('{"a"')
    assert [each.name for each in recent_workspaces(workspace.folders)] == ["Default workspace"]


@pytest.mark.parametrize(
    ("act", "folder", "problem"),
    [
        (create_workspace, "made", "is a workspace already"),
        (create_workspace, "papers", "holds other files"),
        (create_workspace, "papers/cv.txt/below", "cv.txt"),
        (load_workspace, "papers", "holds no Hookscope log"),
        (load_workspace, "made", "workspace.toml: port"),
    ],
)
def test_a_folder_that_will_not_do_is_left_as_it_was(workspace, tmp_path, act, folder, problem):
    made = create_workspace(workspace.folders, tmp_path / "made").folders
    (made.data / "workspace.toml").write_text("port = 0")
    (tmp_path / "papers").mkdir()
    (tmp_path / "papers" / "cv.txt").touch()
    with pytest.raises(HookscopeError, match=problem):
        act(workspace.folders, tmp_path / folder)
    assert [each.name for each in (tmp_path / "papers").iterdir()] == ["cv.txt"]
