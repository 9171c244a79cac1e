"""Builds a request as the vendor would send it: its fields, headers and signature."""

import uuid

from msgspec.structs import replace

from hookscope.model.request import Request
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.signature import sign


def sign_as_vendor(
    profile: Profile, request: Request, secret: str, seconds: int, key_id: str | None = None, attempt: int = 1
) -> Request:
    """Returns the request with the vendor's own headers, signed at the given Unix time."""
    values = {"{timestamp}": str(seconds), "{attempt}": str(attempt), "{uuid}": str(uuid.uuid4())}
    for name, text in profile.transport.headers.items():
        for placeholder, value in values.items():
            text = text.replace(placeholder, value)
        request = request.with_header(name.encode(), text.encode())
    return sign(profile.signature, request, secret, seconds, key_id)


def with_member(request: Request, member: str) -> Request:
    """Adds a member at the start of the request's JSON object. Any other body just grows by that text."""
    head, brace, rest = request.body.partition(b"{")
    comma = b"," if brace and not rest.lstrip().startswith(b"}") else b""
    return replace(request, body=head + brace + member.encode() + comma + rest)


def tampered(request: Request) -> Request:
    """Changes the body but keeps it a valid event, so that only the signature can tell."""
    return with_member(request, '"tampered":true')
