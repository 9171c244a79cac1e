"""Takes credentials and secrets out of what is about to be exported."""

import re
from collections.abc import Collection, Iterable
from enum import Enum
from typing import Any, TypeVar, cast
from urllib.parse import quote, unquote_to_bytes

from msgspec import Struct
from msgspec.structs import astuple, replace

from hookscope.formats.capture import wire_bytes, wire_text
from hookscope.formats.export_item import ExportItem
from hookscope.model.message import Headers, without_headers
from hookscope.model.request import Request
from hookscope.model.response import Response
from hookscope.model.send_attempt import SendAttempt
from hookscope.text import visible

T = TypeVar("T")
M = TypeVar("M", Request, Response)

MASK = b"REDACTED"
SHORTEST_SECRET = 8
"""A shorter text turns up by chance, and masking it would ruin deliveries that never held it."""

_MAX_TRACED = 200
_CREDENTIAL = re.compile(
    rb"authori[sz]ation|authenticat|cookie|token|secret|passw|credential|session|jwt|oidc|assertion|bearer"
    rb"|(?:api|access|private|license|app|auth)key|(?<![a-z])auth(?![a-z])"
    rb"|(?<![a-z])(?<!idempotency.)(?:key|pass|pwd)\Z",
    re.IGNORECASE,
)
_ALSO_IN_A_QUERY = (b"code", b"sig")
_PARAMETER = re.compile(rb"(?<=[?&])([^=?&#\s]{1,200}+=)([^&#\s]++)")
_USER_IN_URL = re.compile(rb"(?<=://)[^/?#@\s]++(?=@)")
_AUTH_SCHEME = re.compile(rb"(?:(?:Basic|Bearer|Digest|Token) )?", re.IGNORECASE)


class ExportMasker:
    """Masks the items of an export: secrets always, and other credentials unless `credentials` is false."""

    def __init__(self, secrets: Iterable[str], *, credentials: bool = True) -> None:
        forms = {wire_bytes(each) for secret in secrets for each in _secret_forms(secret)}
        self._secrets = _longest_first(forms)
        self._credentials = credentials
        self._found: list[bytes] = []
        self.masked = 0
        """How many credentials were masked."""
        self.altered: list[int] = []
        """The deliveries whose body held a secret."""

    def __call__(self, item: ExportItem, signature_headers: Collection[bytes] = ()) -> ExportItem:
        self._found = []
        arrival, request = item.arrival, item.arrival.request
        target = _mask_bytes(self._secrets, self._in_urls(request.target))
        headers = self._headers(request.headers, signature_headers)
        request = _mask_message(self._secrets, replace(request, target=target, headers=headers))
        if altered := request.body != arrival.request.body:
            self.altered.append(item.delivery.id)
        arrival = replace(arrival, request=request, lossy=arrival.lossy or altered)
        # A handler may echo a credential in its reply, and a note may quote one.
        hidden = _longest_first({*self._secrets, *self._found[:_MAX_TRACED]})
        note = _mask_texts(hidden, item.delivery.note)
        described = replace(
            item, delivery=replace(item.delivery, target=visible(target), note=note), replies=()
        )
        replies = [self._reply(each, hidden) for each in item.replies]
        return replace(_mask_texts(self._secrets, described), arrival=arrival, replies=replies)

    def _reply(self, reply: SendAttempt, hidden: list[bytes]) -> SendAttempt:
        response = reply.response
        response = _mask_message(hidden, replace(response, headers=self._headers(response.headers, ())))
        url = wire_text(self._in_urls(wire_bytes(reply.url)))
        return _mask_texts(hidden, replace(reply, url=url, response=response))

    def _headers(self, headers: Headers, spared: Collection[bytes]) -> Headers:
        if not self._credentials:
            return headers
        return tuple(
            (name, value if name.lower() in spared else self._header(name, value)) for name, value in headers
        )

    def _header(self, name: bytes, value: bytes) -> bytes:
        if not (value and _CREDENTIAL.search(name)):
            return self._in_urls(value)
        scheme = match[0] if (match := _AUTH_SCHEME.match(value)) else b""
        if b"cookie" in name.lower():
            self._found += [cookie.partition(b"=")[2] for cookie in value.split(b";")]
        return scheme + self._hide(value[len(scheme) :])

    def _in_urls(self, text: bytes) -> bytes:
        if not self._credentials or (b"?" not in text and b"@" not in text):
            return text
        return _PARAMETER.sub(self._parameter, _USER_IN_URL.sub(lambda user: self._hide(user[0]), text))

    def _parameter(self, match: re.Match[bytes]) -> bytes:
        name = unquote_to_bytes(match[1][:-1]).lower()
        return (
            match[1] + self._hide(match[2])
            if _CREDENTIAL.search(name) or name in _ALSO_IN_A_QUERY
            else match[0]
        )

    def _hide(self, credential: bytes) -> bytes:
        self._found.append(credential)
        self.masked += 1
        return MASK


def _secret_forms(secret: str) -> set[str]:
    return {
        secret,
        secret.rpartition("whsec_")[2],
        quote(secret, "", errors="surrogateescape"),
        secret.replace("/", "\\/"),
    }


def _longest_first(texts: Iterable[bytes]) -> list[bytes]:
    return sorted((each for each in texts if len(each) >= SHORTEST_SECRET), key=len, reverse=True)


def _mask_bytes(hidden: list[bytes], data: bytes) -> bytes:
    for each in hidden:
        data = data.replace(each, MASK)
    return data


def _mask_message(hidden: list[bytes], message: M) -> M:
    if not hidden:
        return message
    headers, body = message.headers, message.body
    content = message.decoded_body() or body
    if (cleared := _mask_bytes(hidden, content)) != content:
        headers, body = (
            headers if content is body else without_headers(headers, {b"content-encoding"}),
            cleared,
        )
    return replace(
        message, headers=tuple((name, _mask_bytes(hidden, value)) for name, value in headers), body=body
    )


def _mask_texts(hidden: list[bytes], value: T) -> T:
    """Masks every text in a structure, so that a field added later cannot be forgotten."""
    if not hidden:
        return value
    cleared: Any = value
    if isinstance(value, str) and not isinstance(value, Enum):
        cleared = wire_text(_mask_bytes(hidden, wire_bytes(value)))
    elif isinstance(value, list | tuple):
        cleared = type(value)(_mask_texts(hidden, each) for each in value)
    elif isinstance(value, Struct) and not isinstance(value, Request):
        cleared = type(value)(*(_mask_texts(hidden, each) for each in astuple(value)))
    return cast(T, cleared)
