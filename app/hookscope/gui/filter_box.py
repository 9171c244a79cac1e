"""The field that takes the filter language, and completes its terms."""

from PySide6.QtCore import QModelIndex, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QStandardItem, QStandardItemModel
from PySide6.QtWidgets import QCompleter, QLineEdit, QTreeView

from hookscope.gui.icons import load_icon
from hookscope.gui.jobs import LatestJob
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import tooltip
from hookscope.gui.widgets.layout import named, styled
from hookscope.gui.widgets.table import TONE_ROLE, ToneDelegate
from hookscope.gui.widgets.text_runs import utf16_length
from hookscope.i18n import _
from hookscope.text import visible
from hookscope.usecases.deliveries.completion import Completion, complete_filter
from hookscope.usecases.deliveries.query import filter_keys

_TYPING_PAUSE_MS = 200
_ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)


class FilterBox(QLineEdit):
    settled = Signal()
    """The user has paused, or pressed Enter."""

    def __init__(self, session: Session) -> None:
        super().__init__(clearButtonEnabled=True)
        self.setAccessibleName(_("Filter"))
        self.setPlaceholderText(_("Filter: verdict:stale  is:duplicate  type:dte.*  or any text"))
        self.setToolTip(
            tooltip(
                _("Terms combine with AND, and a minus excludes:") + "\n" + ":  ".join([*filter_keys(), ""])
            )
        )
        self.addAction(load_icon("search"), QLineEdit.ActionPosition.LeadingPosition)
        self.offers: list[Completion] = []
        self._session, self._completing = session, LatestJob(session.jobs, self)
        self._popup: _Popup | None = None
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.settled)
        self.textChanged.connect(lambda text: self._pause.start(_TYPING_PAUSE_MS if text else 0))
        self.returnPressed.connect(self.settled)

    @property
    def typing(self) -> bool:
        """Says whether the text has changed since it last settled."""
        return self._pause.isActive()

    def add_term(self, term: str) -> None:
        """Narrows the filter by one more term."""
        self.setText(f"{self.text().strip()} {term}".strip())
        self.settled.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Tab takes the first offer, and Enter the chosen one. Escape closes the offers, and then clears."""
        key, before = event.key(), (self.text(), self.cursorPosition())
        chosen = self._popup.view.currentIndex().row() if self._popup and self._offering else -1
        if self._offering and (key == Qt.Key.Key_Tab or (key in _ENTER and chosen >= 0)):
            self._take(self.offers[max(chosen, 0)])
        elif key == Qt.Key.Key_Escape and self._offering:
            self._close_offers()
        elif key == Qt.Key.Key_Escape and self.text():
            self.clear()
        else:
            super().keyPressEvent(event)
            if (
                event.text() and event.text() >= " " and self.text() != before[0]
            ) or key == Qt.Key.Key_Backspace:
                self._complete()
            elif key in _ENTER or (self.text(), self.cursorPosition()) != before:
                self._close_offers()

    def focusNextPrevChild(self, forwards: bool, /) -> bool:
        return not self._offering and super().focusNextPrevChild(forwards)

    @property
    def _offering(self) -> bool:
        return self._popup is not None and self._popup.view.isVisible()

    def _complete(self) -> None:
        text = self.text()
        cursor = len(
            text.encode("utf-16-le", "replace")[: 2 * self.cursorPosition()].decode("utf-16-le", "replace")
        )
        self._completing.run(
            lambda _progress: complete_filter(self._session.workspace, text, cursor),
            lambda offers: self._offer(offers if text == self.text() and self.hasFocus() else []),
            failed=lambda _error: self._close_offers(),
        )

    def _offer(self, offers: list[Completion]) -> None:
        self.offers = offers
        if not offers:
            self._close_offers()
            return
        if self._popup is None:
            self._popup = _Popup(self)
            self._popup.view.pressed.connect(lambda index: self._take(self.offers[index.row()]))
        self._popup.show_offers(offers)

    def _close_offers(self) -> None:
        self._completing.cancel()
        if self._popup:
            self._popup.view.hide()

    def _take(self, offer: Completion) -> None:
        self.setText(offer.text)
        self.setCursorPosition(utf16_length(offer.text[: offer.cursor]))
        self._close_offers()
        if offer.term.endswith((":", ".")):
            self._complete()


class _Popup(QCompleter):
    """Shows offers under the box, each with a few words beside it. It hands every key to the box."""

    def __init__(self, box: FilterBox) -> None:
        super().__init__(box, maxVisibleItems=12)
        self._rows, self.view = QStandardItemModel(self), named(QTreeView(), _("Completions"))
        self.view.setHeaderHidden(True)
        self.view.setRootIsDecorated(False)
        self.setModel(self._rows)
        self.setPopup(styled(self.view, role="completions"))
        self.view.setItemDelegate(ToneDelegate(self.view))
        self.setWidget(box)

    def show_offers(self, offers: list[Completion]) -> None:
        self._rows.clear()
        for offer in offers:
            description = QStandardItem(visible(offer.description))
            description.setData(Tone.MUTED.value, TONE_ROLE)
            self._rows.appendRow([QStandardItem(visible(offer.term)), description])
        self.complete()
        self.view.setCurrentIndex(QModelIndex())
        self.view.setColumnWidth(0, min(self.view.sizeHintForColumn(0) + 24, self.view.width() - 48))
