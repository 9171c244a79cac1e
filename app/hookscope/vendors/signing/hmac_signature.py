"""Signs requests and checks their HMAC signatures, for every vendor. Nothing here reads a clock."""

import base64
import hmac
import secrets
from functools import partial

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.request import Request
from hookscope.model.source import Secret
from hookscope.vendors.signing.parse_header import ParsedSignature
from hookscope.vendors.signing.scheme import HeaderNames, Scheme, first_header


def sign(scheme: Scheme, request: Request, secret: str, seconds: int, key_id: str | None = None) -> Request:
    """A copy signed at the given Unix time. Headers that it already has keep their place and spelling."""
    key = usable_key(scheme, secret)
    timestamp = b"%d" % (seconds * 1000 // scheme.ms_per_tick)
    message_id = first_header(request, scheme.id_header) or b"msg_" + secrets.token_hex(12).encode()
    digest = scheme.digest_of(key, scheme.signed_bytes(request.body, timestamp, message_id))
    request = _with_header(request, scheme.id_header, message_id)
    request = _with_header(request, scheme.timestamp_header, timestamp)
    if key_id:
        request = _with_header(request, scheme.key_id_header, key_id.encode())
    header = scheme.format.encode().replace(b"{timestamp}", timestamp).replace(b"{digest}", digest)
    return _with_header(request, scheme.header, header)


def _with_header(request: Request, names: HeaderNames, value: bytes) -> Request:
    spellings = [name for name in names if request.header(name.lower().encode()) is not None] or names
    return request.with_header(spellings[0].encode(), value) if spellings else request


def usable_key(scheme: Scheme, secret: str) -> bytes:
    key = scheme.key_bytes(secret)
    if key is None:
        raise HookscopeError(
            _("This vendor's secrets are written in {encoding}, and this one is not.").format(
                encoding=scheme.key
            )
        )
    return key


def random_secret(scheme: Scheme) -> str:
    raw = secrets.token_bytes(24)
    return scheme.key_prefix + (base64.b64encode(raw).decode() if scheme.key == "base64" else raw.hex())


def digest_matches(scheme: Scheme, signature: ParsedSignature, body: bytes, secret: str) -> bool:
    key = scheme.key_bytes(secret)
    if key is None:
        return False
    expected = scheme.digest_of(key, scheme.signed_bytes(body, signature.timestamp, signature.message_id))
    return any(map(partial(hmac.compare_digest, expected), signature.digests))


def is_tried_for(scheme: Scheme, secret: Secret, signature: ParsedSignature, received_at: int) -> bool:
    """Returns whether a secret applies to this signature: its key id fits, and it was not yet retired."""
    fits_key_id = not scheme.key_id_header or secret.key_id in (None, signature.key_id)
    return fits_key_id and was_live(secret, signature, received_at)


def was_live(secret: Secret, signature: ParsedSignature, received_at: int) -> bool:
    """Returns whether the request arrived, or was signed, before the secret was retired."""
    if secret.retired_at is None or received_at < secret.retired_at:
        return True
    # A timestamp names a whole second, and all of that second must lie before the retirement.
    return (
        signature.timestamp is not None
        and (int(signature.timestamp) + 1) * signature.ms_per_tick <= secret.retired_at
    )


def age(scheme: Scheme, timestamp: bytes, received_at: int) -> float:
    """Seconds from signing to arrival: negative for a timestamp in the future."""
    arrival = received_at // 1000 if scheme.whole_seconds else received_at / 1000
    return arrival - int(timestamp) * scheme.ms_per_tick / 1000


def on_time(scheme: Scheme, signature: ParsedSignature, received_at: int) -> bool:
    """Returns whether the signature's timestamp, if any, is within the scheme's tolerance."""
    if signature.timestamp is None:
        return True
    seconds = age(scheme, signature.timestamp, received_at)
    return (seconds if scheme.future_allowed else abs(seconds)) <= scheme.tolerance
