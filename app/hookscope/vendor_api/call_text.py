"""Writes a call and its reply as the API activity shows them, with credentials masked."""

import re
from collections.abc import Collection
from http.client import responses

from hookscope.content.json_tokens import is_json
from hookscope.i18n import _
from hookscope.masking.masker import Masker
from hookscope.model.message import Headers
from hookscope.model.request import Request
from hookscope.model.response import Response
from hookscope.text import format_size, shortened, visible

MASK = "••••••••"

_MAX_RECORDED = 32_000
_PLAIN_HEADER = re.compile(rb"content-(type|length)|date|server|retry-after|.*(ratelimit|request-id).*", re.I)


def request_text(masker: Masker, request: Request, url: str) -> str:
    return _text(f"{request.method} {url}", masker.headers(request.headers), masker.data(request.body))


def reply_text(masker: Masker, response: Response, only: Collection[str] | None) -> str:
    """Returns a reply as text, with every header masked that is not known to be harmless.

    For a reply that carries a secret who knows where, `only` names the keys whose values may stay.
    """
    if response.status is None:
        return masker.text(response.error or "")
    headers = tuple(
        (name, value if _PLAIN_HEADER.fullmatch(name) else MASK.encode())
        for name, value in masker.headers(response.headers)
    )
    if only is None or not response.body or is_json(response.body):
        body = masker.known(masker.data(response.body, only))
    else:
        withheld = _("({size} that is not JSON, and may hold a secret)")
        body = withheld.format(size=format_size(len(response.body))).encode()
    return _text(f"{response.status} {responses.get(response.status, '')}", headers, body)


def _text(first_line: str, headers: Headers, body: bytes) -> str:
    lines = [first_line, *(f"{visible(name)}: {visible(value)}" for name, value in headers)]
    return shortened("\n".join([*lines, "", body.decode("utf-8-sig", "replace")]).strip(), _MAX_RECORDED)
