"""Dressing a request as the vendor would send it."""

import re
import uuid

from msgspec.structs import replace

from hookscope.model.request import Request
from hookscope.vendors.profile import Profile
from hookscope.vendors.signature import sign


def as_vendor(
    profile: Profile, request: Request, secret: str, seconds: int, key_id: str | None = None, attempt: int = 1
) -> Request:
    """With the vendor's own headers, and signed at the given Unix time."""
    values = {"{timestamp}": str(seconds), "{attempt}": str(attempt), "{uuid}": str(uuid.uuid4())}
    for name, text in profile.transport.headers.items():
        for placeholder, value in values.items():
            text = text.replace(placeholder, value)
        request = request.with_header(name.encode(), text.encode())
    return sign(profile.signature, request, secret, seconds, key_id)


def tampered(request: Request) -> Request:
    """With one digit of the body changed, so that it stays well formed and only the signature can tell."""
    last_digit = re.search(rb"[1-8](?=[^1-8]*\Z)", request.body[-4096:])
    if last_digit is None:
        return replace(request, body=request.body + b"0")
    body = bytearray(request.body)
    body[len(body) - len(last_digit.string) + last_digit.start()] += 1
    return replace(request, body=bytes(body))
