"""A body as a tree, as highlighted text, or in hex."""

from PySide6.QtWidgets import QStackedWidget, QWidget

from hookscope.content.preview import PREVIEW, BodyPreview, preview_note
from hookscope.gui.detail.body_tree import BodyTree
from hookscope.gui.jobs import LatestJob
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.code import CodeView, body_spans, hex_spans
from hookscope.gui.widgets.controls import action, button_group, tool
from hookscope.gui.widgets.dialogs import choose_file_to_save
from hookscope.gui.widgets.layout import STRETCH, column, panel, row
from hookscope.gui.widgets.notices import EmptyState, Notice, NoticeActions
from hookscope.i18n import _
from hookscope.model.message import MAX_BODY
from hookscope.model.request import Request
from hookscope.text import format_size

_TREE, _TEXT, _HEX = range(3)
_MAX_SHOWN = 1 << 20
_FILE_NAMES = {"JSON": "body.json", "XML": "body.xml"}


class BodyView(QWidget):
    """Shows a request's body as a tree, as text or in hex."""

    def __init__(self, session: Session, *, own_toolbar: bool = True) -> None:
        """Builds the view. If `own_toolbar` is false, the caller must place `toolbar`."""
        super().__init__()
        self._session, self._latest_job = session, LatestJob(session.jobs, self)
        self._request: Request | None = None
        self.preview: BodyPreview | None = None
        self._preferred = _TREE
        self.tree, self.text, self.notice = BodyTree(_("Body")), CodeView(_("Body")), Notice("banner")
        self._empty_state, self._pages = EmptyState("document", _("The body is empty")), QStackedWidget()
        for page in (self.tree, self.text, self._empty_state):
            self._pages.addWidget(page)
        self.modes = button_group(self, _("Tree"), _("Text"), _("Hex"))
        self.modes.idClicked.connect(self._prefer)
        copy = tool(action(self, _("Copy the body"), self._copy, icon="copy"), with_text=False)
        save = tool(action(self, _("Save the body…"), self._save, icon="import"), with_text=False)
        self.toolbar = panel(row(STRETCH, *self.modes.buttons(), copy, save, margins=(0, 0, 8, 2), spacing=2))
        self.setLayout(column(*[self.toolbar] * own_toolbar, self.notice, (self._pages, 1), spacing=0))

    def show_request(self, request: Request) -> None:
        if request != self._request:
            self._request = request
            self._prepare(request, PREVIEW)

    def _prepare(self, request: Request, limit: int) -> None:
        self._latest_job.run(lambda _progress: BodyPreview(request, limit), self._show)

    def _prefer(self, mode: int) -> None:
        self._preferred = mode
        if self.preview:
            self._show_as(self.preview, mode)

    def _show(self, preview: BodyPreview) -> None:
        self.preview = preview
        self.modes.button(_TREE).setEnabled(preview.tree is not None)
        mode = _HEX if preview.binary else max(self._preferred, _TREE if preview.tree else _TEXT)
        self.modes.button(mode).setChecked(True)
        self._show_as(preview, mode)

    def _show_as(self, preview: BodyPreview, mode: int) -> None:
        if not preview.wire:
            self._pages.setCurrentWidget(self._empty_state)
        elif mode == _TREE and preview.tree:
            self.tree.show_node(preview.tree, has_fields=preview.has_fields)
            self._pages.setCurrentWidget(self.tree)
        else:
            text_spans = body_spans if preview.tree else None
            self.text.show_text(*((preview.hex, hex_spans) if mode == _HEX else (preview.text, text_spans)))
            self._pages.setCurrentWidget(self.text)
        self._explain(preview, mode)

    def _explain(self, preview: BodyPreview, mode: int) -> None:
        notes = [preview.flaw] if preview.flaw and mode != _HEX else []
        buttons: NoticeActions = []
        size = len(preview.wire if mode == _HEX else preview.content)
        if preview.undecodable:
            note = _(
                "This compressed body cannot be decoded: it is damaged, cut short, or inflates past {limit}."
            )
            notes.append(note.format(limit=format_size(MAX_BODY)))
        elif preview.inflated and mode != _HEX:
            note = _("Decompressed from {size}. Hex shows the bytes as sent.")
            notes.append(note.format(size=format_size(len(preview.wire))))
        if size > preview.limit and (request := self._request):
            notes.append(preview_note(preview.limit, size) if mode == _HEX else preview.note)
            more = [(_("Show more"), lambda: self._prepare(request, preview.limit * 4))]
            buttons = [*more * (preview.limit < _MAX_SHOWN), (_("Save all…"), self._save)]
        if notes:
            self.notice.say(" ".join(notes), Tone.MUTED, buttons)
        else:
            self.notice.hide()

    def _copy(self) -> None:
        if self.preview:
            self._session.copy(self.preview.content.decode("utf-8", "replace"))

    def _save(self) -> None:
        if preview := self.preview:
            name = "body.bin" if preview.inflated else _FILE_NAMES.get(preview.format, "body.bin")
            choose_file_to_save(self, name, lambda path: self._session.save(path, preview.wire))
