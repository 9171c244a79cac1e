import shutil

import pytest

from hookscope.errors import Cancelled
from hookscope.store import backup
from hookscope.usecases.backup import back_up
from tests.support.platforms import WINDOWS
from tests.support.privacy import is_private
from tests.support.traffic import SECRET, notta_body


def test_a_backup_beside_a_receiver_restores_with_its_secrets(
    workspace, add_source, receiver, cli, tmp_path, monkeypatch
):
    add_source()
    receiver.deliver(notta_body())
    monkeypatch.setattr(backup, "_PAGES_PER_STEP", 20)
    statuses, target = [], tmp_path / "new" / "log.sqlite3"
    target.parent.mkdir()
    said = back_up(workspace, target, lambda *_: statuses.append(receiver.post("/meanwhile")))
    assert said.startswith("Backed up 1 delivery")
    assert set(statuses) == {204}
    assert [each.name for each in target.parent.iterdir()] == ["log.sqlite3"]
    assert WINDOWS or is_private(target)  # There a file takes the access of its folder.
    assert [each["verdict"] for each in cli.json("log", "--data-dir", target.parent)] == ["verified"]
    assert cli("secret", "reveal", "notta", 1, "--data-dir", target.parent).stdout == f"{SECRET}\n"


def test_a_backup_restored_in_place_keeps_its_keyring_entries(workspace, add_source, cli, keyring, tmp_path):
    add_source()
    cli("backup", tmp_path / "backup")
    workspace.log.disconnect()
    shutil.move(tmp_path / "backup", workspace.log.path)
    cli("source", "remove", "notta", "--yes")
    assert keyring.values() == []


def test_a_cancelled_backup_leaves_the_earlier_one(workspace, tmp_path):
    def cancel(*_progress):
        raise Cancelled

    (earlier := tmp_path / "backup").write_text("earlier")
    with pytest.raises(Cancelled):
        back_up(workspace, earlier, cancel)
    assert (earlier.read_text(), list(tmp_path.glob(".hookscope-*"))) == ("earlier", [])


@pytest.mark.parametrize(
    ("name", "problem"),
    [
        ("data/log.sqlite3", "a log uses"),
        ("data/log.sqlite3-wal", "a log uses"),
        ("data", "not a file"),
        ("nowhere/backup", "cannot be written"),
    ],
)
def test_a_bad_target_is_refused(cli, tmp_path, name, problem):
    assert problem in cli("backup", tmp_path / name, status=1).stderr


def test_the_window_backs_up(ui, tmp_path):
    ui.trigger("Back up the log…")
    ui.choose_file(tmp_path / "saved.sqlite3")
    ui.until((tmp_path / "saved.sqlite3").exists)
