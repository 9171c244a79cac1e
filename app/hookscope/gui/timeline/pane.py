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
            action(self, _("Show its deliveries"), self._show_deliveries, glyph="all"),
            action(self, _("Copy as a picture"), self._copy, glyph="copy"),
            action(self, _("Save as PNG…"), partial(self._save, "png"), glyph="import"),
            action(self, _("Save as SVG…"), partial(self._save, "svg"), glyph="import"),
            action(self, _("Save as a scenario…"), self._record, glyph="play"),
        ]
        drawing = panel(
            column((scroller, 1), row(*map(tool, actions), STRETCH, margins=(8, 4), spacing=2), spacing=0)
        )
        self._halves = split(self.list, drawing, (600, 1500), upright=True)
        self._nothing, self._pages = EmptyState("late"), QStackedWidget()
        self._pages.addWidget(self._halves)
        self._pages.addWidget(self._nothing)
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
        window.filtered.connect(self._ask)

    def showEvent(self, event: QShowEvent) -> None:
        self.model.watched = True
        self._ask()

    def hideEvent(self, event: QHideEvent) -> None:
        self.model.watched = False

    def _ask(self) -> None:
        query = Query(self._window.deliveries.model.query.text, descending=True)
        if self.isVisible() and query != self.model.query:
            self.model.ask(query)
        elif self.isVisible():
            self.model.on_change()

    def _show_chosen(self) -> None:
        """With nothing selected, the drawing is the newest document's."""
        if not self.isVisible():
            return
        if self.model.complete and not self.model.keys:
            if self.model.query.text:
                self._nothing.say(
                    _("No document matches"),
                    _("A document is listed if any of its deliveries matches the filter."),
                )
            else:
                advice = _(
                    "Each invoice appears here with its events. Play a scenario in the Send pane to see one."
                )
                self._nothing.say(_("No documents yet"), advice)
            self._pages.setCurrentWidget(self._nothing)
            return
        self._pages.setCurrentWidget(self._halves)
        if document := self.model.thing_at(next((rows.start for rows in self.list.selected_rows()), 0)):
            self.canvas.show_document(document)

    def _for_a_ticket(self) -> TimelineDrawing | None:
        return self.canvas.picture and TimelineDrawing(self.canvas.picture.document, self.font())

    def _show_deliveries(self) -> None:
        if picture := self.canvas.picture:
            show_deliveries(self._window, picture.document.source, picture.document.id)

    def _copy(self) -> None:
        if picture := self._for_a_ticket():
            QGuiApplication.clipboard().setImage(QImage.fromData(picture.as_png()))
            self._session.tell(_("Copied."))

    def _save(self, kind: str) -> None:
        if picture := self._for_a_ticket():
            content = picture.as_png() if kind == "png" else picture.as_svg(self.logicalDpiY())
            choose_file_to_save(self, f"timeline.{kind}", lambda path: self._session.save(path, content))

    def _record(self) -> None:
        if picture := self.canvas.picture:
            events = picture.document.timeline.events
            ids = [each.delivery.id for event in events for each in event.attempts]
            RecordDialog(self._window, ids).open()
