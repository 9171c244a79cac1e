"""Checks and makes signatures, for every scheme. Nothing here reads a clock."""

import base64
import hashlib
import hmac
import secrets
from contextlib import suppress
from enum import Enum, auto
from functools import lru_cache
from typing import TYPE_CHECKING, TypeAlias

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.message import without_headers
from hookscope.model.request import Request
from hookscope.model.wire import wire_text
from hookscope.vendors.payload import HEADER_FIELD, QUERY_FIELD, TOP, JsonFields, Payload
from hookscope.vendors.set_field import with_field
from hookscope.vendors.signing import lazy
from hookscope.vendors.signing.parse_header import (
    MAX_PARSED_FOR_SIGNATURE,
    ParsedSignature,
    encode_value,
    field_bytes,
)
from hookscope.vendors.signing.scheme import HeaderNames, Scheme, first_header
from hookscope.vendors.signing.signed_bytes import NO_CONTEXT, SigningContext, signed_bytes, url_spellings

if TYPE_CHECKING:
    from hookscope.vendors.signing.key_pairs import KeyPair

_MAX_REWRITTEN = 16 << 20
"""Bytes. The body is written out again for each member of a list that has a signature of its own."""

KeyMaterial: TypeAlias = "bytes | KeyPair"
"""What a scheme makes of a secret's text."""


class Coverage(Enum):
    """How much of the body a signature vouches for."""

    BODY = auto()
    """Every byte."""
    ALL_FIELDS = auto()
    """Every field of a form, though not how the form was written."""
    SOME_FIELDS = auto()
    NONE = auto()


def coverage(scheme: Scheme, request: Request) -> Coverage:
    if scheme.grammar == "rfc9421":
        return Coverage.BODY if lazy.message_signatures.covers_body(request) else Coverage.NONE
    if scheme.signs_whole_body:
        return Coverage.BODY
    names = scheme.signed_values
    payload = Payload(request, MAX_PARSED_FOR_SIGNATURE)
    if scheme.body_hash_field and payload.value(scheme.body_hash_field):
        return Coverage.BODY
    joined = [scheme.joined[name.partition(":")[2]] for name in names if name.startswith("joined:")]
    if payload.form and any("form" in each.of for each in joined):
        return Coverage.ALL_FIELDS
    if "body_crc32" in names:  # Anyone can make another body with the same CRC.
        return Coverage.SOME_FIELDS
    of_body = any(each.listed_in or "json" in each.of for each in joined)
    return (
        Coverage.SOME_FIELDS if of_body or any(name.startswith("field:") for name in names) else Coverage.NONE
    )


def covers_url(scheme: Scheme, request: Request) -> bool:
    """Whether this request's signature holds only at the URL that it was made for."""
    return lazy.message_signatures.covers_url(request) if scheme.grammar == "rfc9421" else scheme.signs_url


def read_key(scheme: Scheme, secret: str) -> "KeyMaterial | None":
    """The key that a secret stands for, or None if it is not written as the vendor's are."""
    return lazy.key_pairs.read(scheme, secret) if scheme.uses_public_key else scheme.key_bytes(secret)


def usable_key(scheme: Scheme, secret: str) -> KeyMaterial:
    key = read_key(scheme, secret)
    if key is None and scheme.uses_public_key:
        problem = _("This is not a public key or a certificate for {algorithm}. Copy all of it again.")
        raise HookscopeError(problem.format(algorithm=scheme.algorithm.upper()))
    if key is None:
        problem = _("This vendor's secrets are written in {encoding}, and this one is not.")
        raise HookscopeError(problem.format(encoding=scheme.key))
    return key


def can_sign(scheme: Scheme, secret: str) -> bool:
    """Whether a secret can sign as well as verify. A vendor's public key cannot."""
    key = read_key(scheme, secret)
    return key is not None and (isinstance(key, bytes) or key.private is not None)


