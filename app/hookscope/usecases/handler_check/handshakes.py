"""The probes for the requests by which a vendor checks an endpoint, and whether a reply satisfies one."""

import json
from collections.abc import Iterator
from functools import partial

from hookscope.i18n import _
from hookscope.model.request import Request
from hookscope.model.response import Response
from hookscope.model.verdict import Verdict
from hookscope.text import shortened, visible
from hookscope.usecases.handler_check.probes import Probe
from hookscope.usecases.handler_check.samples import SampleEvents
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Handshake
from hookscope.vendors.set_field import with_field
from hookscope.vendors.signing.handshake import answer_handshake
from hookscope.vendors.signing.scheme import PLACEHOLDER

CHALLENGE = "hookscope-challenge"

_MAX_SHOWN = 200


def handshake_probes(samples: SampleEvents) -> Iterator[Probe]:
    """Yields a probe for each of the vendor's handshakes, and one for each token that a handshake carries."""
    title, context = _("The vendor's check of the URL is answered"), samples.target.context
    for handshake in samples.profile.transport.all_handshakes:
        token = context.settings.get(handshake.token_setting or "")
        if why := _reason_to_skip(handshake, token):
            yield Probe("handshake", title, why, Verdict.VERIFIED, None)
            continue
        request = _request(handshake, token)
        wanted = answer_handshake(
            samples.profile, handshake, Payload(request), samples.keys[0].value, context
        )
        # Standard Webhooks' challenge is the one of this kind, and few senders make it.
        optional = handshake.needs_key and not handshake.signed
        requests = partial(_ready, samples, handshake, request)
        yield Probe(
            "handshake", title, _fix(handshake, wanted), Verdict.VERIFIED, requests, not optional, wanted
        )
        if handshake.token_field:
            yield Probe(
                "handshake_token",
                _("A check of the URL with a wrong token is refused"),
                _("Compare {field} with your own token.").format(
                    field=handshake.token_field.rpartition(":")[2]
                ),
                Verdict.BAD_SIGNATURE,
                partial(_ready, samples, handshake, _request(handshake, "not-the-token")),
            )


def _reason_to_skip(handshake: Handshake, token: str | None) -> str | None:
    if handshake.link_field:
        return _("Not sent: the handler would open the link in it, and only the vendor can make one.")
    if handshake.token_field and not handshake.token_setting:
        return _("Not sent: it brings a new secret, which the handler might keep in place of its own.")
    if handshake.token_setting and not token:
        return _("Give the source its {name}, which this request carries.").format(
            name=handshake.token_setting
        )
    return None


def satisfies(response: Response, wanted: Response) -> bool:
    """Returns whether a reply holds what the vendor looks for: its own headers, and the challenge or JSON."""
    asked = (pair for pair in wanted.headers if not pair[0].lower().endswith(b"content-type"))
    if any(
        response.header(name.lower()) != value for name, value in asked if name != b"X-Content-Type-Options"
    ):
        return False
    body = response.decoded_body() or response.body
    if wanted.header(b"content-type") != b"application/json":
        return wanted.body in body
    try:
        return bool(json.loads(wanted.body).items() <= json.loads(body).items())
    except (ValueError, AttributeError, RecursionError):
        return False


def _request(handshake: Handshake, token: str | None) -> Request:
    request = Request(handshake.method or "POST", b"/", (), b"")
    echoed = PLACEHOLDER.findall(" ".join([handshake.body, *handshake.headers.values()]))
    named = [name.removeprefix("field:").removeprefix("mac:") for name in echoed]
    for field in (*handshake.present, *named):
        request = with_field(request, field, CHALLENGE)
    for field, value in handshake.when.items():
        text = json.dumps(value) if isinstance(value, bool) else value
        request = with_field(request, field, text, number=isinstance(value, bool) or text.isdecimal())
    if handshake.token_field:
        request = with_field(request, handshake.token_field, token)
    return request.with_header(b"Content-Type", b"application/json") if request.body else request


def _ready(samples: SampleEvents, handshake: Handshake, request: Request) -> list[Request]:
    if handshake.signed:
        return [samples.signed(request)]
    return [samples.target.addressed(samples.profile.signature, request, both_queries=True)]


def _fix(handshake: Handshake, wanted: Response) -> str:
    template = " ".join([handshake.body, *(f"{name}: {text}" for name, text in handshake.headers.items())])
    reply = shortened(visible(f"{wanted.status} {template.strip()}".strip()), _MAX_SHOWN)
    if handshake.signed:
        return _("Verify it, then answer {reply}").format(reply=reply)
    return _("It is not signed. Answer {reply}").format(reply=reply)
