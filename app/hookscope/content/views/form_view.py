"""A URL-encoded form: each field as it was sent, with what it means below it."""

import re
from functools import partial

from hookscope.content.search_text import FORM_TYPE
from hookscope.content.views.base import Content, InnerContent, Rendering, Role, TreeNode, count_text, decode
from hookscope.i18n import _
from hookscope.model.wire import form_decoded, wire_text
from hookscope.text import visible

_FIRST_FIELD = re.compile(rb"&*[^=&<{\"\r\n]+[=&]")
_HALF_AN_ESCAPE = re.compile(rb"%\w?\Z")


class FormView:
    """Fits what says that it is a form and starts like one: `curl -d` says so of any body."""

    def fits(self, content: Content) -> bool:
        is_form = content.media_type == FORM_TYPE.decode()
        return is_form and bool(_FIRST_FIELD.match(content.start)) and not content.binary

    def render(self, content: Content, inner: InnerContent) -> Rendering:
        fields, charset = content.start.split(b"&"), content.parameter("charset")
        rows, lines = [], []
        for number, field in enumerate(fields, 1):
            if not field:
                continue
            cut = content.cut and number == len(fields)
            name, _equals, sent = field.partition(b"=")
            key, value = form_decoded(name), form_decoded(_HALF_AN_ESCAPE.sub(b"", sent) if cut else sent)
            row = TreeNode(wire_text(name), wire_text(sent) + "…" * cut, read=partial(wire_text, value))
            row.step = None if cut else wire_text(key) or None
            row.children = inner.document(decode(key, charset), value, cut=cut)
            lines.append(wire_text(field))
            if not row.children and (meaning := decode(value, charset)) != wire_text(sent):
                row.children = [TreeNode(_("decoded"), meaning)]
                lines.append(f"  → {visible(meaning)}")
            rows.append(row)
        count = count_text(len(rows), cut=content.cut)
        tree = TreeNode(
            "", f"{{{count}}}", Role.STRUCTURE, rows, nests=True, cut=content.cut, read=content.text
        )
        return Rendering(_("Form"), tree, "\n".join(lines))
