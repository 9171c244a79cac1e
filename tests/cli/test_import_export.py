import json
import signal

import pytest

from hookscope.store import imports
from tests.support import shapes
from tests.support.files import (
    PASTE_OUTCOMES,
    PASTES,
    as_curl,
    as_har,
    har_entry,
    har_of,
    has_outcome,
    pretty,
    signed,
)
from tests.support.logs import logged, verdicts
from tests.support.traffic import SECRET, notta_body

BODY = notta_body()
REWRITTEN = as_curl(pretty(BODY), signed(BODY))


def test_an_import_says_why_a_delivery_failed(cli, add_source, tmp_path):
    add_source()
    (tmp_path / "ticket 42.txt").write_bytes(REWRITTEN)
    output = cli("import", tmp_path / "ticket 42.txt", "--source", "notta").stdout
    assert "1 delivery in import/ticket-42: Bad signature." in output
    assert "(reserialized): This signature fits the same JSON" in output


def test_an_import_is_checked_later_with_a_secret_that_is_not_kept_and_then_removed(cli, workspace):
    assert "--again import/stdin" in cli("import", "-", input=REWRITTEN).stdout
    record = json.loads(cli("import", "--again", "stdin", "--ask-secret", "--json", input=SECRET).stdout)
    assert (record["verdict"], record["causes"][0]["code"]) == ("bad_signature", "reserialized")
    cli("import", "--remove", "stdin", status=1)
    cli("import", "--remove", "stdin", "--yes")
    assert logged(workspace) == []


@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16"])
def test_headers_and_body_in_two_files(cli, workspace, tmp_path, monkeypatch, charset):
    monkeypatch.setenv("THEIR_SECRET", SECRET)
    lines = "\n".join(f"{name}: {value}" for name, value in signed(BODY))
    (tmp_path / "headers").write_text(lines, charset)
    cli("import", "-", "--headers", tmp_path / "headers", "--secret-env", "THEIR_SECRET", input=BODY + b"\n")
    assert verdicts(workspace) == ["verified"]


@pytest.mark.parametrize(
    ("arguments", "status", "complaint"),
    [
        (["import", "missing.har"], 1, "missing.har cannot be read"),
        (["import", "-"], 1, "Request 2, at line 5"),
        (["import", "--again", "other", "--source", "x"], 1, "no import named other"),
        (["import"], 2, "Give one of"),
        (["import", "-", "--ask-secret"], 2, "only one of"),
        (["export", "--format", "pdf"], 2, "pdf"),
        (["export", "is:nonsense", "--format", "csv"], 1, "is: takes a value"),
    ],
)
def test_mistakes(cli, workspace, arguments, status, complaint):
    result = cli(*arguments, input=as_curl(BODY, signed(BODY)) + b"curl -d @x a.example", status=status)
    assert complaint in result.stderr
    assert logged(workspace) == []


def test_a_filter_is_exported_to_a_file_or_a_pipe(cli, tmp_path):
    for name in ("one", "two"):
        cli("import", "-", "--name", name, input=as_har(BODY, [("Authorization", "Bearer private")]))
    piped = cli("export", "-source:import/one", "--format", "jsonl")
    [record] = map(json.loads, piped.stdout.splitlines())
    assert (record["id"], record["headers"]) == (2, [["Authorization", "Bearer REDACTED"]])
    assert piped.stderr == "1 credential is masked.\n"
    cli("export", "--format", "har", "--no-mask", "-o", tmp_path / "all.har")
    assert (tmp_path / "all.har").read_text().count("Bearer private") == 2


def test_every_paste_gives_its_outcome(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("THEIRS", shapes.SECRET)
    outcomes = {PASTES / name: outcome for name, outcome in PASTE_OUTCOMES.items()}
    for shape, text in shapes.SHAPES.items():
        (tmp_path / shape).write_bytes(text.encode())
        outcomes[tmp_path / shape] = "verified"
    for path, outcome in outcomes.items():
        record = json.loads(cli("import", path, "--secret-env", "THEIRS", "--json").stdout)
        if path.parent == tmp_path:
            assert record["verdict"] == outcome, path
            continue
        shown = json.loads(cli("show", record["id"], "--json").stdout)
        assert has_outcome(outcome, shown["verdict"], shown["causes"], shown["remarks"][0]), path
        assert shown["restored"] == record["restored"]
        if "curly-quotes" in path.name:
            assert [each["code"] for each in shown["restored"]] == ["curly_quotes"]


def test_the_arrival_time_can_be_given(cli, workspace):
    for time in ("2026-08-25T16:11:35Z", "1787674295", "2026-08-25T16:11:35-04:00"):
        cli("import", "-", "--at", time, input=as_curl(BODY, signed(BODY)))
        cli("import", "--again", logged(workspace)[-1].source, "--ask-secret", input=SECRET)
    assert verdicts(workspace) == ["verified", "verified", "stale"]
    assert "is not a time" in cli("import", "-", "--at", "noon", input=REWRITTEN, status=1).stderr


def test_no_time_is_made_up_for_an_import_that_has_none(cli):
    cli("import", "-", input=REWRITTEN)
    assert cli("show", 1).stdout.startswith("#1  arrival time unknown  import/stdin\n")


def test_sigterm_leaves_no_unfinished_import(cli, workspace, monkeypatch):
    monkeypatch.setattr(imports, "rename", lambda *_arguments: signal.raise_signal(signal.SIGTERM))
    cli("import", "-", input=har_of(har_entry(BODY, [])), status=128 + signal.SIGTERM)
    assert logged(workspace) == []
