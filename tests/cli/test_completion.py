import os
import shutil
import subprocess
import sys

import pytest
from click.testing import CliRunner

from hookscope.cli.main import hookscope
from tests.support.traffic import notta_body


def offers(line, shell="zsh"):
    words = line.split(" ")
    asked = {
        "_HOOKSCOPE_COMPLETE": f"{shell}_complete",
        "COMP_WORDS": f"hookscope {line}",
        "COMP_CWORD": words[-1] if shell == "fish" else str(len(words)),
    }
    lines = (
        CliRunner()
        .invoke(hookscope, prog_name="hookscope", env=asked, catch_exceptions=False)
        .stdout.split("\n")
    )
    return (
        list(filter(None, lines[1::3]))
        if shell == "zsh"
        else [each.partition(",")[2] for each in lines if each]
    )


def test_names_are_offered_where_they_fit(cli, add_source, receiver, handler):
    add_source(name="shop")
    receiver.deliver(notta_body(), target="/shop")
    receiver.deliver(notta_body("evt_2", "dte.$(id)"), target="/shop")
    cli("filters", "save", "mine", "is:test")
    cli("runs", "add", "first", "since:1h")
    cli("forward", "add", "shop", handler.url, "--name", "app")
    for line, expected in {
        "check s": ["shop"],
        "subs list ": ["shop"],
        "source remove ": ["shop"],
        "source add ": [],
        "source add new --vendor nott": ["notta"],
        "replay 1 --source ": ["shop"],
        "forward pause shop ": ["app"],
        "send shop rej": ["rejected"],
        "send nobody ": [],
        "log --saved ": ["mine"],
        "runs remove ": ["first"],
        "log is:test source:s": ["source:shop"],
        "log sour": ["source:shop", "source:inbox"],
        "wait type:": ["type:dte.emitted"],
        "listen --tunnel n": ["ngrok"],
    }.items():
        assert offers(line) == expected, line
    assert offers("log source : s", "bash") == ["shop"]
    assert offers("log type :", "bash") == ["dte.emitted"]


def test_the_data_folder_on_the_line_counts_and_none_is_created(cli, workspace, tmp_path):
    cli("source", "add", "elsewhere", "--vendor", "notta", "--data-dir", tmp_path / "other")
    assert offers(f"--data-dir {(tmp_path / 'other').as_posix()} check ") == ["elsewhere"]
    assert offers("check ") == []
    assert not workspace.folders.data.exists()


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("bash"), reason="It needs bash 4.4.")
def test_the_script_works_in_bash(cli, add_source, tmp_path):
    add_source(name="shop")
    program = tmp_path / "hookscope"
    program.write_text(f'#!/bin/sh\nexec "{sys.executable}" -m hookscope "$@"\n')
    program.chmod(0o755)
    press_tab = (
        'COMP_WORDS=(hookscope check s) COMP_CWORD=2; _hookscope_completion hookscope; echo "$COMPREPLY"'
    )
    script = f"{cli('completion', 'bash').stdout}\n{press_tab}"
    path = {**os.environ, "PATH": f"{tmp_path}:{os.environ['PATH']}"}
    assert subprocess.check_output(["bash", "-c", script], env=path, text=True) == "shop\n"
