"""Recognises the requests by which vendors check an endpoint, and builds the responses that they want."""

import base64
import hmac
import json
import re
from functools import partial

from hookscope.model.response import Response
from hookscope.model.verdict import TRY_AGAIN
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Handshake, Profile
from hookscope.vendors.signing.parse_header import encode_value, field_bytes
from hookscope.vendors.signing.scheme import PLACEHOLDER
from hookscope.vendors.signing.signature import read_key
from hookscope.vendors.signing.signed_bytes import SigningContext

MAX_CHALLENGE = 2048
"""Bytes. A longer value is no challenge, and is not echoed."""

_TEXT = (b"Content-Type", b"text/plain; charset=utf-8")
_JSON = (b"Content-Type", b"application/json")
_NOSNIFF = (b"X-Content-Type-Options", b"nosniff")


def find_handshake(profile: Profile, payload: Payload, *, signed: bool | None = None) -> Handshake | None:
    """The first of the profile's handshakes that a request fits: of any kind, or signed or unsigned."""
    for handshake in profile.transport.all_handshakes:
        if signed in (None, handshake.signed) and _fits(handshake, payload):
            return handshake
    return None


def find_verified_handshake(profile: Profile, payload: Payload) -> Handshake | None:
    """The handshake that a correctly signed request fits.

    An unsigned one that takes nothing from the request is left out: a real event may have its field too.
    """
    found = find_handshake(profile, payload)
    return found if found and (found.signed or found.body or found.headers or found.token_field) else None


def _fits(handshake: Handshake, payload: Payload) -> bool:
    return (
        handshake.method in (None, payload.request.method)
        and all(payload.value(field) == value for field, value in handshake.when.items())
        and all(payload.value(field) is not None for field in handshake.present)
    )


def answer_handshake(
    profile: Profile, handshake: Handshake, payload: Payload, secret: str | None, context: SigningContext
) -> Response:
    """The response that the vendor wants.

    A wrong token gets 403, a challenge that is too long 400, and one that needs a missing secret 503.
    """
    if secret is None and handshake.needs_key:
        return Response(TRY_AGAIN)
    if handshake.token_field and handshake.token_setting:
        wanted = encode_value(context.settings.get(handshake.token_setting, ""))
        if not (wanted and hmac.compare_digest(wanted, field_bytes(payload, [handshake.token_field]) or b"")):
            return Response(403)

    def fill(escape: bool, match: re.Match[str]) -> str:
        kind, _colon, rest = match[1].partition(":")
        value = field_bytes(payload, [rest if kind in ("field", "mac") else match[1]]) or b""
        if len(value) > MAX_CHALLENGE:
            raise ValueError
        if kind == "mac":
            return _mac(profile, handshake, value, secret or "", context)
        text = value.decode("utf-8", "replace")
        return json.dumps(text)[1:-1] if escape else text

    try:
        body = PLACEHOLDER.sub(partial(fill, handshake.json), handshake.body).encode()
        headers = {
            name: PLACEHOLDER.sub(partial(fill, False), text) for name, text in handshake.headers.items()
        }
    except ValueError:
        return Response(400)
    if not all(text.isascii() and text.isprintable() for text in headers.values()):
        return Response(400)
    own = tuple((name.encode(), text.encode()) for name, text in headers.items())
    return Response(
        handshake.status, (*own, _JSON if handshake.json else _TEXT, _NOSNIFF) if body else own, body
    )


def _mac(
    profile: Profile, handshake: Handshake, challenge: bytes, secret: str, context: SigningContext
) -> str:
    key = read_key(profile.signature, secret) if secret else None
    if key is None:
        raise ValueError
    values = {f"setting:{name}": encode_value(value) for name, value in context.settings.items()}
    values["key"] = key if isinstance(key, bytes) else key.public_bytes()
    parts = PLACEHOLDER.split(handshake.mac_key)
    material = b"".join(
        values.get(part, b"") if place % 2 else part.encode() for place, part in enumerate(parts)
    )
    if handshake.mac_key_label:
        material = hmac.digest(material, handshake.mac_key_label.encode(), "sha256")
    raw = hmac.digest(material, challenge, "sha256")
    return raw.hex() if handshake.mac_digest == "hex" else base64.b64encode(raw).decode()
