"""Running `hookscope`: in this process where that is enough, and as a process of its own where it is not."""

import json
import subprocess
import sys

from click.testing import CliRunner

from hookscope.cli.main import hookscope
from tests.support.processes import Process
from tests.support.traffic import Client

HOOKSCOPE = [sys.executable, "-m", "hookscope"]


class Commands:
    def __init__(self):
        self._processes = []

    def __call__(self, *arguments, input=None, status=0):
        result = CliRunner().invoke(hookscope, list(map(str, arguments)), input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    def json(self, *arguments):
        return [json.loads(line) for line in self(*arguments, "--json").stdout.splitlines()]

    def start(self, *arguments, prefix=(), **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options}
        self._processes.append(Process([*prefix, *HOOKSCOPE, *map(str, arguments)], **options))
        return self._processes[-1]

    def listen(self, *arguments, **options):
        """Returns the process, and a client for its port."""
        process = self.start("listen", "--port", 0, *arguments, **options)
        line = process.stdout.readline()
        assert line.startswith("listening on http://127.0.0.1:"), process.communicate()
        return process, Client(int(line.rpartition(":")[2]))

    def end_all(self):
        for process in self._processes:
            with process:
                process.kill()
