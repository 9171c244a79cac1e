"""The manual's window: its pages, a search of them all, and the page that is open."""

from functools import cache
from pathlib import Path

from PySide6.QtCore import QModelIndex, Qt, QUrl
from PySide6.QtGui import QKeySequence, QTextCursor
from PySide6.QtWidgets import QDialog, QTreeWidget, QTreeWidgetItem

from hookscope.gui.manual.page_view import PageView
from hookscope.gui.manual.pages import manual_pages
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import action, field, paragraph, tool
from hookscope.gui.widgets.layout import column, named, panel, row, split, styled
from hookscope.i18n import _


class ManualWindow(QDialog):
    """Has no parent, so that it can go behind the main window, and be read while a dialog is open there."""

    def __init__(self) -> None:
        super().__init__(None, Qt.WindowType.Window)
        self.setAttribute(Qt.WidgetAttribute.WA_QuitOnClose, False)  # Alone, it does not keep Hookscope open.
        self.setWindowTitle(_("Manual") + " — Hookscope")
        self._pages = {QTreeWidgetItem([page.title]): page for page in manual_pages()}
        self.view = named(PageView(), _("Manual"))
        self.contents = styled(named(QTreeWidget(), _("Pages")), role="sidebar")
        self.contents.setHeaderHidden(True)
        self.contents.setRootIsDecorated(False)
        self.contents.addTopLevelItems(list(self._pages))
        self.search = field(_("Search the manual"), hint=_("Search the manual"))
        self.search.setClearButtonEnabled(True)
        self._no_match = paragraph(_("No page has that text."), tone=Tone.MUTED)
        self._no_match.hide()
        back = action(self, _("Back"), self.view.backward, QKeySequence.StandardKey.Back, "back")
        back.setEnabled(False)
        self.addActions([back, action(self, "", self.search.setFocus, QKeySequence.StandardKey.Find)])
        top = row(tool(back, with_text=False), self.search, spacing=4)
        side = panel(column(top, self._no_match, (self.contents, 1), margins=8), "sidebar")
        halves = split(side, self.view, (270, 770))
        halves.setStretchFactor(1, 1)
        self.setLayout(column(halves))
        self.resize(1040, 680)

        self.view.backwardAvailable.connect(back.setEnabled)
        self.view.sourceChanged.connect(self._mark_page)
        self.contents.currentItemChanged.connect(self._open)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._find_next)
        self.contents.setCurrentItem(next(iter(self._pages)))
        self.view.setFocus()

    def _open(self, item: QTreeWidgetItem | None) -> None:
        if item and self._pages[item].path != Path(self.view.source().toLocalFile()):
            self.view.setSource(QUrl.fromLocalFile(self._pages[item].path))
            self._find_first()

    def _mark_page(self, url: QUrl) -> None:
        path = Path(url.toLocalFile()).resolve()
        shown = [item for item, page in self._pages.items() if page.path.resolve() == path]
        self.contents.blockSignals(True)
        self.contents.setCurrentIndex(self.contents.indexFromItem(shown[0]) if shown else QModelIndex())
        self.contents.blockSignals(False)

    def _filter(self, text: str) -> None:
        """Lists only the pages that hold the text, and shows it in one of them."""
        wanted = text.strip().casefold()
        for item, page in self._pages.items():
            item.setHidden(wanted not in " ".join(page.markdown.split()).casefold())
        listed = [item for item in self._pages if not item.isHidden()]
        self._no_match.setVisible(not listed)
        if listed and self.contents.currentItem() not in listed:
            self.contents.setCurrentItem(listed[0])
        self._find_first()

    def _find_first(self) -> None:
        if text := self.search.text().strip():
            self.view.moveCursor(QTextCursor.MoveOperation.Start)
            self.view.find(text)

    def _find_next(self) -> None:
        if not self.view.find(self.search.text().strip()):
            self._find_first()


_the_manual = cache(ManualWindow)


def show_manual() -> None:
    manual = _the_manual()
    manual.setWindowState(manual.windowState() & ~Qt.WindowState.WindowMinimized)
    manual.show()
    manual.raise_()
    manual.activateWindow()
