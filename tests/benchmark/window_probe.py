"""Opens the window as the real command does, does one task in it, and prints its figures as JSON lines."""

import json
import sys
import time


def say(*value):
    print(json.dumps(value[0] if len(value) == 1 else value), flush=True)


class Driver:
    def __init__(self):
        from hookscope.gui.startup import Startup
        from hookscope.gui.window import MainWindow

        (self.window,) = (each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow))
        self.session, self.pane = self.window.session, self.window.deliveries
        self.startup = self.window.findChild(Startup)
        self.loop, self.heartbeat = QEventLoop(), QTimer(interval=2)
        self.longest_stall, self._beat_at = 0, time.perf_counter()
        self.heartbeat.timeout.connect(self._beat)
        self.heartbeat.start()

    def _beat(self):
        now = time.perf_counter()
        self.longest_stall, self._beat_at = max(self.longest_stall, (now - self._beat_at) * 1000), now

    def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert time.monotonic() < deadline, "It never came true."
            self.loop.processEvents(self.loop.ProcessEventsFlag.WaitForMoreEvents)

    def settle(self):
        self.until(lambda: self.startup.finished and self.session.url and self.pane.model.current)
        end = time.monotonic() + 0.3
        self.until(lambda: time.monotonic() > end)
        self.until(lambda: not self.session.jobs.running)
        self.longest_stall = 0

    def timed(self, act, condition=lambda: True):
        """Milliseconds from an action until its result has been drawn."""
        self.settle()
        started = time.perf_counter()
        act()
        self.until(condition)
        self.window.repaint()
        return (time.perf_counter() - started) * 1000

    def start(self):
        self.until(lambda: self.pane.model.ids)
        self.window.repaint()
        say(0)

    def finish_start(self):
        listening = []
        self.session.receiver_changed.connect(lambda: self.session.url and listening.append(time.time()))
        self.until(lambda: self.pane.model.ids)
        self.window.repaint()
        self.longest_stall, self._beat_at = 0, time.perf_counter()
        self.until(lambda: self.startup.finished)
        ready = time.time()
        self.until(lambda: listening)
        say(ready, listening[0], self.longest_stall)

    def watch(self):
        self.settle()
        asked, notifier = [], QSocketNotifier(0, QSocketNotifier.Type.Read)
        notifier.activated.connect(lambda: asked.append(sys.stdin.readline()))
        say(self.session.port)
        self.until(lambda: asked)
        say(self.longest_stall)

    def browse(self):
        for task in (self._move, self._sort, self._filter, self._arrive):
            task()
        say(None)

    def _shown(self):
        return not self.pane.model.shows_old_query

    def _move(self):
        self.settle()
        bar = self.pane.list.verticalScrollBar()
        jumps = [self.timed(lambda row=row: bar.setSliderPosition(row)) for row in (0, 333_333, 777_777)]
        say("jump to any row, the slowest of 3", max(jumps), "ms", 100)
        say("select all", self.timed(self.pane.list.selectAll), "ms", 100)
        self.pane.list.follow(True)

    def _sort(self):
        from hookscope.gui.deliveries.columns import SORTS

        header = self.pane.list.horizontalHeader()
        sorts = [
            (place, order)
            for place in reversed(range(header.count()))
            if self.pane.model.keys[place] in SORTS
            for order in list(Qt.SortOrder)[::-1]
        ]
        times = {
            each: self.timed(lambda each=each: header.setSortIndicator(*each), self._shown) for each in sorts
        }
        slowest = max(times, key=times.get)
        heading = self.pane.model.columns[slowest[0]].heading
        say(f"sort by any column, the slowest ({heading})", times[slowest], "ms", 100)

    def _filter(self):
        self.settle()
        row = self.pane.model.record_at(123_456).delivery
        texts = [
            "source:notta",
            "source:none",
            "verdict:stale",
            "verdict:bad_signature",
            "is:duplicate",
            "is:conflict",
            "is:rejected",
            "is:starred",
            "is:noted",
            "type:dte.*",
            "type:dte.accepted",
            "type:*rejected",
            "-type:dte.*",
            "-verdict:verified",
            "-method:post",
            "id:1..20000",
            "until:1d",
            "status:401",
            "status:5xx",
            "since:2d",
            "since:1s",
            "vendor:cufy",
            "method:PUT",
            f"doc:{row.document_id}",
            f"event:{row.event_id}",
            "source:notta verdict:stale",
            "source:notta is:out_of_order -is:test",
            "source:notta type:dte.* since:10m",
            f"source:notta verdict:verified doc:{row.document_id}",
        ]
        times = {
            text: self.timed(lambda text=text: self.window.show_only(text), self._shown) for text in texts
        }
        slowest = max(times, key=times.get)
        say(f"filter by field, the slowest of {len(texts)} (`{slowest[:40]}`)", times[slowest], "ms", 100)
        self.window.show_only("")

    def search(self):
        from tests.benchmark.search import searches

        model, stalls = self.pane.model, []

        def listed(text, condition=lambda: model.complete):
            took = self.timed(lambda: self.window.show_only(text), lambda: self._shown() and condition())
            self.until(lambda: model.complete)
            stalls.append(self.longest_stall)
            return took

        for name, texts in searches(self.session.workspace.log).items():
            say(f"{name}, in the window, the slowest of {len(texts)}", max(map(listed, texts)), "ms", 100)
        say("text that a quarter hold, the first screen", listed("dte.accepted", lambda: True), "ms", 100)
        say("the same until complete", listed("DTE.ACCEPTED"), "ms")
        self.window.show_only("")
        self.pane.header.add_column("body.data.folio")
        header = self.pane.list.horizontalHeader()
        by_field = self.timed(
            lambda: header.setSortIndicator(header.count() - 1, Qt.SortOrder.DescendingOrder), self._shown
        )
        say("sort all by a body field", by_field / 1000, "s")
        say("longest stall during those", max(*stalls, self.longest_stall), "ms", 50)
        say(None)
        sys.stdin.readline()

    def timeline(self):
        from hookscope.gui.timeline.pane import TimelinePane

        def drawn(row):
            pane = self.window.findChild(TimelinePane)
            drawing = pane.view.canvas.drawing
            return drawing and drawing.document.key == pane.board.keys[row]

        opening = self.timed(lambda: self.window.panes.setCurrentIndex(1), lambda: drawn(0))
        say("open the board of 250,000 documents", opening, "ms", 200)
        pane = self.window.findChild(TimelinePane)
        self.until(lambda: pane.board.complete)
        times = [
            self.timed(lambda row=row: pane.list.selectRow(row), lambda row=row: drawn(row))
            for row in (5, len(pane.board.keys) // 3, len(pane.board.keys) - 1)
        ]
        say("open any one timeline, the slowest of 3", max(times), "ms", 100)
        say(None)

    def _arrive(self):
        from hookscope.gui.detail.body import BodyView
        from tests.support.traffic import Client, notta_body

        client, model = Client(self.session.port), self.pane.model
        self.pane.list.follow(True)
        self.settle()
        times = [
            self.timed(
                lambda n=n: client.deliver(notta_body(f"new-{n}")),
                lambda last=model.ids[-1]: model.ids[-1] > last,
            )
            for n in range(10)
        ]
        say("a delivery, from sent to on screen, the slowest of 10", max(times), "ms", 150)
        client.deliver(
            notta_body("big", lines=[{"n": n, "name": f"item {n}", "price": 11.8} for n in range(125_000)])
        )
        self.until(lambda last=model.ids[-1]: model.ids[-1] > last)

        def body():
            return self.pane.detail.findChild(BodyView)

        shown = self.timed(
            lambda: self.pane.list.select(model.ids[-1]),
            lambda: body() and body().preview and len(body().preview.wire) > 5e6,
        )
        say("select a 5 MB one-line JSON body", shown, "ms", 200)
        say("switch it to highlighted text", self.timed(body().modes.button(1).click), "ms", 200)


if __name__ == "__main__":
    # Not at the top: the receiver's processes import this file too, and would each load Qt.
    from PySide6.QtCore import QEventLoop, QSocketNotifier, Qt, QTimer
    from PySide6.QtWidgets import QApplication

    from hookscope.__main__ import main

    _program, data, task = sys.argv
    sys.argv[1:] = ["--data-dir", data, "gui", "--port", "0"]
    QApplication.exec = lambda: getattr(Driver(), task)()
    main()
