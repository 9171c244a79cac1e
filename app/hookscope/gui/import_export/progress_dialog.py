"""A dialog whose work may take long. It covers the window's status bar, so it shows the progress itself."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import named
from hookscope.i18n import _


class ProgressDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, words: str = "", verb: str | None = None) -> None:
        super().__init__(parent, title, words, verb)
        self._bar = named(QProgressBar(textVisible=False), _("Progress"))
        self.body.addWidget(self._bar)
        self._bar.hide()
        timer = QTimer(self, interval=100)
        timer.timeout.connect(self._show_progress)
        timer.start()

    @property
    def working(self) -> bool:
        return self._job is not None and not self._job.finished

    def _show_progress(self) -> None:
        self._bar.setVisible(self.working)
        if self._job:
            self._bar.setMaximum(self._job.total)
            self._bar.setValue(self._job.done)
