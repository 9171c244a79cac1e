"""What the panes that work on one source share."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QStackedWidget

from hookscope.gui.sources.actions import add_source
from hookscope.gui.widgets.controls import button, combo_box, set_options
from hookscope.gui.widgets.layout import column, panel, row
from hookscope.gui.widgets.notices import EmptyState
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.source import Purpose, Source


class SourcePane(QStackedWidget):
    """The base of the panes that show the source selected in the sidebar.

    Subclasses fill `toolbar` and `body`, and override `show_source`.
    """

    def __init__(self, window: MainWindow, icon: str, purpose: str) -> None:
        super().__init__()
        self.main_window, self.session = window, window.session
        self.source: Source | None = None
        self.sources = combo_box(_("Source"))
        self.toolbar = row(self.sources, margins=(12, 10))
        self.body = column(self.toolbar, spacing=0)
        add = button(_("Add a source…"), lambda: add_source(window), "primary")
        self.addWidget(EmptyState(icon, _("No source yet"), purpose, add))
        self.addWidget(panel(self.body))
        self.sources.activated.connect(lambda: window.sidebar.choose(self.sources.currentData()))
        self.sources.currentIndexChanged.connect(self._pick)
        window.sidebar.chosen.connect(self._list_sources)
        self.session.settings_changed.connect(self._list_sources)

    def show_source(self, source: Source, *, source_changed: bool) -> None:
        """Fills the pane for `source`. It is called while visible, when the source or the settings change."""
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._list_sources()

    def _list_sources(self) -> None:
        if self.isVisible():
            overview, chosen = self.session.overview, self.main_window.sidebar.entry.source
            names = [source.name for source in overview.sources]
            if chosen not in names:  # It stays where it is, and starts on a source that can sign.
                keyed = (each.source for each in overview.secrets if each.purpose is Purpose.SIGNING)
                chosen = self.sources.currentData() or next(keyed, None)
            set_options(self.sources, zip(names, names, strict=True), chosen)
            self._pick()

    def _pick(self) -> None:
        before, self.source = self.source, self.session.overview.source(self.sources.currentData())
        self.setCurrentIndex(int(self.source is not None))
        if self.source:
            self.show_source(self.source, source_changed=before is None or before.name != self.source.name)
