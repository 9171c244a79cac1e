"""What playing a scenario and checking a handler share: a URL, a start button, and results as they come."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Generic, TypeVar

from PySide6.QtWidgets import QStackedWidget, QWidget

from hookscope.errors import HookscopeError
from hookscope.gui.jobs import LatestJob
from hookscope.gui.sources.actions import add_secret
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import button, field
from hookscope.gui.widgets.dialogs import ask_before_sending
from hookscope.gui.widgets.notices import EmptyState, Notice
from hookscope.gui.widgets.table import Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.model.source import Source
from hookscope.usecases.replay.signing_target import NoTestKeyPair
from hookscope.usecases.sources.key_pairs import handler_key, make_test_key_pair
from hookscope.usecases.sources.secrets import NoSecret

T = TypeVar("T")


class Runner(QWidget, Generic[T]):
    """The base of the Send pane's pages, which send requests to a URL and list the results."""

    def __init__(self, window: MainWindow, verb: str, table: Table[T], nothing: EmptyState) -> None:
        super().__init__()
        self.main_window, self.session, self.table = window, window.session, table
        self.source: Source | None = None
        self.url, self.notice, self.results = field(_("Send to"), mono=True), Notice(), QStackedWidget()
        self.start = button(verb, self._ask, "primary")
        self.results.addWidget(nothing)
        self.results.addWidget(table)
        self.url.returnPressed.connect(self._ask)
        self._latest_job, self._run = LatestJob(self.session.jobs, self), 0

    def show_source(self, source: Source, *, source_changed: bool) -> None:
        self.source = source
        if source_changed:
            self._latest_job.cancel()
            self._clear()

    def destination(self, source: Source) -> str:
        return self.url.text().strip()

    def work(self, source: Source, url: str) -> Callable[[Progress], Iterable[T]]:
        """Reads the form, and returns what runs off the window's thread."""
        raise NotImplementedError

    def show_summary(self, results: list[T]) -> None:
        """Shows a summary once every result is in."""
        raise NotImplementedError

    def _clear(self) -> None:
        self._run += 1
        self.notice.hide()
        self.table.show_all([])
        self.results.setCurrentIndex(0)

    def _ask(self) -> None:
        if (source := self.source) and self.start.isEnabled():
            try:
                url = self.destination(source)
                ask_before_sending(self, url, partial(self._begin, source, self.work(source, url)))
            except HookscopeError as error:
                self.notice.fail(error)

    def _begin(self, source: Source, work: Callable[[Progress], Iterable[T]]) -> None:
        self._clear()
        self.start.setEnabled(False)
        run = self._run

        def show(result: T) -> None:
            if run == self._run:
                self.results.setCurrentIndex(1)
                self.table.extend([result])

        def gather(progress: Progress) -> None:
            for result in work(progress):
                self.session.jobs.post(partial(show, result), self)

        self._latest_job.run(
            gather,
            lambda _none: self.show_summary(self.table.records),
            failed=partial(self._fail, source),
            always=lambda: self.start.setEnabled(True),
            label=_("Sending"),
        )

    def _fail(self, source: Source, error: HookscopeError) -> None:
        add = _("Add a secret…"), partial(add_secret, self.main_window, source)
        if isinstance(error, NoTestKeyPair):
            add = _("Make a test key pair"), partial(self._make_key_pair, source)
        self.notice.say(str(error), Tone.BAD, [add] if isinstance(error, NoSecret) else [])

    def _make_key_pair(self, source: Source) -> None:
        workspace = self.session.workspace

        def made(public_key: str) -> None:
            self.session.refresh()
            text = _("The test key pair is among the source's secrets. Give your handler its public key.")
            self.notice.say(
                text, Tone.GOOD, [(_("Copy the public key"), partial(self.session.copy, public_key))]
            )

        self._latest_job.run(
            lambda _progress: handler_key(workspace, source, make_test_key_pair(workspace, source)),
            made,
            failed=self.notice.fail,
        )
