import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.processes import Process
from tests.support.traffic import eventually

ROOT = Path(__file__).parents[1]


def test_the_demo_runs_from_the_built_wheel_away_from_the_checkout(tmp_path):
    site, scratch = tmp_path / "site", tmp_path / "scratch"
    scratch.mkdir()
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    install = [
        "install",
        "--quiet",
        "--no-deps",
        "--no-index",
        "--no-compile",
        "--target",
        site,
        *tmp_path.glob("*.whl"),
    ]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    program = shutil.which("hookscope", path=site / "bin")
    away = {
        "cwd": scratch,
        "env": {**os.environ, "PYTHONPATH": str(site), "TMPDIR": str(scratch), "LANGUAGE": "es"},
    }

    def output(*command):
        return subprocess.run(command, capture_output=True, text=True, check=True, **away).stdout

    assert output(sys.executable, "-c", "from hookscope.bundled import *; print(RESOURCES)").startswith(
        str(site)
    )
    with Process([program, "demo", "--port", "0"], **away) as demo:
        try:
            [address] = eventually(lambda: list(scratch.glob("*/receiver.json")), 60)
            wait = [
                program,
                "--data-dir",
                address.parent,
                "wait",
                "is:duplicate",
                "--json",
            ]
            assert json.loads(output(*wait))["verdict"] == "verified"
        finally:
            demo.terminate()
    assert (demo.returncode, list(scratch.glob("hookscope-demo-*"))) == (0, [])
