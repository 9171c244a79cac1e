"""The window's frame. Each feature installs its own panes, actions and banners into it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QSize, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence
from PySide6.QtWidgets import QHeaderView, QMainWindow, QMenu, QSplitter, QTabWidget, QWidget

from hookscope.errors import HookscopeError
from hookscope.gui.deliveries.pane import DeliveriesPane
from hookscope.gui.filter_box import FilterBox
from hookscope.gui.session import Session
from hookscope.gui.sidebar import Sidebar
from hookscope.gui.status_bar import StatusBar
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import action, on_context_menu
from hookscope.gui.widgets.dialogs import show_failure
from hookscope.gui.widgets.layout import STRETCH, column, named, panel, row, split, styled
from hookscope.gui.widgets.notices import Banners
from hookscope.i18n import _
from hookscope.usecases.deliveries.query import check_filter

_LAST_FILTERED_PANE = 1  # Deliveries, then Timeline.


class MainWindow(QMainWindow):
    filtered = Signal()
    """Emitted when the sidebar's selection or the typed filter changes."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.may_close: list[Callable[[], bool]] = []
        """Each may keep the window open, to ask something first. It then calls `close` again."""
        self.on_close: list[Callable[[], object]] = []
        self.sidebar, self.filter_box, self.banners = Sidebar(session), FilterBox(session), Banners()
        self.deliveries = DeliveriesPane(session)
        self.header = row(spacing=14)
        """The left of the top bar."""
        self.sidebar_foot = column(margins=8, spacing=0)
        self.panes = named(QTabWidget(), _("Panes"))
        self._unbuilt: dict[QWidget, Callable[[], QWidget]] = {}
        self._remembered: dict[str, QSplitter | QHeaderView] = {}

        bar = self.menuBar()
        self.file_menu, self.view_menu = bar.addMenu(_("&File")), bar.addMenu(_("&View"))
        self.source_menu = bar.addMenu(_("&Source"))
        bar.addMenu(self.deliveries.menu)
        self.help_menu = bar.addMenu(_("&Help"))
        find = action(self, _("Filter"), self._focus_filter, QKeySequence.StandardKey.Find, "search")
        self.view_menu.addActions([find, self.deliveries.fold, self.deliveries.follow])
        self.view_menu.addSeparator()

        self.filter_box.setMinimumWidth(240)
        self.filter_box.setMaximumWidth(520)
        top = panel(row(self.header, STRETCH, (self.filter_box, 3), margins=(16, 6, 10, 8)), "header")
        side = panel(column((self.sidebar, 1), self.sidebar_foot, margins=(0, 8, 0, 0), spacing=0), "sidebar")
        sides = split(side, self.panes, (200, 1080))
        sides.setStretchFactor(1, 1)
        self.setCentralWidget(panel(column(top, self.banners, (sides, 1), spacing=0)))
        self.setStatusBar(StatusBar(session))
        self.setWindowTitle(_("Hookscope demo") if session.workspace.temporary else "Hookscope")
        self.add_pane(_("Deliveries"), lambda: self.deliveries)
        self.panes.setCornerWidget(self.deliveries.tools)
        self._on_pane()

        self.panes.currentChanged.connect(self._on_pane)
        self.sidebar.chosen.connect(self._apply_filter)
        on_context_menu(self.sidebar, self._fill_sidebar_menu)
        self.filter_box.settled.connect(self._apply_typed_filter)
        self.deliveries.clear_filter_requested.connect(partial(self.show_only, ""))
        session.jobs.failed.connect(partial(show_failure, self))
        self.resize(self.screen().availableSize().boundedTo(QSize(1320, 840)))
        self.restoreGeometry(self._saved("geometry"))
        self.remember("sides", sides)
        self.remember("deliveries", self.deliveries.splitter)

    def add_pane(self, title: str, build: Callable[[], QWidget]) -> Callable[[], None]:
        """Adds a pane, and returns a function that shows it.

        It is built when first shown, for a quick start.
        """
        holder = panel(column())
        self._unbuilt[holder] = build
        number = self.panes.addTab(holder, title) + 1
        show = partial(self.panes.setCurrentWidget, holder)
        self.view_menu.addAction(action(self, title, show, f"Ctrl+{number}"))
        return show

    def remember(self, name: str, widget: QSplitter | QHeaderView) -> None:
        """Restores a splitter's or header's sizes, and saves them when the window closes."""
        self._remembered[name] = widget
        widget.restoreState(self._saved(name))

    def reveal(self, delivery_id: int) -> None:
        """Switches to the Deliveries pane, and selects a delivery."""
        self.panes.setCurrentIndex(0)
        self.deliveries.reveal(delivery_id)

    def show_only(self, text: str) -> None:
        """Lists the deliveries that match a filter, and resets the sidebar to all deliveries."""
        self.filter_box.setText(text)
        self.sidebar.choose(None)
        self._apply_filter()
        self.panes.setCurrentIndex(0)

    def closeEvent(self, event: QCloseEvent) -> None:
        if not all(may_close() for may_close in self.may_close):
            event.ignore()
            return
        self.session.layout.setValue("geometry", self.saveGeometry())
        for name, widget in self._remembered.items():
            self.session.layout.setValue(name, widget.saveState())
        self.shut_down()

    def shut_down(self) -> None:
        """Stops all that the window started, without a question. It may be called twice."""
        while self.on_close:
            self.on_close.pop()()
        self.session.close()

    def _fill_sidebar_menu(self, menu: QMenu) -> None:
        own = [action(menu, text, slot) for text, slot in self.sidebar.entry.actions]
        menu.addActions(own or self.source_menu.actions())

    def _saved(self, name: str) -> QByteArray:
        saved = self.session.layout.value(name)
        return saved if isinstance(saved, QByteArray) else QByteArray()

    def _on_pane(self) -> None:
        holder = self.panes.currentWidget()
        if (build := self._unbuilt.pop(holder, None)) and (layout := holder.layout()):
            layout.addWidget(build())
        self.deliveries.tools.setVisible(self.panes.currentIndex() == 0)

    def _focus_filter(self) -> None:
        self.filter_box.setFocus()
        self.filter_box.selectAll()

    def _apply_typed_filter(self) -> None:
        if (
            self.filter_box.hasFocus()
            and self.filter_box.text()
            and self.panes.currentIndex() > _LAST_FILTERED_PANE
        ):
            self.panes.setCurrentIndex(0)
        self._apply_filter()

    def _apply_filter(self) -> None:
        text = f"{self.sidebar.entry.filter} {self.filter_box.text()}".strip()
        try:
            check_filter(text)
        except HookscopeError as error:
            styled(self.filter_box, tone=Tone.BAD)
            self.deliveries.problem.say(str(error), Tone.WARNING)
        else:
            styled(self.filter_box, tone=None)
            self.deliveries.filter_by(text)
            self.filtered.emit()
