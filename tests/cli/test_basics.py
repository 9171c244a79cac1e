import base64
import subprocess
import sys
import threading
from datetime import datetime

import pytest

from tests.support.commands import HOOKSCOPE
from tests.support.traffic import SECRET, notta_body, signature_headers, wire


def test_from_an_empty_folder_to_a_verified_delivery(cli):
    process, client = cli.listen()
    cli("source", "add", "notta", "--vendor", "notta")
    cli("secret", "add", "notta", input=f"{SECRET}\r\n")
    assert [client.deliver(notta_body(), headers=[("X-A", "1"), ("x-a", "2")]) for _twice in range(2)] == [
        204,
        204,
    ]
    first, second = cli.json("log")
    assert datetime.fromisoformat(first["received_at"]).utcoffset() is not None
    assert (
        second.items()
        >= {
            "id": 2,
            "source": "notta",
            "vendor": "notta",
            "method": "POST",
            "target": "/notta",
            "status": 204,
            "verdict": "verified",
            "flags": ["duplicate"],
            "event_id": "evt_1",
            "event_type": "dte.emitted",
            "document_id": "doc-1",
        }.items()
    )
    [shown] = cli.json("show", 1)
    assert base64.b64decode(shown["body_base64"]) == notta_body()
    assert shown["headers"][2:4] == [["X-A", "1"], ["x-a", "2"]]
    assert "The same event as #1" in cli("show", 2).stdout
    assert [each["id"] for each in cli.json("log", "-is:duplicate")] == [1]
    process.terminate()
    assert (process.wait(20), process.stderr.read()) == (0, "")


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["show", "9"], 1, "no delivery #9"),
        (["show", "nine"], 2, "Usage"),
        (["log", "is:odd"], 1, "is: takes"),
        (["source", "add", "a/b", "--vendor", "notta"], 1, "part of a URL"),
        (["source", "add", "Inbox", "--vendor", "notta"], 1, "taken"),
        (["source", "add", "x", "--vendor", "nope"], 1, "`hookscope vendors` lists them"),
        (["source", "add", "x"], 2, "--vendor"),
        (["secret", "add", "x", "--env", "V"], 1, "no source named x"),
        (["listen", "--rule", "x:colour=red"], 2, "SOURCE:status"),
        (["nonsense"], 2, "No such command"),
    ],
)
def test_mistakes(cli, arguments, status, message):
    assert message in cli(*arguments, status=status).stderr


def test_without_a_keyring_nothing_is_stored(cli, add_source, keyring):
    add_source(secret=None)
    keyring.remove()
    assert "no keyring" in cli("secret", "add", "notta", input=SECRET, status=1).stderr
    assert cli.json("secret", "list", "notta") == []


def test_the_data_folder_may_be_named_before_or_after_the_command(cli, tmp_path):
    cli("--data-dir", tmp_path / "other", "source", "add", "x", "--vendor", "cufy")
    assert len(cli.json("source", "list", "--data-dir", tmp_path / "other")) == 1
    assert cli.json("source", "list") == []


def test_escape_codes_never_reach_the_terminal(cli, add_source, receiver):
    add_source()
    evil = "\x1b]0;x\x07\x9b\u202e"
    receiver.deliver(notta_body(evil, evil, evil) + b"\n", headers=[("X-A", "\xc2\x9b")])
    receiver.post("/x", evil.encode())
    for arguments in (["log"], ["log", "--json"], ["show", 1], ["show", 2], ["timeline"], ["wait", "id:1"]):
        assert not set(cli(*arguments).output) & set("\x1b\x07\x9b\u202e")


def test_a_port_in_use_and_a_second_instance_are_explained(cli, tmp_path):
    _first, client = cli.listen()
    for arguments, message in (
        (["--port", 0], "Another Hookscope"),
        (["--port", client.port, "--data-dir", tmp_path / "b"], "in use"),
    ):
        second = cli.start("listen", *arguments)
        assert message in second.communicate(timeout=30)[1]
        assert second.returncode == 1


def test_a_rule_holds_for_one_run(cli, add_source):
    add_source()
    process, client = cli.listen("--rule", "notta:status=500,first=1")
    assert [client.deliver(notta_body()) for _twice in range(2)] == [500, 204]
    process.terminate()
    assert "Notta disables an endpoint" in process.communicate()[1]
    assert cli.listen()[1].deliver(notta_body("other")) == 204


def test_a_reply_held_past_the_timeout_does_not_count_as_accepted(cli, add_source):
    add_source()
    _process, client = cli.listen("--rule", "notta:delay=12,first=1")
    with client.connect() as held:
        held.sendall(wire("/notta", notta_body(), signature_headers("notta", notta_body())))
        cli("wait", "source:notta")
        assert client.deliver(notta_body()) == 204
        held.setblocking(False)
        with pytest.raises(BlockingIOError):
            held.recv(1)
    assert cli.json("log")[1]["flags"] == ["retry"]


def test_wait_returns_what_is_there_or_comes_and_fails_on_time(cli, add_source, receiver):
    add_source()
    receiver.deliver(notta_body("a"))
    threading.Timer(0.2, receiver.deliver, [notta_body("b")]).start()
    assert [each["event_id"] for each in cli.json("wait", "verdict:verified", "--count", 2)] == ["a", "b"]
    assert "2 of the 3" in cli("wait", "source:notta", "--count", 3, "--timeout", 0.1, status=1).stderr
    cli("wait", "source:notta", "--new", "--timeout", 0, status=1)


@pytest.mark.parametrize("arguments", [["log"], ["show", "1"], ["timeline"], ["wait", "id:1"], ["--help"]])
def test_commands_load_only_what_they_need(receiver, arguments):
    receiver.post("/x")
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", *HOOKSCOPE[1:], *arguments],
        capture_output=True,
        text=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in imports.stderr.splitlines()}
    assert "hookscope.cli.main" in loaded
    assert not loaded & (
        {"PySide6"} if arguments == ["--help"] else {"PySide6", "httpx", "aiohttp", "keyring"}
    )
