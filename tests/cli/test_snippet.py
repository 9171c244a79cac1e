import shlex

from tests.support.handlers import vendor_handler
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body


def test_it_prints_only_the_handler_and_warns_apart_of_what_it_cannot_do(cli):
    whole = cli("snippet", "Notta", "--for", "php")
    assert (whole.stdout[:6], whole.stderr) == ("<?php\n", "")
    assert "does not answer" in cli("snippet", "notion", "--for", "java").stderr
    assert "signs in another way" in cli("snippet", "twilio", "--for", "php", status=1).stderr
    assert (
        "no lines for clock" in cli("snippet", "github", "--for", "php", "--lines", "clock", status=1).stderr
    )


def test_a_diagnosis_gives_the_command_that_prints_the_fix(cli, workspace, add_source, handler):
    add_source()
    handler.answer = vendor_handler("notta", "reserializes")
    said = cli("diagnose", put(workspace, signed_request(notta_body() + b"\n")), "--to", handler.url).stdout
    command = said.partition("The lines that fix it: hookscope ")[2].partition(" (")[0]
    number, line = next(
        each.split(None, 1)
        for each in cli(*shlex.split(command)).stdout.splitlines()
        if "express.raw" in each
    )
    assert cli("snippet", "notta", "--for", "express").stdout.splitlines()[int(number) - 1] == line


def test_fixtures_are_formats_of_export_that_need_a_folder(cli, workspace, add_source, tmp_path):
    add_source()
    for kind in ("dte.emitted", "dte.accepted"):
        put(workspace, signed_request(notta_body(kind, kind)))
    assert "Give -o FOLDER" in cli("export", "--format", "pytest", status=2).stderr
    cli("export", "type:dte.accepted", "--format", "node-test", "-o", tmp_path / "out")
    assert [each.name for each in tmp_path.glob("out/bodies/*")] == ["0001-dte.accepted.json"]
