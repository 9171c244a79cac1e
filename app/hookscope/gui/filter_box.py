"""The field that takes the filter language, and completes its terms."""

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QStringListModel, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QCompleter, QLineEdit

from hookscope.gui.icons import load_icon
from hookscope.gui.session import Session
from hookscope.gui.widgets.controls import tooltip
from hookscope.i18n import _
from hookscope.model.source import INBOX
from hookscope.model.verdict import Verdict
from hookscope.usecases.deliveries.query import filter_keys, filter_states

_TYPING_PAUSE_MS = 200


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
        self._session, self._terms = session, QStringListModel(self)
        self.setCompleter(_LastTermCompleter(self._terms, self))
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self.settled)
        self.textChanged.connect(lambda text: self._pause.start(_TYPING_PAUSE_MS if text else 0))
        self.returnPressed.connect(self.settled)
        session.settings_changed.connect(self._list_terms)
        self._list_terms()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.text():
            self.clear()
        else:
            super().keyPressEvent(event)

    def _list_terms(self) -> None:
        names = [source.name for source in (*self._session.overview.sources, INBOX)]
        values: dict[str, list[str]] = {
            "source": names,
            "is": list(filter_states()),
            "verdict": list(Verdict),
            "since": ["10m", "1h", "1d"],
        }
        self._terms.setStringList(
            [f"{key}:{value}" for key in filter_keys() for value in values.get(key, [""])]
        )


class _LastTermCompleter(QCompleter):
    def __init__(self, terms: QStringListModel, box: QLineEdit) -> None:
        super().__init__(terms, box)
        self._box = box

    def splitPath(self, path: str) -> list[str]:
        return [_last_term(path) or " "]  # No term starts with a space, so an empty one gets no offers.

    def pathFromIndex(self, index: QModelIndex | QPersistentModelIndex) -> str:
        text = self._box.text()
        return text.removesuffix(_last_term(text)) + str(index.data())


def _last_term(text: str) -> str:
    return text.rpartition(" ")[2].removeprefix("-")
