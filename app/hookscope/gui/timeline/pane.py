"""The documents above, and the chosen one's drawing below."""

from functools import partial

from PySide6.QtGui import QGuiApplication, QHideEvent, QImage, QShowEvent
from PySide6.QtWidgets import QScrollArea, QStackedWidget, QTableView, QWidget

from hookscope.gui.live_list import LiveList
from hookscope.gui.navigation import show_deliveries
from hookscope.gui.send.record_dialog import RecordDialog
from hookscope.gui.timeline.canvas import Canvas
from hookscope.gui.timeline.drawing import TimelineDrawing
from hookscope.gui.timeline.model import DocumentModel
from hookscope.gui.widgets.controls import action, on_context_menu, tool
from hookscope.gui.widgets.dialogs import choose_file_to_save
from hookscope.gui.widgets.layout import STRETCH, column, panel, row, split
from hookscope.gui.widgets.notices import EmptyState, Notice
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.deliveries.query import Query


class TimelinePane(QWidget):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window, self._session = window, window.session
        self.model, self.canvas, problem = DocumentModel(self, window.session), Canvas(), Notice("banner")
        self.list = LiveList(_("Documents"), self.model)
        self.list.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.list.horizontalHeader().setSectionsClickable(False)
        scroller = QScrollArea(widgetResizable=True)
        scroller.setWidget(self.canvas)
        scroller.setFocusProxy(self.canvas)
        actions = [
            action(self, _("Show its deliveries"), self._show_deliveries, icon="all"),
            action(self, _("Copy as a picture"), self._copy, icon="copy"),
            action(self, _("Save as PNG…"), partial(self._save, "png"), icon="import"),
            action(self, _("Save as SVG…"), partial(self._save, "svg"), icon="import"),
            action(self, _("Save as a scenario…"), self._record, icon="play"),
        ]
        drawing = panel(
            column((scroller, 1), row(*map(tool, actions), STRETCH, margins=(8, 4), spacing=2), spacing=0)
        )
        self._halves = split(self.list, drawing, (600, 1500), vertical=True)
        self._empty_state, self._pages = EmptyState("late"), QStackedWidget()
        self._pages.addWidget(self._halves)
        self._pages.addWidget(self._empty_state)
        self.setLayout(column(problem, (self._pages, 1), spacing=0))
        window.remember("timeline", self._halves)
        for view in (self.list, self.canvas):
            on_context_menu(view, lambda menu: menu.addActions(actions))

        self.model.updated.connect(self._show_chosen)
        self.model.failed.connect(problem.fail)
        self.model.modelReset.connect(problem.hide)
        self.list.chosen.connect(self._show_chosen)
        self.canvas.opened.connect(window.reveal)
        self.canvas.moved.connect(lambda point: scroller.ensureVisible(point.x(), point.y()))
        window.filtered.connect(self._update_query)

    def showEvent(self, event: QShowEvent) -> None:
        self.model.watched = True
        self._update_query()

    def hideEvent(self, event: QHideEvent) -> None:
        self.model.watched = False

    def _update_query(self) -> None:
        query = Query(self._window.deliveries.model.query.text, descending=True)
        if self.isVisible() and query != self.model.query:
            self.model.set_query(query)
        elif self.isVisible():
            self.model.on_change()

    def _show_chosen(self) -> None:
        """Draws the selected document, or the newest one if none is selected."""
        if not self.isVisible():
            return
        if self.model.complete and not self.model.ids:
            if self.model.query.text:
                self._empty_state.say(
                    _("No document matches"),
                    _("A document is listed if any of its deliveries matches the filter."),
                )
            else:
                advice = _(
                    "Each invoice appears here with its events. Play a scenario in the Send pane to see one."
                )
                self._empty_state.say(_("No documents yet"), advice)
            self._pages.setCurrentWidget(self._empty_state)
            return
        self._pages.setCurrentWidget(self._halves)
        if document := self.model.record_at(next((rows.start for rows in self.list.selected_rows()), 0)):
            self.canvas.show_document(document)

    def _drawing_for_export(self) -> TimelineDrawing | None:
        return self.canvas.drawing and TimelineDrawing(self.canvas.drawing.document, self.font())

    def _show_deliveries(self) -> None:
        if drawing := self.canvas.drawing:
            show_deliveries(self._window, drawing.document.source, drawing.document.id)

    def _copy(self) -> None:
        if drawing := self._drawing_for_export():
            QGuiApplication.clipboard().setImage(QImage.fromData(drawing.as_png()))
            self._session.show_status(_("Copied."))

    def _save(self, kind: str) -> None:
        if drawing := self._drawing_for_export():
            content = drawing.as_png() if kind == "png" else drawing.as_svg(self.logicalDpiY())
            choose_file_to_save(self, f"timeline.{kind}", lambda path: self._session.save(path, content))

    def _record(self) -> None:
        if drawing := self.canvas.drawing:
            events = drawing.document.timeline.events
            ids = [each.delivery.id for event in events for each in event.attempts]
            RecordDialog(self._window, ids).open()
