"""Takes secrets and credentials out of a set-up, and puts a workspace's own back where they were."""

import re
from collections.abc import Iterable
from typing import Any

from hookscope.masking.fields import mask_fields
from hookscope.masking.marker import MASK
from hookscope.masking.masker import Masker
from hookscope.masking.names import is_credential
from hookscope.model.filter_text import read_terms
from hookscope.usecases.setup_file.schema import Table

_ORIGIN = re.compile(r"(?:\w+://)?[^/?#]*")
_WORD = re.compile(r"[^\s/?&=#;,]+")
# Slack, Discord and many others put the token in the path, where no name gives it away.
_RANDOM = re.compile(r"(?=.*\d)[A-Za-z0-9]{16,}|(?:[a-z]*+[A-Z]){8}[A-Za-z]*+|\d{12,}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_TEMPLATE = re.compile(r"(?:\w+ )?\{.*\}")
_AUTH_SCHEME = re.compile(r"(?:bearer|basic) ", re.IGNORECASE)
_NEVER_SECRET = ("vendor", "extends", "secrets", "api_key_env", "settings_env", "secret_env", "supply")


def is_credential_header(name: str, value: str) -> bool:
    return bool(value.strip() and (is_credential(name) or _AUTH_SCHEME.match(value.strip())))


class Redactor:
    """Hides the given secrets, and whatever is named or shaped like a credential."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._masker = Masker(secrets, credentials=False)

    def setup(self, table: Table) -> Table:
        redacted = dict(table)
        for key, redact in (
            ("filters", self._filter),
            ("sources", self._source),
            ("profiles", self._value),
            ("scenarios", self._value),
        ):
            if key in table:
                redacted[key] = {name: redact(each) for name, each in table[key].items()}
        return redacted | ({"expect": self._value(table["expect"])} if "expect" in table else {})

    def _source(self, table: Table) -> Table:
        redacted: Table = self._value({key: each for key, each in table.items() if key != "destinations"})
        for name, destination in table.get("destinations", {}).items():
            own = redacted.setdefault("destinations", {})[name] = self._value(destination)
            for header, value in own.get("headers", {}).items():
                own["headers"][header] = _without_tokens(value)
        return redacted

    def _value(self, value: Any, key: str = "", parent: str = "") -> Any:
        named_by_user = parent in ("headers", "values", "set", "where")
        if key in _NEVER_SECRET and not named_by_user:
            return value
        if isinstance(value, dict):
            inner = parent if parent == "where" else key
            return {name: self._value(each, name, inner) for name, each in value.items()}
        if isinstance(value, list):
            return [self._value(each, key, parent) for each in value]
        if not isinstance(value, str):
            return value
        if named_by_user and is_credential_header(key, value) and not _TEMPLATE.fullmatch(value):
            return MASK
        if key in ("url", "api_url", "signed_url"):
            return self.url(value)
        if key in ("filter", "documents"):
            return self._filter(value)
        return self._text(value) if named_by_user or key == "body" else self._masker.text(value)

    def url(self, url: str) -> str:
        rest = _ORIGIN.sub("", url, count=1)
        origin = re.sub(r"//.*@", f"//{MASK}@", url.removesuffix(rest))
        return self._masker.text(origin) + _without_tokens(self._text(rest))

    def _filter(self, text: str) -> str:
        for term in reversed(read_terms(text)):
            if is_credential(term.name) and term.values not in (("",), ("*",)):
                text = f"{text[: term.start]}{'-' * term.negated}{term.field}:{MASK}{text[term.end :]}"
        return self._text(text)

    def _text(self, text: str) -> str:
        def hide(credential: bytes, _trace: bool) -> bytes:
            return credential if _TEMPLATE.fullmatch(credential.decode("utf-8", "replace")) else MASK.encode()

        return mask_fields(self._masker.data(text.encode()), hide).decode("utf-8", "replace")


def _without_tokens(text: str) -> str:
    return _WORD.sub(lambda word: MASK if _looks_random(word[0]) else word[0], text)


def _looks_random(word: str) -> bool:
    mixed = len(word) >= 20 and all(re.search(each, word) for each in ("[a-z]", "[A-Z]", r"\d"))
    return mixed or bool(_UUID.search(word)) or any(map(_RANDOM.fullmatch, re.split(r"[\W_]+", word)))


def restored(given: Any, own: Any, own_redacted: Any) -> Any:
    """Returns a file's value with each redacted text replaced by the workspace's own, if that fits it whole.

    A credential is never spliced into other text, which could send it somewhere new.
    """
    if isinstance(given, dict) and isinstance(own, dict):
        return {key: restored(each, own.get(key), own_redacted.get(key)) for key, each in given.items()}
    if isinstance(given, list) and isinstance(own, list):
        return [*map(restored, given, own, own_redacted), *given[len(own) :]]
    if isinstance(given, str) and isinstance(own, str) and MASK in given:
        return own if given == own_redacted or _fits(given, own) else given
    return given


def _fits(redacted: str, text: str) -> bool:
    first, *middle, last = redacted.split(MASK)
    if not text.startswith(first):
        return False
    at = len(first)
    for piece in middle:
        if (found := text.find(piece, at)) < 0:
            return False
        at = found + len(piece)
    return text[at:].endswith(last)
