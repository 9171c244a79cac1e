"""The sidebar: sections of filters, each with its count. Choosing an entry narrows the list."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from hookscope.gui.session import Session
from hookscope.gui.theme import Tone, colour
from hookscope.gui.widgets.controls import Slot
from hookscope.gui.widgets.layout import styled
from hookscope.gui.widgets.text_runs import RunPainter, TextRun
from hookscope.i18n import N_, _
from hookscope.model.filter_text import filter_term
from hookscope.model.source import INBOX
from hookscope.model.verdict import REJECTED, REPEAT, Flag
from hookscope.text import format_count
from hookscope.usecases.deliveries.overview import Overview, source_label

_NEWEST_IMPORTS = 3


class SidebarSection(Enum):
    """The sections in their order, with their headings. One with no entries is not shown."""

    TOP = ""
    SOURCES = N_("Sources")
    PROBLEMS = N_("Problems")
    SAVED_FILTERS = N_("Saved filters")
    RUNS = N_("Runs")
    IMPORTS = N_("Imports")


class Entry(NamedTuple):
    text: str
    filter: str | None = None
    """None for a heading, or for a link that only has `clicked`."""
    icon: str | None = None
    tone: Tone = Tone.MUTED
    total: int | None = None
    source: str | None = None
    clicked: Slot | None = None
    """Called when the user picks the entry, such as to show the pane that suits it."""
    actions: Sequence[tuple[str, Slot]] = ()
    """Its context menu."""

    @property
    def is_heading(self) -> bool:
        return self.filter is None and self.clicked is None


def _group(overview: Overview, name: str, icon: str, tone: Tone = Tone.MUTED) -> Entry:
    total = overview.count(lambda each: each.source == name)
    return Entry(source_label(name), filter_term("source", name), icon, tone, total, name)


def _top(overview: Overview) -> Iterator[Entry]:
    yield Entry(_("All deliveries"), "", "all", total=overview.count())
    yield Entry(_("Starred"), "is:starred", "star")


def _sources(overview: Overview) -> Iterator[Entry]:
    for source in overview.sources:
        yield _group(overview, source.name, "test" if source.sandbox else "source", Tone.ACCENT)
    listed = {INBOX.name, *overview.imports, *(source.name for source in overview.sources)}
    for removed in sorted({total.source for total in overview.totals} - listed):
        yield _group(overview, removed, "source")
    yield _group(overview, INBOX.name, "inbox")


def _problem(text: str, state: str, icon: str, tone: Tone, total: int) -> Entry:
    return Entry(text, f"is:{state}", icon, tone if total else Tone.MUTED, total)


def _refused(overview: Overview) -> Iterator[Entry]:
    yield _problem(
        _("Refused"), "refused", "bad", Tone.BAD, overview.count(lambda each: each.verdict in REJECTED)
    )


def _minor_problems(overview: Overview) -> Iterator[Entry]:
    """Repeats and disorder, which a sound handler absorbs."""
    yield _problem(
        _("Repeats"), "repeat", "repeat", Tone.REPEAT, overview.count(lambda each: each.flags & REPEAT)
    )
    if in_batches := overview.partial_repeats:
        yield _problem(_("Partial repeats"), "partial_repeat", "repeat", Tone.REPEAT, in_batches)
    late = overview.count(lambda each: Flag.OUT_OF_ORDER in each.flags)
    yield _problem(_("Out of order"), "out_of_order", "late", Tone.WARNING, late)


class Sidebar(QListWidget):
    chosen = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName(_("Sources and problems"))
        styled(self, role="sidebar")
        self._session = session
        self.entries: list[Entry] = []
        self._providers: list[tuple[SidebarSection, Callable[[Overview], Iterable[Entry]]]] = [
            (SidebarSection.TOP, _top),
            (SidebarSection.SOURCES, _sources),
            (SidebarSection.PROBLEMS, _refused),
            (SidebarSection.IMPORTS, self._imports),
            (SidebarSection.PROBLEMS, _minor_problems),
        ]
        self._all_imports = False
        self._wanted_source: str | None = None
        self.setItemDelegate(_EntryPainter(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.refill()
        self.currentRowChanged.connect(self._on_row)
        session.changed.connect(self.refill)

    @property
    def entry(self) -> Entry:
        return self.entries[max(0, self.currentRow())]

    def add_entries(self, section: SidebarSection, provider: Callable[[Overview], Iterable[Entry]]) -> None:
        """Adds a feature's entries to a section.

        `provider` runs on the window's thread whenever the log changes. A feature whose counts take work
        reads them in a job, and then calls `refill`.
        """
        self._providers.insert(-1, (section, provider))  # The minor problems stay last.
        self.refill()

    def choose(self, source: str | None) -> None:
        """Selects a source or import by name, or all deliveries if given None."""
        self._wanted_source = source
        self.refill()
        self.setCurrentRow(next((row for row, entry in enumerate(self.entries) if entry.source == source), 0))

    def choose_filter(self, text: str) -> None:
        """Selects the entry with this filter, or else all deliveries."""
        self.setCurrentRow(next((row for row, entry in enumerate(self.entries) if entry.filter == text), 0))

    def refill(self) -> None:
        """Asks every provider for its entries again, and keeps the selection."""
        chosen = self.entry if self.entries else None
        old, self.entries = self.entries, list(self._all_entries())
        same = [row for row, entry in enumerate(self.entries) if chosen and entry.filter == chosen.filter]
        if [entry[:2] for entry in self.entries] != [entry[:2] for entry in old]:
            self.blockSignals(True)
            self.clear()
            for entry in self.entries:
                item = QListWidgetItem(self)
                if entry.filter is None:
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
            # A saved filter may say the same as a built-in entry.
            self.setCurrentRow(
                min(same, key=lambda row: self.entries[row][:2] != (chosen or ())[:2], default=0)
            )
            self.blockSignals(False)
        for position, entry in enumerate(self.entries):  # For screen readers, and to repaint what changed.
            self.item(position).setText(entry.text if entry.total is None else f"{entry.text} {entry.total}")
        if chosen and not same:
            self.chosen.emit()

    def _all_entries(self) -> Iterator[Entry]:
        overview = self._session.overview
        for section in SidebarSection:
            entries = [
                each for own, provide in self._providers if own is section for each in provide(overview)
            ]
            if entries and section.value:
                yield Entry(_(section.value))
            yield from entries

    def _imports(self, overview: Overview) -> Iterator[Entry]:
        """The newest few imports and the chosen one, with a link to the rest."""
        names = overview.imports
        shown = [
            name
            for place, name in enumerate(names)
            if self._all_imports or place < _NEWEST_IMPORTS or name == self._wanted_source
        ]
        yield from (_group(overview, name, "import") for name in shown)
        if hidden := len(names) - len(shown):
            yield Entry(_("{count} more…").format(count=format_count(hidden)), clicked=self._toggle_imports)
        elif self._all_imports and len(names) > _NEWEST_IMPORTS:
            yield Entry(_("Show fewer"), clicked=self._toggle_imports)

    def _toggle_imports(self) -> None:
        self._all_imports = not self._all_imports
        self.refill()

    def _on_row(self) -> None:
        self._wanted_source = self.entry.source
        self.chosen.emit()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() is Qt.MouseButton.LeftButton:
            self._pick(self.entries[index.row()])

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter picks the current entry. Right unfolds the imports and Left folds them."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._pick(self.entry)
        elif event.key() == (Qt.Key.Key_Left if self._all_imports else Qt.Key.Key_Right):
            self._toggle_imports()
        else:
            super().keyPressEvent(event)

    def _pick(self, entry: Entry) -> None:
        if entry.clicked:
            entry.clicked()


class _EntryPainter(QStyledItemDelegate):
    def __init__(self, sidebar: Sidebar) -> None:
        super().__init__(sidebar)
        self._sidebar, self._run_painter = sidebar, RunPainter(sidebar.font())

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        is_heading = self._sidebar.entries[index.row()].is_heading
        return QSize(100, option.fontMetrics.height() + (19 if is_heading else 11))

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        entry, band = self._sidebar.entries[index.row()], option.rect.adjusted(8, 1, -8, -1)
        rect = band.adjusted(8, 0, -8, 0)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        if index.row() == self._sidebar.currentRow():
            painter.setPen(colour("accent") if self._sidebar.hasFocus() else Qt.PenStyle.NoPen)
            painter.setBrush(colour("selection"))
            painter.drawRoundedRect(band, 6, 6)
        if entry.is_heading:
            self._run_painter.paint(painter, [TextRun(entry.text, Tone.MUTED)], rect.adjusted(0, 10, 0, 0))
        else:
            alarming = entry.source is None and entry.tone is not Tone.MUTED
            total = TextRun(
                "" if entry.total is None else format_count(entry.total),
                entry.tone if alarming else Tone.MUTED,
            )
            width = self._run_painter.width(total)
            self._run_painter.paint(painter, [total], rect.adjusted(rect.width() - width, 0, 0, 0))
            # Imports of like events differ only at the end of their names.
            elide = Qt.TextElideMode.ElideMiddle if entry.source else Qt.TextElideMode.ElideRight
            name = [TextRun(tone=entry.tone, icon=entry.icon), TextRun(f" {entry.text}", elide=elide)]
            self._run_painter.paint(painter, name, rect.adjusted(0, 0, -width - 4, 0))
        painter.restore()