def random_secret(scheme: Scheme) -> str:
    """A new secret. For a scheme with public keys it is a test key pair, which both signs and verifies."""
    if scheme.uses_public_key:
        return lazy.key_pairs.generate(scheme).private_text()
    raw = secrets.token_bytes(24)
    return scheme.key_prefix + (base64.b64encode(raw).decode() if scheme.key == "base64" else raw.hex())


def signature_matches(
    scheme: Scheme,
    request: Request,
    signature: ParsedSignature,
    key: KeyMaterial,
    context: SigningContext = NO_CONTEXT,
) -> bool:
    """Whether this key gives the signature that the request carries. The clock is not looked at."""
    if scheme.is_plain_hmac and type(key) is bytes:  # A flood takes this way, so it is kept short.
        values = {b"body": request.body, b"timestamp": signature.timestamp, b"id": signature.message_id}
        mac = _keyed_hmac(key, scheme.hash).copy()
        mac.update(scheme.plain_template % values)
        if scheme.digest == "hex" and len(signature.digests) == 1 and not scheme.any_case:
            return hmac.compare_digest(mac.hexdigest().encode(), signature.digests[0])
        return _is_among(scheme, mac.digest(), signature.digests)
    if scheme.grammar == "rfc9421":
        return lazy.message_signatures.verifies(scheme, request, context.url, signature.key_id or "", key)
    if scheme.body_hash_field and signature.fields:
        stated = field_bytes(signature.fields, (scheme.body_hash_field,))
        if stated is not None and stated != hashlib.sha256(request.body).hexdigest().encode():
            return False
    for spelling in url_spellings(scheme, context) if scheme.any_port else (context,):
        if _one_matches(scheme, request, signature, key, spelling):
            return all(_one_matches(scheme, request, each, key, spelling) for each in signature.further)
    return False


def _one_matches(
    scheme: Scheme,
    request: Request,
    signature: ParsedSignature,
    key: KeyMaterial,
    context: SigningContext,
) -> bool:
    signed = _message(scheme, request, signature, key, context)
    if isinstance(key, bytes):
        return _is_among(scheme, raw_digest(scheme, key, signed), signature.digests)
    for digest in signature.digests:
        with suppress(ValueError):
            if key.verifies(scheme, scheme.decode_digest(digest), signed):
                return True
    return False


def _is_among(scheme: Scheme, raw: bytes, digests: list[bytes]) -> bool:
    expected = scheme.encode_digest(raw)
    if scheme.any_case:
        expected, digests = expected.lower(), [digest.lower() for digest in digests]
    for digest in digests:  # noqa: SIM110 (a generator costs more than the comparison)
        if hmac.compare_digest(expected, digest):
            return True
    return False


def _message(
    scheme: Scheme,
    request: Request,
    signature: ParsedSignature,
    key: KeyMaterial,
    context: SigningContext,
) -> bytes:
    signed = signed_bytes(scheme, request, signature, context, key if isinstance(key, bytes) else b"")
    return hashlib.new(scheme.hash, signed).digest() if scheme.prehash else signed


def raw_digest(scheme: Scheme, key: KeyMaterial, signed: bytes) -> bytes:
    """The HMAC, hash, token or signature, before it is encoded."""
    if not isinstance(key, bytes):
        return key.sign(scheme, signed)
    if scheme.algorithm == "hmac":
        mac = _keyed_hmac(key, scheme.hash).copy()
        mac.update(signed)
        return mac.digest()
    return key if scheme.algorithm == "token" else hashlib.new(scheme.hash, signed).digest()


@lru_cache(32)
def _keyed_hmac(key: bytes, hash_name: str) -> hmac.HMAC:
    """Returns a cached HMAC object for this key, for the caller to copy.

    `hmac.digest` is slower, and gives up the GIL each time, which a busy forwarder then keeps.
    """
    return hmac.new(key, digestmod=hash_name)


