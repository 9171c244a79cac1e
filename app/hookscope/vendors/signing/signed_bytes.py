"""Builds the bytes that a scheme signs, from any part of a request."""

import hashlib
import json
import zlib
from collections.abc import Iterator, Mapping
from functools import lru_cache
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from hookscope.model.request import Request
from hookscope.vendors.payload import JsonFields, Pairs, Payload
from hookscope.vendors.signing.parse_header import ParsedSignature, encode_value, field_bytes
from hookscope.vendors.signing.scheme import PLACEHOLDER, Joined, Scheme

DEFAULT_PORTS = {"http": 80, "https": 443}


class SigningContext(Struct, frozen=True):
    """What a scheme may sign that is not in the request."""

    url: str = ""
    """The whole URL as the vendor called it, with its query."""
    settings: Mapping[str, str] = {}
    """The source's values for its profile's `settings`."""

    def __repr__(self) -> str:
        return f"SigningContext({self.url!r})"  # A setting may be a secret.


NO_CONTEXT = SigningContext()


def signed_bytes(
    scheme: Scheme,
    request: Request,
    signature: ParsedSignature,
    context: SigningContext = NO_CONTEXT,
    secret: bytes = b"",
) -> bytes:
    """Fills in the scheme's template. An absent value is empty, or in `signed_parts` takes its part along."""
    known = {
        "body": request.body,
        "timestamp": signature.timestamp,
        "id": signature.message_id,
        "secret": secret,
    }
    pieces: list[bytes] = []
    for part in scheme.signed_parts or (scheme.layout,):
        template, names = _compile(part)
        values = [
            known[name] if name in known else _value(name, scheme, request, signature, context)
            for name in names
        ]
        if not scheme.signed_parts or all(values):
            pieces.append(template % tuple([value or b"" for value in values]))
    return b"".join(pieces)


def url_spellings(scheme: Scheme, context: SigningContext) -> Iterator[SigningContext]:
    """The context as it is and, where the vendor may have signed either, with its port added or taken off."""
    yield context
    if scheme.any_port and context.url.startswith(("http://", "https://")):
        try:
            parts = urlsplit(context.url)
            port = parts.port
        except ValueError:
            return
        host = parts.netloc.rpartition(":")[0] if port else f"{parts.netloc}:{DEFAULT_PORTS[parts.scheme]}"
        yield replace(context, url=context.url.replace(parts.netloc, host, 1))


@lru_cache(256)
def _compile(part: str) -> tuple[bytes, tuple[str, ...]]:
    pieces = PLACEHOLDER.split(part)
    return "%s".join(text.replace("%", "%%") for text in pieces[::2]).encode(), tuple(pieces[1::2])


def _value(
    name: str, scheme: Scheme, request: Request, signature: ParsedSignature, context: SigningContext
) -> bytes | None:
    kind, _colon, rest = name.partition(":")
    match kind:
        case "method":
            return request.method.encode()
        case "url":
            return encode_value(context.url)
        case "base_url":
            return encode_value(context.url.partition("?")[0])
        case "body_sha256":
            return hashlib.sha256(request.body).hexdigest().encode()
        case "body_crc32":
            return b"%d" % zlib.crc32(request.body)
        case "header":
            return request.header(rest.lower().encode())
        case "setting":
            return encode_value(context.settings.get(rest, ""))
    fields = signature.fields or Payload(request)
    if kind == "joined":
        known = {} if signature.joined is None else signature.joined
        if rest not in known:
            known[rest] = _join(scheme.joined[rest], fields)
        return known[rest]
    value = field_bytes(fields, (name if kind == "query" else rest,))
    return value and value.lower() if kind == "lower" else value


def _join(joined: Joined, fields: JsonFields) -> bytes:
    underscores = dict.fromkeys(map(ord, joined.underscored), "_")
    before, _name, after = joined.pair.partition("{value}")
    written = (
        before.replace("{name}", name) + value.translate(underscores) + after.replace("{name}", name)
        for name, value in _pairs(joined, fields)
        if name not in joined.skip
    )
    return encode_value(joined.separator.join(written))


def _pairs(joined: Joined, fields: JsonFields) -> Pairs:
    def text(field: str) -> str:
        return (field_bytes(fields, (field,)) or b"").decode("utf-8", "surrogateescape")

    if joined.listed_in:
        names = [each.root for each in fields.items(joined.listed_in) or () if isinstance(each.root, str)]
        return [(name, text(f"{joined.under}.{name}")) for name in names]
    pairs: Pairs = []
    if isinstance(fields, Payload):
        pairs += fields.form * ("form" in joined.of) + fields.query * ("query" in joined.of)
        if "json" in joined.of and not fields.form:
            pairs += [(name, _as_text(value)) for name, value in (fields.document or {}).items()]
    return sorted(set(pairs) if joined.unique else pairs)


def _as_text(value: object) -> str:
    """A JSON value as a signer joins it. Each counts, or one could be added to a signed body."""
    if isinstance(value, dict | list):
        return ""
    return value if isinstance(value, str) else json.dumps(value)
