"""The manual's commands, links and examples are real."""

import base64
import hmac
import re
import subprocess
import time
from pathlib import Path

import click
import pytest

from hookscope.cli.main import hookscope
from hookscope.model.verdict import Flag, Verdict
from hookscope.store.filters import FILTER_KEYS, FILTER_STATES
from hookscope.vendors.expected_events import Promises
from hookscope.vendors.profile import EnvelopeFields, Transport
from hookscope.vendors.signing.scheme import Scheme
from tests.support.logs import flags, logged, verdicts
from tests.support.platforms import not_on_windows
from tests.support.powershell import each_powershell, run_script

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def page(name):
    return (ROOT / name).read_text("utf-8")


def examples(name, kind):
    return re.findall(rf"```{kind}\n(.*?)```", page(name), re.DOTALL)


def commands(command=hookscope, words="hookscope"):
    context = click.Context(command)
    if not isinstance(command, click.Group) or command.invoke_without_command:
        yield words
    for name in command.list_commands(context) if isinstance(command, click.Group) else []:
        yield from commands(command.get_command(context, name), f"{words} {name}")


def test_every_command_is_documented_and_no_other():
    documented = re.findall(r"`(hookscope(?: [a-z][a-z-]*)*)", page("docs/command-line.md"))
    assert set(documented) == set(commands())


def test_every_option_on_the_command_lines_page_exists():
    rows = re.findall(r"`(hookscope(?: [a-z][a-z-]*)+)([^`]*)`", page("docs/command-line.md"))
    for words, usage in rows:
        command = hookscope
        for name in words.split()[1:]:
            command = command.get_command(click.Context(command), name)
        options = {option for parameter in command.params for option in parameter.opts}
        assert set(re.findall(r"--[a-z-]+", usage)) <= options, words


@pytest.mark.parametrize(
    ("name", "terms"),
    [
        ("docs/verdicts.md", [*Verdict, *(flag.codes[0] for flag in Flag)]),
        (
            "docs/filters.md",
            [*(f"{key}:" for key in FILTER_KEYS), *(f"is:{state}" for state in FILTER_STATES)],
        ),
        (
            "docs/profiles.md",
            [
                key
                for table in (Scheme, EnvelopeFields, Transport, Promises)
                for key in table.__struct_fields__
            ],
        ),
    ],
)
def test_the_references_are_whole(name, terms):
    assert [term for term in terms if f"`{term}" not in page(name)] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.relative_to(ROOT).as_posix())
def test_links_lead_somewhere_and_the_readme_lists_the_page(path):
    index, folder = (
        ("README.md", "docs/") if path.parent.name == "docs" else (path.with_name("README.md"), "")
    )
    assert path.name == "README.md" or f"({folder}{path.name})" in page(index)
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        target = path.parent / (file or path.name)
        assert target.exists(), file
        assert target.resolve() in PAGES or target.parent.name == "images", f"Help cannot open {file}."
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8").lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings]


@not_on_windows("Windows has no POSIX shell.")
def test_the_readmes_delivery_by_openssl_and_curl(workspace, add_source, receiver, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    add_source(secret="my-secret")
    [script] = examples("README.md", "sh")
    for _twice in range(2):
        subprocess.run(
            ["sh", "-ec", script.replace(":8787", f":{receiver.port}")], check=True, capture_output=True
        )
    assert (verdicts(workspace), flags(workspace)) == (["verified"] * 2, ["", "duplicate"])


@each_powershell
def test_the_first_delivery_from_powershell(workspace, add_source, receiver, shell, tmp_path):
    add_source(secret="my-secret")
    [script] = examples("docs/installing.md", "powershell")
    run_script(shell, script.replace(":8787", f":{receiver.port}").encode() * 2, tmp_path)
    assert (verdicts(workspace), flags(workspace)) == (["verified"] * 2, ["", "duplicate"])


def test_the_worked_profile(workspace, add_source, start_receiver):
    workspace.folders.vendors.mkdir(parents=True)
    (workspace.folders.vendors / "acme.toml").write_text(examples("docs/profiles.md", "toml")[0])
    add_source("acme", secret="s")
    body, now = b'{"id":"1","bill":{"number":"B-7"}}', int(time.time())
    digest = base64.b64encode(hmac.digest(b"s", b"%d|%s" % (now, body), "sha512")).decode()
    start_receiver().post("/acme", body, [("Acme-Signature", f"t={now},s={digest}"), ("Acme-Event", "paid")])
    assert logged(workspace, "verdict:verified type:paid doc:B-7")


def test_the_worked_scenario(cli, workspace, add_source, receiver):
    workspace.folders.scenarios.mkdir(parents=True)
    (workspace.folders.scenarios / "mine.toml").write_text(examples("docs/scenarios.md", "toml")[0])
    add_source("cufy")
    cli("send", "cufy", "twice", "--to", f"{receiver.url}/cufy")
    assert flags(workspace) == ["", "", "duplicate"]
