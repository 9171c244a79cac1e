"""Sources, imports and problems, each with its count. Choosing one narrows the list."""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyledItemDelegate, QStyleOptionViewItem

from hookscope.gui.session import Session
from hookscope.gui.theme import Tone, colour
from hookscope.gui.widgets.layout import styled
from hookscope.gui.widgets.text_runs import RunPainter, TextRun
from hookscope.i18n import _
from hookscope.model.filter_text import filter_term
from hookscope.model.source import IMPORT_PREFIX, INBOX
from hookscope.model.verdict import REJECTED, REPEAT, Flag
from hookscope.text import format_count, visible
from hookscope.usecases.deliveries.overview import Overview


class Entry(NamedTuple):
    text: str
    filter: str | None = None
    """None for a heading."""
    icon: str | None = None
    tone: Tone = Tone.MUTED
    total: int | None = None
    source: str | None = None


def _entries(overview: Overview) -> Iterator[Entry]:
    def group(name: str, icon: str, tone: Tone = Tone.MUTED) -> Entry:
        total = overview.count(lambda each: each.source == name)
        return Entry(
            visible(name.removeprefix(IMPORT_PREFIX)), filter_term("source", name), icon, tone, total, name
        )

    yield Entry(_("All deliveries"), "", "all", total=overview.count())
    yield Entry(_("Starred"), "is:starred", "star")
    yield Entry(_("Sources"))
    for source in overview.sources:
        yield group(source.name, "test" if source.sandbox else "source", Tone.ACCENT)
    listed = {INBOX.name, *overview.imports, *(source.name for source in overview.sources)}
    yield from (
        group(removed, "source") for removed in sorted({total.source for total in overview.totals} - listed)
    )
    yield group(INBOX.name, "inbox")
    if overview.imports:
        yield Entry(_("Imports"))
        yield from (group(name, "import") for name in overview.imports)
    yield Entry(_("Problems"))
    for text, state, icon, tone, total in (
        (_("Rejected"), "rejected", "bad", Tone.BAD, overview.count(lambda each: each.verdict in REJECTED)),
        (_("Repeats"), "repeat", "repeat", Tone.REPEAT, overview.count(lambda each: each.flags & REPEAT)),
        (
            _("Out of order"),
            "out_of_order",
            "late",
            Tone.WARNING,
            overview.count(lambda each: Flag.OUT_OF_ORDER in each.flags),
        ),
    ):
        yield Entry(text, f"is:{state}", icon, tone if total else Tone.MUTED, total)


class Sidebar(QListWidget):
    chosen = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setAccessibleName(_("Sources and problems"))
        styled(self, role="sidebar")
        self._session = session
        self.entries: list[Entry] = []
        self.setItemDelegate(_EntryPainter(self))
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._refill()
        self.currentRowChanged.connect(self.chosen)
        session.changed.connect(self._refill)

    @property
    def entry(self) -> Entry:
        return self.entries[max(0, self.currentRow())]

    def choose(self, source: str | None) -> None:
        """Selects a source or import by name, or all deliveries if given None."""
        self.setCurrentRow(next((row for row, entry in enumerate(self.entries) if entry.source == source), 0))

    def _refill(self) -> None:
        before = self.entry.filter if self.entries else ""
        old, self.entries = self.entries, list(_entries(self._session.overview))
        filters = [entry.filter for entry in self.entries]
        if filters != [entry.filter for entry in old]:
            self.blockSignals(True)
            self.clear()
            for entry in self.entries:
                item = QListWidgetItem(self)
                if entry.filter is None:
                    item.setFlags(Qt.ItemFlag.NoItemFlags)
            self.setCurrentRow(filters.index(before) if before in filters else 0)
            self.blockSignals(False)
        for position, entry in enumerate(self.entries):  # For screen readers, and to repaint what changed.
            self.item(position).setText(entry.text if entry.total is None else f"{entry.text} {entry.total}")
        if before not in filters:
            self.chosen.emit()


class _EntryPainter(QStyledItemDelegate):
    def __init__(self, sidebar: Sidebar) -> None:
        super().__init__(sidebar)
        self._sidebar, self._run_painter = sidebar, RunPainter(sidebar.font())

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        is_heading = self._sidebar.entries[index.row()].filter is None
        return QSize(100, option.fontMetrics.height() + (24 if is_heading else 14))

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
        if entry.filter is None:
            self._run_painter.paint(painter, [TextRun(entry.text, Tone.MUTED)], rect.adjusted(0, 12, 0, 0))
        else:
            alarming = entry.source is None and entry.tone is not Tone.MUTED
            total = TextRun(
                "" if entry.total is None else format_count(entry.total),
                entry.tone if alarming else Tone.MUTED,
            )
            width = self._run_painter.width(total)
            self._run_painter.paint(painter, [total], rect.adjusted(rect.width() - width, 0, 0, 0))
            name = [TextRun(tone=entry.tone, icon=entry.icon), TextRun(f" {entry.text}")]
            self._run_painter.paint(painter, name, rect.adjusted(0, 0, -width - 4, 0))
        painter.restore()
