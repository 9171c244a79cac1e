"""Headers and body, to edit before a replay."""

from PySide6.QtGui import QShowEvent, QSyntaxHighlighter, QTextOption
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from hookscope.content.editable_request import MAX_EDITED, EditableRequest, indented_json
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone, colour
from hookscope.gui.widgets.code import Highlighter, http_spans, json_spans
from hookscope.gui.widgets.controls import button, editor, label, paragraph
from hookscope.gui.widgets.layout import STRETCH, column, row
from hookscope.gui.widgets.text_runs import utf16_length
from hookscope.i18n import _
from hookscope.model.request import Request
from hookscope.text import format_size

_MAX_COLOURED = 16 << 10


class _SyntaxHighlighter(QSyntaxHighlighter):
    def __init__(self, widget: QPlainTextEdit, spans: Highlighter) -> None:
        super().__init__(widget.document())
        self._spans = spans

    def highlightBlock(self, text: str) -> None:
        for start, end, tone in self._spans(text):
            self.setFormat(utf16_length(text[:start]), utf16_length(text[start:end]), colour(tone))


class RequestEditor(QWidget):
    """Edits a request's headers and body. It is filled when first shown, since most replays edit nothing."""

    def __init__(self, session: Session, original: Request, edited: Request | None) -> None:
        super().__init__()
        self._session, self._request = session, edited or original
        self._draft: EditableRequest | None = None
        self._asked = False
        self.headers, self.body = editor(_("Headers"), mono=True), editor(_("Body"), mono=True)
        self._indent = button(_("Indent the JSON"), self._reindent, "link")
        self._note = paragraph(tone=Tone.MUTED)
        for each in (self.headers, self.body):
            each.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
        restore = button(_("Discard the edits"), lambda: self._load(original), "link")
        above_body = row(label(_("Body"), "strong"), STRETCH, self._indent, restore)
        parts = (label(_("Headers"), "strong"), (self.headers, 2), above_body, (self.body, 3), self._note)
        self.setLayout(column(*parts, spacing=4))
        self.setEnabled(False)
        _SyntaxHighlighter(self.headers, http_spans)
        self._body_colours = _SyntaxHighlighter(self.body, json_spans)

    def request(self) -> Request:
        """Returns the edited request. Raises `HookscopeError` for a header line that cannot be parsed."""
        if self._draft is None:
            return self._request
        return self._draft.edited(
            _text_of(self.headers), None if self._draft.body is None else _text_of(self.body)
        )

    def showEvent(self, event: QShowEvent) -> None:
        if not self._asked:
            self._asked = True
            self._load(self._request)
        super().showEvent(event)

    def _load(self, request: Request) -> None:
        self._session.jobs.run(lambda _progress: EditableRequest(request), self._fill, owner=self)

    def _fill(self, draft: EditableRequest) -> None:
        self._draft = draft
        coloured = draft.is_json and len(draft.body or "") <= _MAX_COLOURED
        self._body_colours.setDocument(self.body.document() if coloured else None)
        self.headers.setPlainText(draft.headers)
        self.body.setPlainText(draft.body or "")
        self.setEnabled(True)
        self.body.setEnabled(draft.body is not None)
        self._indent.setVisible(draft.is_json)
        if draft.body is None:
            note = _("A body over {size} cannot be edited here. It is sent as it is.")
            self._note.setText(note.format(size=format_size(MAX_EDITED)))
        elif "⟦" in draft.headers + draft.body:
            self._note.setText(_("⟦0d⟧ stands for bytes, in hex. An empty ⟦⟧ joins a long line to the next."))
        self._note.setVisible(bool(self._note.text()))

    def _reindent(self) -> None:
        text = _text_of(self.body)

        def put(indented: str) -> None:
            if _text_of(self.body) == text:
                self.body.selectAll()
                self.body.insertPlainText(indented)  # Unlike setPlainText, this can be undone.
                self.body.verticalScrollBar().setValue(0)

        self._session.jobs.run(lambda _progress: indented_json(text), put, owner=self)


def _text_of(widget: QPlainTextEdit) -> str:
    """Returns an editor's exact text. `toPlainText` would turn a no-break space into a space."""
    return widget.document().toRawText().replace("\u2029", "\n").replace("\u2028", "\n")
