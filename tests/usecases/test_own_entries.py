"""A copied data folder never harms the original's secrets, and a secret that is gone is called gone."""

import re
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.model.clock import now_ms
from hookscope.model.source import Purpose, Secret, Storage
from hookscope.store import keyring_entries
from hookscope.store import sources as source_store
from hookscope.usecases import workspace as workspace_module
from hookscope.usecases.sources.manage import change_source, remove_source, source_named
from hookscope.usecases.sources.secrets import api_key_of, keys_of, reveal_secret, set_api_key
from hookscope.usecases.subscriptions.api_access import save_api_settings
from hookscope.usecases.workspace import Workspace
from tests.support.platforms import not_under_wine
from tests.support.seeding import put, request_with, signed_request
from tests.support.traffic import SECRET, eventually, notta_body


@pytest.fixture
def copy(workspace, add_source, tmp_path):
    """A copy, not yet opened, of a folder whose source holds a secret and an API key."""
    set_api_key(workspace, add_source(), "key")
    workspace.log.disconnect()
    folder = shutil.copytree(workspace.folders.data, tmp_path / "copy")
    return Workspace(replace(workspace.folders, data=folder))


def reveal(cli, folder, **options):
    return cli("secret", "reveal", "notta", 1, "--data-dir", folder, **options).output.strip()


@pytest.mark.parametrize("in_copy", [True, False])
def test_either_folder_may_remove_its_source(workspace, copy, keyring, cli, in_copy):
    source_named(copy, "notta")
    assert keyring.values() == ["key", "key", SECRET, SECRET]
    removing, other = (copy, workspace) if in_copy else (workspace, copy)
    remove_source(removing, "notta")
    assert keyring.values() == ["key", SECRET]
    assert reveal(cli, other.folders.data) == SECRET


def test_a_destinations_secret_is_copied_too(workspace, add_source, keyring, cli, tmp_path):
    add_source(secret=None)
    entry = workspace.vault.keep("theirs", Storage.KEYRING)
    source_store.add_secret(
        workspace.log, Secret(0, "notta", "", Storage.KEYRING, entry, 0, Purpose.DESTINATION)
    )
    workspace.log.disconnect()
    cli("log", "--data-dir", shutil.copytree(workspace.folders.data, tmp_path / "copy"))
    assert keyring.values() == ["theirs", "theirs"]


def test_a_moved_folder_keeps_its_entries(workspace, copy, keyring, cli, tmp_path):
    moved = workspace.folders.data.rename(tmp_path / "moved")
    copy.folders.data.rename(workspace.folders.data)
    assert reveal(cli, moved) == SECRET
    assert keyring.values() == ["key", SECRET]
    cli("source", "remove", "notta", "--yes")  # The copy, though it now has the original's path.
    assert keyring.values() == ["key", SECRET]
    cli("source", "remove", "notta", "--yes", "--data-dir", moved)
    assert keyring.values() == []


@pytest.mark.parametrize("trouble", ["lock", "refuse"])
def test_a_copy_catches_up_once_the_keyring_is_unlocked(copy, keyring, monkeypatch, trouble):
    monkeypatch.setattr(workspace_module, "_KEYRING_TIMEOUT", 0.1)
    getattr(keyring, trouble)()
    source = source_named(copy, "notta")
    keyring.unlock()
    assert [key.value for key in keys_of(copy, source)] == [SECRET]
    eventually(lambda: all(map(copy.vault.owns, keyring_entries.in_use(copy.log))))
    eventually(lambda: keyring.values() == ["key", "key", SECRET, SECRET])


def test_a_copy_that_has_no_entries_yet_removes_none(copy, keyring):
    keyring.refuse()
    remove_source(copy, "notta")
    assert keyring.values() == ["key", SECRET]


@not_under_wine("Wine does not keep the time at which a file was created.")
@pytest.mark.parametrize("first", ["copy", "data"])
def test_a_released_log_is_told_from_its_copy(workspace, keyring, cli, tmp_path, first):
    (folder := workspace.folders.data).mkdir()
    (folder / "log.migration-lock").touch()
    time.sleep(0.02)
    with closing(sqlite3.connect(folder / "log.sqlite3")) as old, old:
        old.executescript((Path(__file__).parents[1] / "store/version-4.sql").read_text("utf-8"))
        old.execute("UPDATE secrets SET storage = 'keyring', entry = 'old', created_at = ?", [now_ms()])
    (keyring.folder / "old.entry").write_text(SECRET)
    time.sleep(0.02)
    shutil.copytree(folder, tmp_path / "copy")
    assert reveal(cli, tmp_path / first) == SECRET
    cli("source", "remove", "notta", "--yes", "--data-dir", tmp_path / "copy")
    assert (reveal(cli, folder), keyring.values()) == (SECRET, [SECRET])
    cli("source", "remove", "notta", "--yes")
    assert keyring.values() == []


def test_an_entry_that_the_original_removed_first_is_reported_as_gone(workspace, copy, cli):
    remove_source(workspace, "notta")
    there, number = ("--data-dir", copy.folders.data), put(copy, signed_request(notta_body()))
    for said in (
        reveal(cli, copy.folders.data, status=1),
        cli("secret", "list", "notta", *there).stderr,
        cli("show", number, *there).stdout,
        cli("subs", "list", "notta", *there, status=1).stderr,
    ):
        assert "is gone from the keyring" in said
        assert not re.search(r"\b(un)?lock", said, re.IGNORECASE)
    cli("secret", "add", "notta", *there, input=SECRET)
    put(copy, signed_request(notta_body(), secret="another", at=int(time.time()) + 2))
    assert [each["verdict"] for each in cli.json("log", *there)] == ["verified", "bad_signature"]


def test_the_window_says_that_a_secret_is_gone(workspace, add_source, keyring, open_ui):
    add_source()
    put(workspace, request_with(b"x"))
    next(keyring.folder.glob("*.entry")).unlink()
    open_ui().sees("is gone from the keyring")


def test_an_api_key_waits_while_its_source_has_another_vendor(workspace, add_source, keyring):
    source = add_source(secret=None, api_url="https://notta.test")
    set_api_key(workspace, source, "key")
    source = change_source(workspace, replace(source, vendor="apifact"))
    assert (source.api_url, api_key_of(workspace, source)) == (None, None)
    source = change_source(workspace, replace(source, vendor="notta", api_url="https://other.test"))
    assert api_key_of(workspace, source) is None
    source = change_source(workspace, replace(source, vendor="cufy"))
    source = change_source(workspace, replace(source, vendor="notta"))
    key = reveal_secret(workspace, api_key_of(workspace, source))
    assert (source.api_url, key) == ("https://notta.test", "key")
    remove_source(workspace, "notta")
    assert keyring.values() == []


def test_settings_that_are_refused_keep_the_old_api_key(workspace, add_source):
    source = add_source(secret=None, api_url="http://127.0.0.1:1", sandbox=True)
    set_api_key(workspace, source, "old")
    with pytest.raises(HookscopeError, match="on this machine"):
        save_api_settings(workspace, source, "https://notta.test", "new")
    assert reveal_secret(workspace, api_key_of(workspace, source)) == "old"
