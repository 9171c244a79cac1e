"""Shows a page of the manual. Qt reads its Markdown, and this adds anchors, spacing and colours."""

import re
from collections.abc import Iterator

from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtGui import (
    QImage,
    QTextBlock,
    QTextBlockFormat,
    QTextCharFormat,
    QTextCursor,
    QTextDocument,
    QTextFormat,
    QTextFrameFormat,
    QTextLength,
    QTextTable,
    QTextTableCellFormat,
)
from PySide6.QtWidgets import QFrame, QTextBrowser

from hookscope.gui.theme import colour, mono_font

_CODE_BEFORE_A_TABLE = re.compile(r"^((?:```|    .*)\n\n)(?=\|)", re.MULTILINE)
_IMAGE_WIDTH = 700
_FULL_WIDTH = QTextLength(QTextLength.Type.PercentageLength, 100)


class PageView(QTextBrowser):
    """Follows links between pages, and opens a link to the web in the system's browser."""

    def __init__(self) -> None:
        super().__init__(openExternalLinks=True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.document().setDocumentMargin(24)
        self.sourceChanged.connect(self._on_source)

    def loadResource(self, kind: int, name: QUrl | str) -> QImage | str | None:
        found = super().loadResource(kind, name)
        if not found:  # On leaving a page, Qt asks for its images once more, from the next page's folder.
            return None
        content = bytes(found)
        if kind != QTextDocument.ResourceType.ImageResource:
            return _adapted_for_qt(content.decode())
        ratio, smoothly = self.devicePixelRatio(), Qt.TransformationMode.SmoothTransformation
        image = QImage.fromData(content).scaledToWidth(round(_IMAGE_WIDTH * ratio), smoothly)
        image.setDevicePixelRatio(ratio)
        return image

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() == QEvent.Type.PaletteChange:
            self._style()

    def _on_source(self, url: QUrl) -> None:
        self._style()
        self.scrollToAnchor(url.fragment())

    def _style(self) -> None:
        document = self.document()
        batch = QTextCursor(document)
        batch.beginEditBlock()  # The page is then laid out once.
        for block in self._blocks():
            _style_block(block)
            for span in block.textFormats():
                _style_span(block, span.start, span.length, span.format)
        for frame in document.rootFrame().childFrames():
            if isinstance(frame, QTextTable):
                _style_table(frame)
        batch.endEditBlock()

    def _blocks(self) -> Iterator[QTextBlock]:
        return map(self.document().findBlockByNumber, range(self.document().blockCount()))


def heading_anchor(heading: str) -> str:
    """Returns the name by which links refer to a heading, as GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def _adapted_for_qt(markdown: str) -> str:
    """Qt shows the backslash of a table's escaped pipe, and spoils a table that follows a code block."""
    return _CODE_BEFORE_A_TABLE.sub("\\1\u200b\n\n", markdown.replace("\r", "")).replace("\\|", "|")


def _is_code(block: QTextBlock) -> bool:
    return block.isValid() and block.blockFormat().hasProperty(QTextFormat.Property.BlockCodeLanguage)


def _style_block(block: QTextBlock) -> None:
    cursor, style = QTextCursor(block), QTextBlockFormat()
    above, below = (0, 0) if cursor.currentTable() else (3, 3) if block.textList() else (10, 10)
    if level := block.blockFormat().headingLevel():
        above = 0 if level == 1 else 24
    elif _is_code(block):
        above, below = (0 if _is_code(each) else 10 for each in (block.previous(), block.next()))
        style.setBackground(colour("text_wash"))
        style.setNonBreakableLines(False)
    style.setTopMargin(above)
    style.setBottomMargin(below)
    cursor.mergeBlockFormat(style)


def _style_span(block: QTextBlock, start: int, length: int, own: QTextCharFormat) -> None:
    style = QTextCharFormat()
    if own.isImageFormat():
        style.setProperty(QTextFormat.Property.ImageMaxWidth, _FULL_WIDTH)
    if own.fontFixedPitch() or _is_code(block):
        style.setFontFamilies(mono_font().families())
        style.setFontPointSize(mono_font().pointSizeF())
    if own.anchorHref():
        style.setForeground(colour("accent"))
    if block.blockFormat().headingLevel() and start == 0:
        style.setAnchor(True)
        style.setAnchorNames([heading_anchor(block.text())])
    if not style.isEmpty():
        cursor = QTextCursor(block)
        cursor.setPosition(block.position() + start)
        cursor.setPosition(block.position() + start + length, QTextCursor.MoveMode.KeepAnchor)
        cursor.mergeCharFormat(style)


def _style_table(table: QTextTable) -> None:
    style = table.format()
    style.setBorderCollapse(True)
    style.setBorderStyle(QTextFrameFormat.BorderStyle.BorderStyle_Solid)
    style.setBorderBrush(colour("edge"))
    style.setBorder(1)
    style.setCellSpacing(0)
    style.setCellPadding(6)
    style.setTopMargin(10)
    style.setWidth(_FULL_WIDTH)
    table.setFormat(style)
    heading = QTextTableCellFormat()
    heading.setBackground(colour("window"))
    for column in range(table.columns()):
        table.cellAt(0, column).setFormat(heading)
