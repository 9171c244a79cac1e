"""The window's frame. Each feature installs its own panes, actions and banners into it."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QByteArray, QMargins, QSize, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QScreen
from PySide6.QtWidgets import QApplication, QHeaderView, QMainWindow, QMenu, QSplitter, QTabWidget, QWidget

from hookscope.errors import HookscopeError
from hookscope.gui.deliveries.pane import DeliveriesPane
from hookscope.gui.filter_box import FilterBox
from hookscope.gui.session import Session
from hookscope.gui.sidebar import Sidebar
from hookscope.gui.status_bar import StatusBar
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import action, on_context_menu
from hookscope.gui.widgets.dialogs import show_failure
from hookscope.gui.widgets.layout import STRETCH, column, named, panel, row, rule, split, styled
from hookscope.gui.widgets.notices import Banners
from hookscope.i18n import _
from hookscope.text import visible
from hookscope.usecases.deliveries.query import check_filter
from hookscope.usecases.workspace import Workspace

_LAST_FILTERED_PANE = 1  # Deliveries, then Timeline.
_SIZE = QSize(1320, 840)
_FRAME = QMargins(8, 48, 8, 8)  # Room for the title bar and borders, whose size is unknown until they show.


def first_size(screen: QScreen | None) -> QSize:
    """Returns the size of a window that has none saved. Qt finds no screen while a monitor is off."""
    if screen is None or screen.availableSize().isEmpty():
        return _SIZE
    return screen.availableSize().shrunkBy(_FRAME).boundedTo(_SIZE)


def _title(workspace: Workspace) -> str:
    if workspace.temporary:
        return _("Hookscope demo")
    name = visible(workspace.folders.name).replace("[*]", "[*][*]")  # Qt takes one for a placeholder.
    return f"{name} — Hookscope"


class MainWindow(QMainWindow):
    filtered = Signal()
    """Emitted when the sidebar's selection or the typed filter changes."""
    workspace_chosen = Signal(object, bool)
    """Asks for a `Workspace` to be opened: in a new window if the flag is set, or else in place of this."""
    closed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.may_close: list[Callable[[], bool]] = []
        """Each may keep the window open, to ask something first. It then calls `close_again`."""
        self.on_close: list[Callable[[], object]] = []
        self._successor: Callable[[], bool] | None = None
        self._closing_again = False
        self.sidebar, self.filter_box, self.banners = Sidebar(session), FilterBox(session), Banners()
        self.deliveries = DeliveriesPane(session)
        self.header = row(spacing=14)
        """The left of the top bar."""
        self.sidebar_foot = column(margins=8, spacing=0)
        self.panes = named(QTabWidget(), _("Panes"))
        self._unbuilt: dict[QWidget, Callable[[], QWidget]] = {}
        self._tools: dict[QWidget, QWidget] = {}
        self._corner = row()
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
        entries = column((self.sidebar, 1), rule(), self.sidebar_foot, margins=(0, 8, 0, 0), spacing=0)
        side = panel(entries, "sidebar")
        sides = split(side, self.panes, (200, 1080))
        sides.setStretchFactor(1, 1)
        self.setCentralWidget(panel(column(top, self.banners, (sides, 1), spacing=0)))
        self.setStatusBar(StatusBar(session))
        self.setWindowTitle(_title(session.workspace))
        self.add_pane(_("Deliveries"), lambda: self.deliveries)
        self.panes.setCornerWidget(panel(self._corner))
        self.add_tools(self.deliveries.tools)
        self._on_pane()

        self.panes.currentChanged.connect(self._on_pane)
        self.sidebar.chosen.connect(self._apply_filter)
        on_context_menu(self.sidebar, self._fill_sidebar_menu)
        self.filter_box.settled.connect(self._apply_typed_filter)
        self.deliveries.clear_filter_requested.connect(partial(self.show_only, ""))
        session.jobs.failed.connect(partial(show_failure, self))
        self.resize(first_size(self.screen()))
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

    def add_tools(self, tools: QWidget) -> None:
        """Puts the current pane's tools beside the tabs, where they show only with that pane."""
        self._tools[self.panes.currentWidget()] = tools
        self._corner.addWidget(tools)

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

    def close_for(self, successor: Callable[[], bool]) -> None:
        """Closes after the usual questions, provided that `successor` then opens another window."""
        self._successor = successor
        self.close_again()

    def close_again(self) -> None:
        """Carries on with the closing or the switch of workspace that a question held up."""
        self._closing_again = True
        self.close()
        self._closing_again = False

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._closing_again:  # The user is quitting, and has given up any switch.
            self._successor = None
        if not all(may_close() for may_close in self.may_close):
            event.ignore()
            return
        self.session.layout.setValue("geometry", self.saveGeometry())
        for name, widget in self._remembered.items():
            self.session.layout.setValue(name, widget.saveState())
        if self._successor and not self._successor():
            event.ignore()
            return
        self.shut_down(wait=False)  # Other windows would freeze while the receiver ends.
        self.closed.emit()

    def shut_down(self, *, wait: bool = True) -> None:
        """Stops all that the window started, without a question. It may be called twice."""
        while self.on_close:
            self.on_close.pop()()
        self.session.close(wait=wait)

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
        for owner, tools in self._tools.items():
            tools.setVisible(owner is holder)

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


def all_windows() -> list[MainWindow]:
    return [each for each in QApplication.topLevelWidgets() if isinstance(each, MainWindow)]
