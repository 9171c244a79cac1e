"""Hides the token in a request that Hookscope sent, and in a reply that echoes it, before either is kept."""

import json

from msgspec.structs import replace

from hookscope.model.request import Request
from hookscope.model.response import Response
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile
from hookscope.vendors.set_field import with_field
from hookscope.vendors.signing.parse_header import parse_signature
from hookscope.vendors.signing.signature import with_signature_text

HIDDEN = "[hidden]"

_SHORTEST_SOUGHT = 6
"""A shorter token may stand in a reply by chance."""


def without_tokens(profile: Profile, request: Request) -> Request:
    """Returns the request with a word in place of its token, or of its handshake's."""
    for scheme in profile.schemes:
        if scheme.algorithm == "token" and parse_signature(scheme, request):
            text = scheme.format.replace("{digest}", HIDDEN)
            request = with_signature_text(scheme, request, text.encode())
    for handshake in profile.transport.handshakes:
        if (
            handshake.token_field
            and handshake.token_setting
            and Payload(request).value(handshake.token_field)
        ):
            request = with_field(request, handshake.token_field, HIDDEN)
    return request


def without_echo(profile: Profile | None, sent: Request, response: Response) -> Response:
    """Returns the reply with a word in place of the request's token, which a handler's error may quote."""
    for scheme in profile.schemes if profile else ():
        if scheme.algorithm == "token" and (signature := parse_signature(scheme, sent)):
            token = signature.digests[0]
            in_json = json.dumps(token.decode("utf-8", "replace"))[1:-1].encode()
            for text in {token, in_json} if len(token) >= _SHORTEST_SOUGHT else ():
                headers = tuple(
                    (name, each.replace(text, HIDDEN.encode())) for name, each in response.headers
                )
                response = replace(
                    response, headers=headers, body=response.body.replace(text, HIDDEN.encode())
                )
    return response
