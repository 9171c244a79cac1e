"""Builds a request as the vendor would send it: its fields, headers and signature."""

import json
import uuid

from msgspec.structs import replace

from hookscope.model.request import Request
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile
from hookscope.vendors.set_field import path_in_first, with_field
from hookscope.vendors.signing.scheme import PLACEHOLDER, Scheme
from hookscope.vendors.signing.signature import KeyMaterial, sign
from hookscope.vendors.signing.signed_bytes import NO_CONTEXT, SigningContext


def sign_as_vendor(
    profile: Profile,
    request: Request,
    secret: "str | KeyMaterial",
    seconds: int,
    key_id: str | None = None,
    attempt: int = 1,
    context: SigningContext = NO_CONTEXT,
) -> Request:
    """Returns the request with the vendor's own headers, signed at the given Unix time."""
    values = {"{timestamp}": str(seconds), "{attempt}": str(attempt), "{uuid}": str(uuid.uuid4())}
    for name, text in profile.transport.headers.items():
        for placeholder, value in values.items():
            text = text.replace(placeholder, value)
        request = request.with_header(name.encode(), text.encode())
    return sign(profile.signature, request, secret, seconds, key_id, context)


def with_member(request: Request, name: str, value: str | bool) -> Request:
    """Adds a field to a form, or to the first object of JSON. Any other body just grows by that text."""
    if Payload(request).form:
        return with_field(request, name, value if isinstance(value, str) else json.dumps(value))
    member = f'"{name}":{json.dumps(value, ensure_ascii=False)}'
    head, brace, rest = request.body.partition(b"{")
    comma = b"," if brace and not rest.lstrip().startswith(b"}") else b""
    return replace(request, body=head + brace + member.encode() + comma + rest)


def tampered(request: Request, scheme: Scheme | None = None) -> Request:
    """Changes the body but keeps it a valid event, so that only the signature can tell.

    Where the scheme signs only some fields, it changes one of those.
    """
    payload = Payload(request)
    for field in signed_fields(scheme, payload) if scheme else ():
        if type(value := payload.value(field)) is str:
            return with_field(request, field, f"{value}0")
    return with_member(request, "tampered", True)


def signed_fields(scheme: Scheme, payload: Payload) -> list[str]:
    """Returns the paths of the body's fields that a scheme signs by name. Of a list, the first member's."""
    names = (name.partition(":") for name in PLACEHOLDER.findall(scheme.layout))
    paths = [path_in_first(scheme.each, field) for kind, _colon, field in names if kind == "field"]
    for joined in scheme.joined.values():
        listed = payload.items(joined.listed_in) or () if joined.listed_in else ()
        paths += [f"{joined.under}.{each.root}".lstrip(".") for each in listed]
    return paths
