"""A handler for any vendor, which verifies with Hookscope's own engine at the URL that it is called at."""

from hookscope.model.clock import now_ms
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Key, Secret, Storage
from hookscope.vendors.payload import Payload
from hookscope.vendors.signing.handshake import answer_handshake, find_handshake
from hookscope.vendors.signing.signature import random_secret
from hookscope.vendors.signing.signed_bytes import SigningContext
from hookscope.vendors.signing.verify import verify

_SECRETS = {}


def made_up_secret(scheme, number=1):
    """The same for each kind of key, since an RSA key is slow to make."""
    kind = scheme.algorithm, scheme.key, scheme.key_prefix, number
    if kind not in _SECRETS:
        _SECRETS[kind] = random_secret(scheme)
    return _SECRETS[kind]


def settings_for(profile):
    return {name: f"my-{name}" for name, setting in profile.settings.items() if not setting.secret}


def as_request(received):
    headers = tuple((name.encode(), value.encode("latin-1")) for name, value in received.headers)
    return Request(received.method, received.target.encode(), headers, received.body)


def engine_handler(profile, source, secret, scheme="http", change=lambda request: request):
    """`scheme` is what it believes that it was called by, and `change` what befalls a request first."""
    keys = [Key(Secret(1, source.name, "held", Storage.MEMORY, "", 0), secret)]

    def answer(received):
        request = change(as_request(received))
        arrival = Arrival(request, now_ms(), origin=f"{scheme}://{received.header('Host')}")
        context, payload = SigningContext(arrival.url, source.settings), Payload(request)
        verification = verify(arrival, source, profile, keys)
        response = verification.response
        if handshake := find_handshake(profile, payload, signed=verification.verdict == "verified"):
            response = answer_handshake(profile, handshake, payload, secret, context)
        return (
            response.status,
            response.body,
            {name.decode(): text.decode() for name, text in response.headers},
        )

    return answer
