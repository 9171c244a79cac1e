"""The chosen document's drawing, with all that can be done with it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QGuiApplication, QImage
from PySide6.QtWidgets import QScrollArea, QWidget

from hookscope.gui.navigation import show_deliveries
from hookscope.gui.send.record_dialog import RecordDialog
from hookscope.gui.timeline.canvas import Canvas
from hookscope.gui.timeline.drawing import TimelineDrawing
from hookscope.gui.timeline.expectation_dialog import ExpectationDialog
from hookscope.gui.timeline.name_dialog import NameDialog
from hookscope.gui.widgets.controls import action, on_context_menu, tool
from hookscope.gui.widgets.dialogs import choose_file_to_save
from hookscope.gui.widgets.layout import STRETCH, column, panel, row, rule
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.expectations.drafting import can_be_example, expectation_like
from hookscope.usecases.timeline.documents import Document


class DocumentView(QWidget):
    settings_changed = Signal()
    """An expectation has been added, or documents have been given other names."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window, self._session, self.canvas = window, window.session, Canvas()
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(self.canvas)
        scroller.setFocusProxy(self.canvas)
        self._expect = action(self, _("Expect others to go like this one…"), self._expect_alike, icon="check")
        self._record = action(self, _("Save as a scenario…"), self._save_scenario, icon="play")
        shown = [
            self._expect,
            action(self, _("Show its deliveries"), self._show_deliveries, icon="all"),
            action(self, _("Copy as a picture"), self._copy, icon="copy"),
            action(self, _("Save as PNG…"), partial(self._save, "png"), icon="import"),
            self._record,
        ]
        svg = action(self, _("Save as SVG…"), partial(self._save, "svg"), icon="import")
        name = action(self, _("Name documents by…"), self._choose_name, icon="edit")
        self.addActions([*shown[:-1], svg, self._record, name])
        tools = panel(row(*map(tool, shown), STRETCH, margins=(8, 3), spacing=2))
        tools.setMinimumWidth(300)  # Its buttons may shorten, but must not widen the window.
        self.setLayout(column((scroller, 1), rule(), tools, spacing=0))
        on_context_menu(self.canvas, lambda menu: menu.addActions(self.actions()))
        self.canvas.opened.connect(window.reveal)
        self.canvas.moved.connect(lambda point: scroller.ensureVisible(point.x(), point.y()))

    @property
    def document(self) -> Document | None:
        return self.canvas.drawing.document if self.canvas.drawing else None

    def show_document(self, document: Document) -> None:
        self.canvas.show_document(document)
        self._expect.setEnabled(can_be_example(document))
        self._record.setEnabled(bool(document.timeline.events))

    def _expect_alike(self) -> None:
        if document := self.document:
            dialog = ExpectationDialog(self, self._session, expectation_like(document))
            dialog.accepted.connect(self.settings_changed)
            dialog.open()

    def _choose_name(self) -> None:
        if document := self.document:
            dialog = NameDialog(self, self._session, document)
            dialog.accepted.connect(self.settings_changed)
            dialog.open()

    def _show_deliveries(self) -> None:
        if document := self.document:
            show_deliveries(self._window, document.source, document.id)

    def _copy(self) -> None:
        if document := self.document:
            picture = TimelineDrawing(document, self.font()).as_png()
            QGuiApplication.clipboard().setImage(QImage.fromData(picture))
            self._session.show_status(_("Copied."))

    def _save(self, kind: str) -> None:
        if document := self.document:
            drawing = TimelineDrawing(document, self.font())
            content = drawing.as_png() if kind == "png" else drawing.as_svg(self.logicalDpiY())
            choose_file_to_save(self, f"timeline.{kind}", lambda path: self._session.save(path, content))

    def _save_scenario(self) -> None:
        if document := self.document:
            ids = [each.delivery.id for event in document.timeline.events for each in event.attempts]
            RecordDialog(self._window, list(dict.fromkeys(ids))).open()
