"""Whole processes of the command line, on a log of a million deliveries."""

import subprocess

from tests.benchmark import logs
from tests.benchmark.figures import Figure, median_ms
from tests.support.commands import HOOKSCOPE


def measure(folder):
    data = logs.million_log(folder / "million")

    def timed(*arguments, runs=7):
        command = [*HOOKSCOPE, "--data-dir", data, *arguments]
        return median_ms(
            lambda: subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True),
            runs,
        )

    for arguments in (
        ["log"],
        ["log", "is:duplicate", "--last", "5"],
        ["show", "500000"],
        ["timeline"],
        ["wait", "is:rejected"],
    ):
        yield Figure(f"`hookscope {' '.join(arguments)}`", timed(*arguments), "ms", at_most=250)
    yield Figure("`hookscope log --json`, all the million", timed("log", "--json", runs=1) / 1000, "s")
    yield Figure("`hookscope log nowhere`, a search with no index yet", timed("log", "nowhere", runs=3), "ms")
    logs.drop_from_memory(data)
    yield Figure("the same with none of the log in memory", timed("log", "nowhere", runs=1), "ms")
