"""The one masker, for exports, the API activity and any other text that is shown or handed on."""

import base64
import json
import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from urllib.parse import quote_from_bytes, quote_plus, unquote_to_bytes

from hookscope.masking.fields import mask_fields, unescaped
from hookscope.masking.marker import MASK
from hookscope.masking.names import is_credential
from hookscope.masking.secret_search import WHOLE_WORD_BELOW, SecretSearch, whole_word
from hookscope.model.message import Headers
from hookscope.model.wire import wire_bytes, wire_text

_SHORTEST_TRACED = 6
_MAX_TRACED = 500
_AUTH_SCHEME = re.compile(rb"(?:(?:Basic|Bearer|Digest|Token) +)?", re.IGNORECASE)
_COOKIE = re.compile(rb'(?:\A|;) *+(?!domain=|path=|expires=|max-age=)[^=;]++="?([^;"]{8,})', re.IGNORECASE)


class Masker:
    """Replaces the given secrets and, unless `credentials` is false, whatever is or looks like a credential.

    It remembers the credentials that it has hidden, and hides them wherever they come again. So use one for
    things that belong together, and pass earlier results through `known` once it has seen them all.
    """

    def __init__(
        self, secrets: Iterable[str] | SecretSearch = (), *, credentials: bool = True, mask: str = MASK
    ) -> None:
        self._secrets = secrets if isinstance(secrets, SecretSearch) else SecretSearch(secrets)
        self._credentials, self._mask = credentials, mask.encode()
        self._traced: set[bytes] = set()
        self._spellings: set[bytes] = set()
        self.count = 0
        """How many credentials it has hidden, without their repeats."""

    def text(self, text: str) -> str:
        """Masks any text: a sentence, a URL, JSON or a form."""
        return wire_text(self.data(wire_bytes(text)))

    def data(self, data: bytes, only: Collection[str] | None = None) -> bytes:
        """Masks any bytes, and leaves the rest of them as they are.

        For JSON that carries a secret who knows where, `only` names the keys whose values may stay.
        """
        data = self._secrets.replace(data, self._mask)
        return self._repeats(mask_fields(data, self._hide, only) if self._credentials else data)

    def headers(self, headers: Headers, spared: Collection[bytes] = ()) -> Headers:
        """Masks the headers' values. Those whose lower-case names are `spared` lose only secrets."""
        return tuple(
            (
                name,
                self._secrets.replace(value, self._mask)
                if name.lower() in spared
                else self._header(name, value),
            )
            for name, value in headers
        )

    def known(self, data: bytes) -> bytes:
        """Masks only the secrets, and the credentials that have been hidden so far."""
        return self._repeats(self._secrets.replace(data, self._mask))

    def _header(self, name: bytes, value: bytes) -> bytes:
        if not (self._credentials and value and is_credential(name)):
            return self.data(value)
        start = match.end() if (match := _AUTH_SCHEME.match(value)) else 0
        scheme, credential = value[:start], value[start:]
        if b"cookie" in name.lower():
            for cookie in _COOKIE.findall(value):
                self._trace(cookie)
        elif scheme.lower().startswith(b"basic"):
            with suppress(ValueError):
                user, _colon, password = base64.b64decode(credential).partition(b":")
                self._trace(password or user)
        return scheme + self._hide(credential, True)

    def _hide(self, credential: bytes, trace: bool) -> bytes:
        if credential != self._mask:
            self.count += 1
            if trace and self._mask not in credential:
                self._trace(credential)
                self._trace(credential.partition(b":")[2])  # The password of "user:password".
        return self._mask

    def _trace(self, credential: bytes) -> None:
        """Remembers a credential, as it is written and in its usual other spellings."""
        if (
            len(credential) < _SHORTEST_TRACED
            or len(self._traced) == _MAX_TRACED
            or credential in self._traced
        ):
            return
        self._traced.add(credential)
        for plain in {credential, unquote_to_bytes(credential), unescaped(credential)}:
            in_json = json.dumps(wire_text(plain))[1:-1].encode()
            in_urls = quote_from_bytes(plain, "").encode(), quote_plus(plain).encode()
            self._spellings |= {plain, in_json, in_json.replace(b"/", b"\\/"), *in_urls}

    def _repeats(self, data: bytes) -> bytes:
        if not self._spellings:
            return data
        for each in sorted((each for each in self._spellings if each in data), key=len, reverse=True):
            if len(each) >= WHOLE_WORD_BELOW:
                data = data.replace(each, self._mask)
            else:
                data = re.sub(whole_word(re.escape(each)), self._mask, data)
        return data
