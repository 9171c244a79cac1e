"""Takes the tokens and passwords that Hookscope holds out of a request, and puts them back."""

import base64
import json
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from urllib.parse import quote, quote_plus, unquote_plus

from msgspec.structs import replace

from hookscope.model.request import Arrival, Request
from hookscope.model.source import Key
from hookscope.model.wire import wire_bytes, wire_text

_SPELLINGS: dict[str, Callable[[str], str]] = {
    "text": str,
    "base64": lambda value: base64.b64encode(wire_bytes(value)).decode(),
    "url": lambda value: quote(value, safe="", errors="surrogateescape"),
    "form": lambda value: quote_plus(value, errors="surrogateescape"),
    "json": lambda value: json.dumps(value)[1:-1],
    "jsonutf8": lambda value: json.dumps(value, ensure_ascii=False)[1:-1],
    "jsonslash": lambda value: json.dumps(value)[1:-1].replace("/", "\\/"),
}
_IN_QUERY, _IN_JSON = ("url", "form", "text"), ("json", "jsonutf8", "jsonslash")

_MARKER = re.compile(r"~withheld-secret-([0-9]+)-([a-z0-9]+)(?:-[0-9]+)?~")
_CREDENTIALS = re.compile(rb"(?:[A-Za-z]+ +)?")
_QUERY_VALUE = re.compile(rb"(?<==)[^&]+")
_JSON_STRING = re.compile(rb'"((?:[^"\\]++|\\.)*+)(?:"(?![ \t\r\n]*+:)()|"|\\?\Z)', re.DOTALL)
_NOT_CREDENTIALS = {b"host", b"content-type", b"content-length", b"content-encoding", b"transfer-encoding"}
_MAX_PARSED_BODY = 2 << 20


class Tokens:
    """Replaces each whole value that equals a held token: a header's, a query's, or a JSON string."""

    def __init__(self, keys: Iterable[Key], *, in_bodies: bool = False) -> None:
        self._in_bodies = in_bodies
        self._ids = {key.value: key.secret.id for key in keys if key.value}
        self._spelt = {
            wire_bytes(spell(value)): (value, spelling)
            for spelling, spell in reversed(_SPELLINGS.items())
            for value in self._ids
        }
        longest_first = sorted(self._spelt, key=len, reverse=True)
        self._anywhere = re.compile(b"|".join(map(re.escape, longest_first)))

    def __bool__(self) -> bool:
        return bool(self._ids)

    def withhold(self, arrival: Arrival, *, in_body: bool = True) -> Arrival:
        """Returns the arrival with markers in place of tokens, or the same object if it holds none."""
        if not self._ids:
            return arrival
        request, searched = arrival.request, in_body and self._in_bodies
        inflated = request.affordable_body() if searched and request.compressed else None
        if recompress := bool(inflated and self._anywhere.search(inflated)):
            request = replace(request, body=inflated)
        markers: dict[tuple[str, str], str] = {}

        def marker(value: str, spelling: str) -> bytes:
            if (value, spelling) not in markers:
                markers[value, spelling] = _unused_marker(request, f"{self._ids[value]}-{spelling}")
            return markers[value, spelling].encode()

        def in_header(name: bytes, written: bytes) -> bytes:
            for start in 0, len(prefix[0]) if (prefix := _CREDENTIALS.match(written)) else 0:
                if (found := self._spelt.get(written[start:])) and name.lower() not in _NOT_CREDENTIALS:
                    return written[:start] + marker(*found)
            return written

        def in_query(match: re.Match[bytes]) -> bytes:
            text = wire_text(match[0])
            value = text if text in self._ids else unquote_plus(text, errors="surrogateescape")
            return marker(value, _spelling(value, text, _IN_QUERY)) if value in self._ids else match[0]

        def in_json(match: re.Match[bytes]) -> bytes:
            value = text = wire_text(match[1])
            if "\\" in text:
                with suppress(ValueError):
                    value = json.loads(f'"{text}"')
            is_token = value in self._ids and match[2] is not None  # A member's name is none.
            return b'"%s"' % marker(value, _spelling(value, text, _IN_JSON)) if is_token else match[0]

        body = request.body
        if arrival.defect or (searched and len(body) > _MAX_PARSED_BODY):
            # What is not HTTP has its headers in its body.
            body = self._anywhere.sub(lambda match: marker(*self._spelt[match[0]]), body)
        elif searched:
            body = _JSON_STRING.sub(in_json, body)
        if recompress:
            body = arrival.request.body if body == inflated else request.encoded_body(body)
        path, mark, query = request.target.partition(b"?")
        stored = Request(
            request.method,
            path + mark + _QUERY_VALUE.sub(in_query, query),
            tuple((name, in_header(name, written)) for name, written in request.headers),
            body,
        )
        if not markers:
            return arrival
        return replace(
            arrival, request=stored, withheld=" ".join([*arrival.withheld.split(), *markers.values()])
        )


def has_marker(data: bytes) -> bool:
    return b"~withheld-secret-" in data


def withheld_ids(arrival: Arrival) -> set[int]:
    """The ids of the secrets whose values were taken out of this request."""
    return {int(secret_id) for secret_id, _spelling in _MARKER.findall(arrival.withheld)}


def put_back(arrival: Arrival, request: Request, values: Mapping[int, str]) -> Request:
    """Returns the arrival's request, or an edited copy of it, with each of these tokens back in its place."""
    for match in _MARKER.finditer(arrival.withheld):
        if (value := values.get(int(match[1]))) is not None:
            marker, written = match[0].encode(), wire_bytes(_SPELLINGS[match[2]](value))
            request = Request(
                request.method,
                request.target.replace(marker, written),
                tuple((name, text.replace(marker, written)) for name, text in request.headers),
                _in_body(request, marker, written),
            )
    return request


def _in_body(request: Request, marker: bytes, token: bytes) -> bytes:
    if (content := request.decoded_body()) and marker in content:
        return request.encoded_body(content.replace(marker, token))
    return request.body.replace(marker, token)


def _unused_marker(request: Request, name: str) -> str:
    """A marker that the request does not hold already, so that no sender can have a token put in for it."""
    taken = set(
        re.findall(b"~withheld-secret-%s(?:-[0-9]+)?(?=~)" % name.encode(), request.head() + request.body)
    )
    stems = (f"~withheld-secret-{name}" + f"-{number}" * bool(number) for number in range(len(taken) + 1))
    return next(stem for stem in stems if stem.encode() not in taken) + "~"


def _spelling(value: str, written: str, choices: tuple[str, ...]) -> str:
    """The way in which the sender escaped a value. For an unknown way, it is the usual one."""
    return next((each for each in choices if _SPELLINGS[each](value) == written), choices[0])
