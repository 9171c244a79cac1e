"""The first-run screen, and the demo's traffic."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QWidget

from hookscope.gui.icons import application_icon
from hookscope.gui.import_export.import_dialog import ImportDialog
from hookscope.gui.sources.actions import add_source
from hookscope.gui.subscriptions.sandbox_host import SandboxHost
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import IconWidget, button, label, paragraph
from hookscope.gui.widgets.layout import STRETCH, column, panel, row
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.receiver.messages import Listening
from hookscope.usecases.deliveries.query import Query, find_deliveries, newest_id
from hookscope.usecases.demo import play_demo, send_first_sample


def install(window: MainWindow) -> None:
    session, pages = window.session, window.deliveries.pages
    if session.workspace.temporary:
        _play_demo_once_listening(window)
        return
    if session.overview.sources or session.overview.totals:
        return
    welcome = Welcome(window)
    pages.setCurrentIndex(pages.addWidget(welcome))

    def leave_once_used() -> None:
        if pages.currentWidget() is welcome and (session.overview.sources or session.overview.totals):
            pages.setCurrentIndex(0)

    session.changed.connect(leave_once_used)


class Welcome(QWidget):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window, self._session = window, window.session
        logo = QLabel()
        logo.setPixmap(application_icon().pixmap(56))
        title = label(_("See every webhook for what it is"), "hero")
        promise = _("Hookscope checks each signature, keeps every byte, and marks repeats and late events.")
        self._address = paragraph(tone=Tone.MUTED)
        self._sample = button(_("Send a sample"), self._send_sample, "primary")
        cards = row(
            _card(
                "play",
                _("Try it now"),
                _("Get a signed sample of an invoice's events. It needs no account."),
                self._sample,
            ),
            _card(
                "test",
                _("Practise"),
                _("Subscribe, test and rotate against stand-ins for the vendors, on this machine."),
                button(_("Start the sandbox"), SandboxHost.of(window).open),
            ),
            _card(
                "source",
                _("Receive your own"),
                _("Choose the vendor, and paste its API key or the secret that it gave you."),
                button(_("Add a source…"), partial(add_source, window)),
            ),
            spacing=14,
        )
        words = [logo, title, paragraph(promise, tone=Tone.MUTED)]
        for each in (*words, self._address):
            each.setAlignment(Qt.AlignmentFlag.AlignCenter)
        cards.setContentsMargins(0, 16, 0, 12)
        support = row(
            STRETCH,
            label(_("Looking into a customer's delivery?"), tone=Tone.MUTED),
            button(_("Import their request…"), self._import, "link"),
            STRETCH,
        )
        middle = panel(column(*words, cards, self._address, support, spacing=10))
        middle.setMaximumWidth(940)
        self.setLayout(column(STRETCH, row(STRETCH, (middle, 20), STRETCH), STRETCH, margins=(24, 8, 24, 40)))
        self._session.receiver_changed.connect(self._show_address)
        self._show_address()

    def _show_address(self) -> None:
        url = self._session.url
        self._sample.setEnabled(url is not None)
        self._address.setText(
            _("Anything sent to {url} appears here at once.").format(url=url) if url else ""
        )

    def _import(self) -> None:
        ImportDialog(self._window).open()

    def _send_sample(self) -> None:
        session = self._session

        def send(_progress: Progress) -> int:
            send_first_sample(session.workspace, session.require_url())
            return newest_id(session.workspace)

        self._sample.setEnabled(False)
        session.jobs.run(send, self._window.reveal, always=self._show_address, label=_("Sending"))


def _card(icon: str, title: str, text: str, start: QPushButton) -> tuple[QFrame, int]:
    heading = row(IconWidget(icon, Tone.ACCENT, 20), (label(title, "title"), 1))
    return panel(
        column(heading, (paragraph(text, tone=Tone.MUTED), 1), start, margins=18, spacing=10), "card"
    ), 1


def _play_demo_once_listening(window: MainWindow) -> None:
    session, sandbox, played = window.session, SandboxHost.of(window), False

    def send(progress: Progress) -> int:
        sandbox.ensure_running()
        play_demo(session.workspace, session.require_url())
        return find_deliveries(session.workspace, Query("is:out_of_order"), last=1)[0]

    def play() -> None:
        nonlocal played
        if isinstance(session.receiver, Listening) and not played:
            played = True
            session.jobs.run(send, window.reveal, label=_("Sending"))

    session.receiver_changed.connect(play)
