"""The tabs that every delivery has: body, headers, signature and the raw request."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtWidgets import QMenu

from hookscope.content.preview import PREVIEW, preview_note
from hookscope.gui.deliveries.field_menu import offer_field
from hookscope.gui.detail.body import BodyView
from hookscope.gui.detail.signature import SignatureView
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.code import CodeView, http_spans
from hookscope.gui.widgets.controls import action, on_context_menu
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.wire import wire_text
from hookscope.text import visible
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.sources.manage import change_source
from hookscope.vendors.envelope import order_value
from hookscope.vendors.payload import HEADER_FIELD
from hookscope.vendors.request_fields import body_field, header_field

Header = tuple[bytes, bytes]


def install(window: MainWindow) -> None:
    detail = window.deliveries.detail
    body, signature, raw = BodyView(window.session, own_toolbar=False), SignatureView(), CodeView(_("Raw"))
    headers: Table[Header] = Table(_("Headers"), [_("Name"), _("Value")], _header_cells)
    headers.setHeaderHidden(True)
    detail.add_tab(_("Body"), body, lambda shown: body.show_request(shown.arrival.request), 0)
    detail.add_tab(_("Headers"), headers, lambda shown: headers.show_all(shown.arrival.request.headers), 1)
    detail.add_tab(_("Signature"), signature, signature.show_delivery, 2)
    detail.add_tab(_("Raw"), raw, lambda shown: raw.show_text(_raw_text(shown), http_spans), 3)
    detail.tabs.setCurrentIndex(0)
    detail.tabs.setCornerWidget(body.toolbar)
    body.toolbar.show()
    detail.tabs.currentChanged.connect(lambda: body.toolbar.setVisible(detail.tabs.currentWidget() is body))

    def offer_for_body(menu: QMenu) -> None:
        if item := body.tree.chosen:
            is_field = bool(item.steps) and not item.node.nests
            if item.steps and is_field:
                offer_field(window, menu, body_field(item.steps), item.node.value)
            in_json = bool(body.preview and body.preview.is_json)
            _offer_to_copy_or_use(window, menu, item.field, item.value, usable=is_field and in_json)

    def offer_for_header(menu: QMenu) -> None:
        if header := headers.chosen:
            offer_field(window, menu, header_field(wire_text(header[0])), wire_text(header[1]))
            _offer_to_copy_or_use(window, menu, HEADER_FIELD + visible(header[0]), visible(header[1]))

    on_context_menu(body.tree, offer_for_body)
    on_context_menu(headers, offer_for_header)


def _header_cells(header: Header) -> list[Cell]:
    return [Cell(visible(header[0]), Tone.ACCENT, mono=True), Cell(visible(header[1]), mono=True)]


def _raw_text(inspection: Inspection) -> str:
    request = inspection.arrival.request
    text = visible(request.head().replace(b"\r\n", b"\n") + request.body[:PREVIEW], keep_lines=True)
    if len(request.body) > PREVIEW:
        text += "\n\n… " + preview_note(PREVIEW, len(request.body))
    return text


def _offer_to_copy_or_use(
    window: MainWindow, menu: QMenu, field: str, value: str, *, usable: bool = True
) -> None:
    session, inspection = window.session, window.deliveries.detail.inspection
    menu.addSeparator()
    menu.addAction(action(menu, _("Copy value"), lambda: session.copy(value), icon="copy"))
    menu.addAction(action(menu, _("Copy field name"), lambda: session.copy(visible(field))))
    if not (usable and inspection and (source := session.overview.source(inspection.delivery.source))):
        return
    menu.addSeparator()
    for text, changed, fits in (
        (
            _("Use as the document id of {source}"),
            replace(source, document_field=field),
            value not in ("", "true", "false", "null"),  # None of these is read as an id.
        ),
        (
            _("Use as the order field of {source}"),
            replace(source, order_field=field),
            order_value(value) is not None,
        ),
    ):
        work = partial(change_source, session.workspace, changed)
        use = action(
            menu, text.format(source=source.name), partial(session.jobs.run, work, label=_("Flagging again"))
        )
        use.setEnabled(fits)
        menu.addAction(use)
