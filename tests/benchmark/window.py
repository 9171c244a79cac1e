"""The window on a log of a million deliveries. It runs in a process of its own, driven by window_probe.py."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from statistics import median

import psutil

from tests.benchmark import load, logs
from tests.benchmark.figures import Figure
from tests.support.processes import is_alive
from tests.support.traffic import Client, eventually, notta_body

_BARE_WINDOW = """
from PySide6.QtWidgets import QApplication, QMainWindow
application = QApplication([])
class Window(QMainWindow):
    def paintEvent(self, event):
        print(0, flush=True)
window = Window()
window.resize(1320, 840)
window.show()
application.exec()
"""


class Probe:
    def __init__(self, process):
        self.process = process

    def read(self):
        return json.loads(self.process.stdout.readline())

    def ask(self):
        print(file=self.process.stdin, flush=True)
        return self.read()

    def megabytes(self):
        """Of the window and its children. Pages that they share count once."""
        window = psutil.Process(self.process.pid)
        return sum(each.memory_full_info().pss for each in (window, *window.children(recursive=True))) / 1e6


@contextmanager
def _python(*arguments):
    offscreen = {"QT_QPA_PLATFORM": "offscreen", "QT_LOGGING_RULES": "default.warning=false"}
    environment = {**os.environ, **({} if os.getenv("DISPLAY") else offscreen)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, *map(str, arguments)], env=environment, **pipes) as process:
        try:
            yield Probe(process)
        finally:
            children = [each.pid for each in psutil.Process(process.pid).children(recursive=True)]
            process.stdin.close()  # A probe that waits for a line would not get to the signal.
            process.terminate()
            eventually(lambda: not any(map(is_alive, children)), 60)  # They would slow what is timed next.


def probing(data, task):
    return _python("-m", "tests.benchmark.window_probe", data, task)


def _seconds_to_start(start):
    started = time.perf_counter()
    with start() as window:
        window.read()
        return time.perf_counter() - started


def _rest_of_start(data):
    started = time.time()
    with probing(data, "finish_start") as window:
        ready, listening, stall = window.read()
    return (ready - started) * 1000, (listening - started) * 1000, stall


def measure(folder):
    data = logs.million_log(folder / "million")
    starts = [
        (
            _seconds_to_start(lambda: _python("-c", _BARE_WINDOW)),
            _seconds_to_start(lambda: probing(data, "start")),
        )
        for _run in range(15)
    ]
    yield Figure(
        "start, until the rows of a million are drawn", median(ours for _bare, ours in starts) * 1000, "ms"
    )
    yield Figure(
        "the same beside a bare PySide6 window",
        median(ours / bare for bare, ours in starts),
        "×",
        at_most=3.5,
    )
    ready, listening, stall = map(median, zip(*(_rest_of_start(data) for _run in range(5)), strict=True))
    yield Figure("start, until every pane and menu is in place", ready, "ms")
    yield Figure("start, until the port is open", listening, "ms")
    yield Figure("longest stall between the rows and those", stall, "ms", at_most=100)
    with probing(data, "browse") as window:
        yield from (Figure(*figure) for figure in iter(window.read, None))
    flood = load.prepare(folder)
    with probing(data, "watch") as window:
        port = window.read()
        yield Figure("memory of window and receiver, with a million", window.megabytes(), "MB", at_most=250)
        for which in ("one flood", "a second", "a third"):
            flood(port)
            yield Figure(f"the same after {which}", window.megabytes(), "MB", at_most=250)
            flood = load.prepare(folder)
        assert Client(port).deliver(notta_body(filler="a" * (24 << 20))) == 204
        assert Client(port).deliver(notta_body()) == 204
        yield Figure("the same after a body of 24 MiB", window.megabytes(), "MB", at_most=250)
        yield Figure("longest stall in those floods", window.ask(), "ms", at_most=50)
