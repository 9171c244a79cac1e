"""Taking credentials out of a call and its reply, before either is shown or kept."""

import json
import re
from collections.abc import Collection, Iterable

from hookscope.content import json_tokens
from hookscope.i18n import _
from hookscope.model.message import Headers
from hookscope.text import format_size, visible

MASK = "••••••••"

_SENSITIVE_NAME = re.compile(
    r"secret|token|passw|credential|authoriz|cookie|(api|signing|private).?key", re.I
)
_SHORT = 8
_LOOKS_SECRET = r"\w{0,8}whsec_[\w+/=-]+|\bntt_[\w-]+|(?<=Bearer )[\w.~+/=-]{8,}"
_PLAIN_HEADER = re.compile(rb"content-(type|length)|date|server|retry-after|.*(ratelimit|request-id).*", re.I)


class ApiMasker:
    """Masks known credentials, and whatever looks like one, in an API call's headers and bodies."""

    def __init__(self, credentials: Iterable[str]) -> None:
        forms = {
            form
            for each in credentials
            for form in (each, json.dumps(each)[1:-1], json.dumps(each)[1:-1].replace("/", "\\/"))
        }
        # A short one counts only as a whole word, or it would eat into error codes.
        patterns = [
            re.escape(each) if len(each) >= _SHORT else rf"(?<!\w){re.escape(each)}(?!\w)"
            for each in sorted(forms - {""}, key=len, reverse=True)
        ]
        self._credentials = re.compile("|".join([*patterns, _LOOKS_SECRET]))

    def text(self, text: str) -> str:
        return self._credentials.sub(MASK, text)

    def request_headers(self, headers: Headers) -> list[str]:
        return [self.text(f"{visible(name)}: {visible(value)}") for name, value in headers]

    def reply_headers(self, headers: Headers) -> list[str]:
        """Returns a response's header lines, with every value masked that is not known to be harmless."""
        kept = ((name, value if _PLAIN_HEADER.fullmatch(name) else MASK.encode()) for name, value in headers)
        return self.request_headers(tuple(kept))

    def body(self, body: bytes, only: Collection[str] | None = None) -> str:
        """Returns a body as text, with its credentials masked.

        For a reply that carries a secret who knows where, `only` names the keys whose values may stay.
        """
        text = body.decode("utf-8-sig", "replace")
        if not json_tokens.is_json(body):
            if only is None or not body:
                return self.text(text)
            return _("({size} that is not JSON, and may hold a secret)").format(size=format_size(len(body)))
        top = json_tokens.outline(text)
        stack = [(top, "", False)]
        while stack:
            node, name, sensitive = stack.pop()
            name = json_tokens.unquoted(node.key) if node.key else name
            sensitive = sensitive or bool(_SENSITIVE_NAME.search(name))
            stack += [(child, name, sensitive) for child in node.children]
            hidden = sensitive or (only is not None and name not in only)
            if hidden and not node.nests and node.token not in ("true", "false", "null"):
                node.token = f'"{MASK}"'
        return self.text(json_tokens.compact(top))
