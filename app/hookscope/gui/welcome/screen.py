"""The screen that takes the list's place while the log is empty."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QWidget

from hookscope.gui.icons import application_icon
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import IconWidget, button, label, paragraph
from hookscope.gui.widgets.layout import STRETCH, column, panel, row
from hookscope.gui.window import MainWindow
from hookscope.i18n import _


def install(window: MainWindow) -> None:
    session, pages = window.session, window.deliveries.pages
    if session.workspace.temporary or session.overview.sources or session.overview.totals:
        return
    welcome = Welcome(session)
    pages.setCurrentIndex(pages.addWidget(welcome))

    def leave_once_used() -> None:
        if pages.currentWidget() is welcome and (session.overview.sources or session.overview.totals):
            pages.setCurrentIndex(0)

    session.changed.connect(leave_once_used)


class Welcome(QWidget):
    sample_requested = Signal()
    sandbox_requested = Signal()
    source_requested = Signal()
    import_requested = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        logo = QLabel()
        logo.setPixmap(application_icon().pixmap(56))
        title = label(_("See every webhook for what it is"), "hero")
        promise = _("Hookscope checks each signature, keeps every byte, and marks repeats and late events.")
        self._address = paragraph(tone=Tone.MUTED)
        self.sample = button(_("Send a sample"), self.sample_requested.emit, "primary")
        cards = row(
            _card(
                "play",
                _("Try it now"),
                _("Get a signed sample of an invoice's events. It needs no account."),
                self.sample,
            ),
            _card(
                "test",
                _("Practise"),
                _("Subscribe, test and rotate against stand-ins for the vendors, on this machine."),
                button(_("Start the sandbox"), self.sandbox_requested.emit),
            ),
            _card(
                "source",
                _("Receive your own"),
                _("Choose the vendor, and paste its API key or the secret that it gave you."),
                button(_("Add a source…"), self.source_requested.emit),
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
            button(_("Import their request…"), self.import_requested.emit, "link"),
            STRETCH,
        )
        middle = panel(column(*words, cards, self._address, support, spacing=10))
        middle.setMaximumWidth(940)
        self.setLayout(column(STRETCH, row(STRETCH, (middle, 20), STRETCH), STRETCH, margins=(24, 8, 24, 40)))
        self._session.receiver_changed.connect(self.show_address)
        self.show_address()

    def show_address(self) -> None:
        url = self._session.url
        self.sample.setEnabled(url is not None)
        self._address.setText(
            _("Anything sent to {url} appears here at once.").format(url=url) if url else ""
        )


def _card(icon: str, title: str, text: str, start: QPushButton) -> tuple[QFrame, int]:
    heading = row(IconWidget(icon, Tone.ACCENT, 20), (label(title, "title"), 1))
    return panel(
        column(heading, (paragraph(text, tone=Tone.MUTED), 1), start, margins=18, spacing=10), "card"
    ), 1
