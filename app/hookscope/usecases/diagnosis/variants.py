"""Makes the request that a handler with one given mistake would accept."""

from msgspec.structs import replace

from hookscope.model.clock import now_ms
from hookscope.model.request import Request
from hookscope.scenarios.compose import sign_as_vendor
from hookscope.vendors.signing.alternatives import with_scheme
from hookscope.vendors.signing.causes.handler_mistakes import Signing
from hookscope.vendors.signing.causes.trials import signs_fields
from hookscope.vendors.signing.parse_header import parse_signature
from hookscope.vendors.signing.signature import with_signature_text


def signed_variant(signing: Signing) -> Request:
    """Signs the body and URL that the mistake stands for, and returns the request with its own."""
    request, scheme, context = signing.request, signing.scheme, signing.context
    for other in signing.vendor.schemes:  # A second signature that still fitted would prove anything.
        if other.place != scheme.place and parse_signature(other, request):
            request = with_signature_text(other, request, None)
    sent_body = request.body
    if signing.body is not None:
        if scheme.timestamp_field and "timestamp" not in scheme.signed_values:
            scheme = replace(scheme, timestamp_field=())  # The body that is sent has it already.
        elif scheme.timestamp_field:
            return signed_variant(signing._replace(body=None))
        if signs_fields(scheme, request):
            scheme = replace(scheme, body_hash_field=None)
        request = replace(request, body=signing.body)
    if signing.url is not None:
        request, context = replace(request, target=b"/"), replace(context, url=signing.url)
    seconds = now_ms() // 1000 + signing.offset
    signed = sign_as_vendor(
        with_scheme(signing.vendor, scheme), request, signing.key, seconds, signing.key_id, context=context
    )
    return replace(
        signed,
        body=signed.body if signing.body is None else sent_body,
        target=signed.target if signing.url is None else signing.request.target,
    )
