"""Runs scripts in PowerShell 7, and on Windows in Windows PowerShell 5.1 as well."""

import os
import shutil
import subprocess
import sys
from functools import cache

import pytest

from tests.support.runtimes import lacking

_SHELLS = ["pwsh", "powershell"] if sys.platform == "win32" else ["pwsh"]
_OFFLINE = {"POWERSHELL_TELEMETRY_OPTOUT": "1", "POWERSHELL_UPDATECHECK": "Off", "no_proxy": "127.0.0.1"}

each_powershell = pytest.mark.parametrize("shell", _SHELLS)


def _run(shell, *arguments):
    command = [shutil.which(shell), "-NoProfile", "-NonInteractive", "-ExecutionPolicy", "Bypass", *arguments]
    return subprocess.run(command, capture_output=True, env=os.environ | _OFFLINE)


@cache
def _works(shell):
    """Wine has a powershell.exe that does nothing."""
    return shutil.which(shell) and (shell == "pwsh" or _run(shell, "-Command", "exit 7").returncode == 7)


def run_script(shell, script, folder):
    """Runs a script, which must report no error. Without PowerShell the test skips, or fails in CI."""
    if not _works(shell):
        lacking(f"This needs PowerShell's `{shell}`.")
    (folder / "script.ps1").write_bytes(script)
    result = _run(shell, "-File", folder / "script.ps1")
    assert (result.returncode, result.stderr) == (0, b"")
