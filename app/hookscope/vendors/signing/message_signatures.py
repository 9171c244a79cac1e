"""HTTP Message Signatures (RFC 9421), where the request itself says what is signed."""

from collections import defaultdict
from datetime import UTC, datetime
from types import SimpleNamespace
from typing import Any, NamedTuple

import http_sf
from http_message_signatures import (
    HTTPMessageSignaturesException,
    HTTPMessageSigner,
    HTTPMessageVerifier,
    MappingKeyResolver,
    algorithms,
)

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.message import without_headers
from hookscope.model.request import Request
from hookscope.vendors.signing.key_pairs import KeyPair
from hookscope.vendors.signing.scheme import Scheme

_ALGORITHMS: dict[tuple[str, str], Any] = {
    ("hmac", "sha256"): algorithms.HMAC_SHA256,
    ("ed25519", "sha256"): algorithms.ED25519,
    ("ecdsa", "sha256"): algorithms.ECDSA_P256_SHA256,
    ("ecdsa", "sha384"): algorithms.ECDSA_P384_SHA384,
    ("rsa", "sha256"): algorithms.RSA_V1_5_SHA256,
    ("rsa", "sha512"): algorithms.RSA_PSS_SHA512,
}
_URL_COMPONENTS = {"@target-uri", "@authority", "@scheme", "@request-target", "@path", "@query"}
_OWN_HEADERS = (b"signature", b"signature-input", b"content-digest")


class SignatureInput(NamedTuple):
    signature: bytes
    created: int
    expires: int | None
    key_id: str
    components: list[str]


class _ClocklessVerifier(HTTPMessageVerifier):
    def validate_created_and_expires(self, sig_input: object, max_age: object = None) -> None:
        """The caller checks these against the arrival time, not against the present."""


def parse(request: Request) -> SignatureInput | None:
    """Reads a request's one signature. Returns None if it has none, several, or a malformed one."""
    try:
        inputs, signatures = (_dictionary(request, name) for name in (b"signature-input", b"signature"))
        [(label, (components, parameters))] = inputs.items()
        names = [str(name) for name, _parameters in components]
        found = SignatureInput(
            signatures[label][0],
            parameters["created"],
            parameters.get("expires"),
            parameters["keyid"],
            names,
        )
    except (ValueError, TypeError, KeyError):
        return None
    types = type(found.signature), type(found.created), type(found.expires or 0), type(found.key_id)
    return found if types == (bytes, int, int, str) else None


def covers_body(request: Request) -> bool:
    found = parse(request)
    return found is not None and "content-digest" in found.components


def covers_url(request: Request) -> bool:
    found = parse(request)
    return found is not None and not _URL_COMPONENTS.isdisjoint(found.components)


def verifies(scheme: Scheme, request: Request, url: str, key_id: str, key: bytes | KeyPair) -> bool:
    keys = MappingKeyResolver(
        public_keys={key_id: key if isinstance(key, bytes) else key.public}, private_keys={}
    )
    try:
        verifier = _ClocklessVerifier(
            signature_algorithm=_ALGORITHMS[scheme.algorithm, scheme.hash], key_resolver=keys
        )
        verifier.verify(_message(request, url), body=request.body if covers_body(request) else None)
    except (HTTPMessageSignaturesException, ValueError, KeyError):
        return False
    return True


def sign(
    scheme: Scheme, request: Request, url: str, key_id: str, key: bytes | KeyPair, seconds: int
) -> Request:
    """Signs the method, the URL and the body's digest."""
    private: Any = key if isinstance(key, bytes) else key.private
    keys = MappingKeyResolver(public_keys={}, private_keys={key_id: private})
    message = _message(Request(request.method, request.target, (), b""), url)
    try:
        HTTPMessageSigner(
            signature_algorithm=_ALGORITHMS[scheme.algorithm, scheme.hash], key_resolver=keys
        ).sign(
            message,
            key_id=key_id,
            created=datetime.fromtimestamp(seconds, UTC),
            label="sig1",
            covered_component_ids=("@method", "@target-uri"),
            body=request.body,
        )
    except (HTTPMessageSignaturesException, ValueError) as error:
        problem = _("This key cannot sign this request by RFC 9421 with {algorithm}.")
        raise HookscopeError(problem.format(algorithm=scheme.algorithm_name)) from error
    added = tuple((name.encode(), value.encode()) for name, value in message.headers.items())
    return Request(
        request.method,
        request.target,
        without_headers(request.headers, _OWN_HEADERS) + added,
        request.body,
    )


def _dictionary(request: Request, name: bytes) -> dict[str, Any]:
    parsed: Any = http_sf.parse(request.header(name) or b"", tltype="dictionary")
    return dict(parsed)


def _message(request: Request, url: str) -> SimpleNamespace:
    values = defaultdict(list)
    for name, value in request.headers:
        values[name.lower().decode("latin-1")].append(value.decode("latin-1"))
    headers = {name: ", ".join(each) for name, each in values.items()}
    return SimpleNamespace(method=request.method, url=url, headers=headers)
