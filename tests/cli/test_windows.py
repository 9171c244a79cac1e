"""What the command line must do on every system, and Windows does not do unasked."""

import os
import signal
import subprocess
import sys

import pytest

from hookscope import i18n
from hookscope.cli.signals import exit_on_signals
from tests.support.platforms import only_on_windows
from tests.support.seeding import put, request_with


def test_output_to_a_pipe_is_utf_8(cli, workspace):
    put(workspace, request_with('{"name": "Ñuñoa ✓"}'.encode()))
    assert "Ñuñoa ✓" in cli.start("show", 1).communicate()[0]


@pytest.mark.parametrize("name", ["*", "%LANGUAGE%", "$LANGUAGE", "100%%"])
def test_an_argument_arrives_as_it_was_given(cli, name):
    assert name in cli.start("source", "remove", name, "--yes").communicate()[1]


@only_on_windows("Only Windows has Ctrl+Break.")
def test_ctrl_break_counts_as_sigterm():
    handlers = {number: signal.getsignal(number) for number in (signal.SIGTERM, signal.SIGBREAK)}
    try:
        exit_on_signals()
        with pytest.raises(SystemExit, match=str(128 + signal.SIGTERM)):
            signal.raise_signal(signal.SIGBREAK)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)


@only_on_windows("Other consoles show colours unasked.")
def test_a_console_is_set_to_show_colours():
    program = """if True:
        import ctypes, msvcrt, sys
        from hookscope.cli.windows_console import prepare_output
        sys.stdout, mode = open("CONOUT$", "w"), ctypes.c_uint32()
        prepare_output()
        ctypes.windll.kernel32.GetConsoleMode(msvcrt.get_osfhandle(sys.stdout.fileno()), ctypes.byref(mode))
        sys.exit(0 if mode.value & 4 else 9)
    """
    pipes = {"capture_output": True, "stdin": subprocess.DEVNULL}
    ended = subprocess.run(
        [sys.executable, "-c", program], creationflags=subprocess.CREATE_NO_WINDOW, **pipes
    )
    assert (ended.returncode, ended.stderr) == (0, b"")


@only_on_windows("Elsewhere the variables name the language.")
def test_messages_follow_the_language_of_windows(monkeypatch):
    monkeypatch.setattr(os, "environ", {})
    monkeypatch.setattr(i18n.ctypes.windll.kernel32, "GetUserDefaultUILanguage", lambda: 0x340A)
    assert i18n.terminal_languages() == ["es_CL"]