def sign(
    scheme: Scheme,
    request: Request,
    secret: "str | KeyMaterial",
    seconds: int,
    key_id: str | None = None,
    context: SigningContext = NO_CONTEXT,
) -> Request:
    """A copy signed at the given Unix time. Headers that it already has keep their place and spelling.

    `context.url` is where it will be sent. The query that is signed is the request's, or else the URL's.
    """
    key = usable_key(scheme, secret) if isinstance(secret, str) else secret
    if not isinstance(key, bytes) and key.private is None:
        raise HookscopeError(_("A public key can only verify. Make a test key pair to sign with."))
    base, mark, query = context.url.partition("?")
    if b"?" not in request.target:
        request = replace(request, target=request.target + encode_value(mark + query))
    if scheme.body_hash_field and request.body and not Payload(request).form:
        request = with_field(request, scheme.body_hash_field, hashlib.sha256(request.body).hexdigest())
    query = wire_text(request.query_suffix)
    context = replace(context, url=base + query)
    if scheme.grammar == "rfc9421":
        before = lazy.message_signatures.parse(request)
        key_id = key_id or (before.key_id if before else "hookscope")
        return lazy.message_signatures.sign(scheme, request, context.url, key_id, key, seconds)
    timestamp = scheme.timestamp_at(seconds)
    message_id = first_header(request, scheme.id_header) or b"msg_" + secrets.token_hex(12).encode()
    request = _with_header(request, scheme.id_header, message_id)
    request = _with_header(request, scheme.timestamp_header, timestamp)
    if key_id:
        request = _with_header(request, scheme.key_id_header, key_id.encode())
    if scheme.timestamp_field:
        place = _present(request, scheme.timestamp_field)
        as_text = type(Payload(request).value(place)) is str or not timestamp.isdigit()
        request = with_field(request, place, timestamp.decode(), number=not as_text)
    units = _signed_units(scheme, request)
    if not units:
        raise HookscopeError(_("The body has no list {field} to sign.").format(field=scheme.each))
    if scheme.each and len(units) * len(request.body) > _MAX_REWRITTEN:
        raise HookscopeError(_("This batch is too large to sign again."))
    for prefix, fields in units:
        signed = _message(
            scheme, request, ParsedSignature([], timestamp, message_id, None, fields), key, context
        )
        digest = scheme.encode_digest(raw_digest(scheme, key, signed))
        written = scheme.format.encode().replace(b"{timestamp}", timestamp).replace(b"{digest}", digest)
        request = _with_text(scheme, request, prefix, written)
    return request


def with_signature_text(scheme: Scheme, request: Request, text: bytes | None) -> Request:
    """A copy with this text wherever the scheme puts a signature. None takes the signature away."""
    for prefix, _fields in _signed_units(scheme, request):
        request = _with_text(scheme, request, prefix, text)
    return request


def _with_text(scheme: Scheme, request: Request, prefix: str, text: bytes | None) -> Request:
    if scheme.field:
        place = prefix + (scheme.field[0] if prefix else _present(request, scheme.field))
        return with_field(request, place, None if text is None else text.decode("utf-8", "replace"))
    if text is None:
        return replace(request, headers=without_headers(request.headers, scheme.header_keys))
    return _with_header(request, scheme.header, text)


def _signed_units(scheme: Scheme, request: Request) -> list[tuple[str, JsonFields | None]]:
    """What gets a signature of its own: the request, or each member of a list, with the path to it."""
    if scheme.each is None:
        return [("", Payload(request) if scheme.reads_fields else None)]
    path = "" if scheme.each == TOP else f"{scheme.each}."
    return [(f"{path}{place}.", item) for place, item in enumerate(Payload(request).items(scheme.each) or ())]


def _present(request: Request, places: tuple[str, ...]) -> str:
    """The place that the request uses already. Failing that the first, or the query if it has no body."""
    payload = Payload(request)
    usable = [each for each in places if request.body or each.startswith((HEADER_FIELD, QUERY_FIELD))]
    return next((each for each in places if payload.value(each) is not None), (usable or places)[0])


def _with_header(request: Request, names: HeaderNames, value: bytes) -> Request:
    spellings = [name for name in names if request.header(name.lower().encode()) is not None] or names
    return request.with_header(spellings[0].encode(), value) if spellings else request
