"""Hashes guesses within a budget, and notes which were tried."""

import base64
import hashlib
import hmac
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from hookscope.model.cause import CauseCode
from hookscope.model.progress import Progress
from hookscope.model.request import Request
from hookscope.vendors.payload import Payload, is_form
from hookscope.vendors.signing.causes.bodies import BodyGuess
from hookscope.vendors.signing.causes.candidates import HASH_OF_SIZE
from hookscope.vendors.signing.causes.schemes import SchemeGuess
from hookscope.vendors.signing.causes.secrets import KeyGuess
from hookscope.vendors.signing.parse_header import (
    MAX_PARSED_FOR_SIGNATURE,
    ParsedSignature,
    can_be_joined,
    parse_signature,
)
from hookscope.vendors.signing.scheme import Scheme
from hookscope.vendors.signing.signature import KeyMaterial, signature_matches
from hookscope.vendors.signing.signed_bytes import signed_bytes

# Each cost is in bytes that could be hashed in the same time.
_COST_OF_A_TRIAL = 2 << 10
_COST_OF_A_VERIFICATION = 256 << 10
_COST_OF_PARSING_A_BYTE = 40


class DigestMatch(NamedTuple):
    """The body, scheme and key that gave a digest of the request."""

    body: BodyGuess
    scheme_guess: SchemeGuess
    key: KeyGuess
    digest: bytes | None
    """None where it can be written in only one way: a token, or a signature by RFC 9421."""
    hash_name: str


class TrialBudget:
    """Runs trials of one kind until they have hashed a given number of bytes, and notes what they tried."""

    def __init__(self, request: Request, size: int, progress: Progress) -> None:
        self._request, self._left, self._progress = request, size, progress
        self.exceeded = False
        self.keys: dict[KeyMaterial, KeyGuess] = {}
        self.body_changes: set[str] = set()
        self.recipes: set[str] = set()
        self.urls: set[str] = set()
        self.indented = False
        self._hmacs = _Hmacs()
        self._payload: Payload | None = None

    def attempt(
        self, body: BodyGuess, scheme_guess: SchemeGuess, keys: Sequence[KeyGuess]
    ) -> DigestMatch | None:
        if self.exceeded or not keys:
            return None
        self._progress(0, 0)
        scheme, signature, request = scheme_guess.scheme, scheme_guess.signature, self._request
        if body.body is not request.body:
            request = replace(request, body=body.body)
            if signs_fields(scheme, self._request):
                self._left -= len(body.body) * _COST_OF_PARSING_A_BYTE
                signature = _with_fields_of(self._fields_of(request), scheme, signature)
        trial = _Trial(scheme_guess, request, signature, changed=request is not self._request)
        for key in keys:
            self._left -= trial.cost
            if self._left < 0:
                self.exceeded = True
                return None
            self.keys[key.material] = key
            if hit := trial.hit(key.material, self._hmacs):
                return DigestMatch(body, scheme_guess, key, *hit)
        for cause in body.causes:
            self.body_changes.add(cause.code)
        self.indented = self.indented or _is_indented_json(body)
        self.recipes.add(scheme.layout)
        self.urls.add(scheme_guess.context.url)
        return None

    def _fields_of(self, request: Request) -> Payload:
        """Parses a body once, though it is tried under several schemes in turn."""
        if self._payload is None or self._payload.request.body is not request.body:
            self._payload = Payload(request, MAX_PARSED_FOR_SIGNATURE)
        return self._payload


class Budgets(NamedTuple):
    """A budget for each kind of single mistake."""

    secret: TrialBudget
    body: TrialBudget
    key_form: TrialBudget
    scheme: TrialBudget
    url: TrialBudget


class _Hmacs:
    """Computes HMACs. Many a guess is the last one and a line end, and then only that end is hashed."""

    def __init__(self) -> None:
        self._last: dict[tuple[bytes, str], tuple[bytes, hmac.HMAC]] = {}

    def digest(self, key: bytes, message: bytes, hash_name: str) -> bytes:
        if (last := self._last.get((key, hash_name))) and message.startswith(last[0]):
            mac = last[1].copy()
            mac.update(message[len(last[0]) :])
        else:
            mac = hmac.new(key, message, hash_name)
            self._last[key, hash_name] = message, mac
        return mac.digest()


class _Trial:
    """One guess of the body and the scheme, ready to be tried with many keys."""

    def __init__(
        self, guess: SchemeGuess, request: Request, signature: ParsedSignature, changed: bool
    ) -> None:
        self._scheme, self._context, self._digests = guess.scheme, guess.context, guess.candidates.digests
        self._request, self._signature = request, signature
        scheme = guess.scheme
        self._as_written = scheme.algorithm == "token" or scheme.grammar == "rfc9421"
        self._signed = self._message(b"")
        self._hashes = set[str]()
        # By RFC 9421 the body counts only through its digest, which is far quicker to check.
        self._hopeless = scheme.grammar == "rfc9421" and changed and not fits_content_digest(request)
        if self._hopeless:
            self.cost = len(request.body) + _COST_OF_A_TRIAL
        elif scheme.uses_public_key or scheme.grammar == "rfc9421":
            self.cost = (2 * len(self._signed) + _COST_OF_A_VERIFICATION) * len(self._digests)
        else:
            self._hashes = {HASH_OF_SIZE.get(len(digest), scheme.hash) for digest in self._digests}
            self.cost = (len(self._signed) + _COST_OF_A_TRIAL) * len(self._hashes)

    def hit(self, key: KeyMaterial, hmacs: _Hmacs) -> tuple[bytes | None, str] | None:
        """Returns a digest of the request that this key gives, with the name of its hash."""
        scheme = self._scheme
        if self._hopeless:
            return None
        if self._as_written:
            matches = signature_matches(scheme, self._request, self._signature, key, self._context)
            return (None, scheme.hash) if matches else None
        if not isinstance(key, bytes):
            return next(
                ((each, scheme.hash) for each in self._digests if self._holds(scheme, each, key)), None
            )
        signed = self._message(key) if "secret" in scheme.signed_values else self._signed
        for name in self._hashes:
            message = hashlib.new(name, signed).digest() if scheme.prehash else signed
            keyed = scheme.algorithm == "hmac"
            digest = hmacs.digest(key, message, name) if keyed else hashlib.new(name, message).digest()
            if digest in self._digests and self._holds(replace(scheme, hash=name), digest, key):
                return digest, name
        return None

    def _message(self, secret: bytes) -> bytes:
        return signed_bytes(self._scheme, self._request, self._signature, self._context, secret)

    def _holds(self, scheme: Scheme, digest: bytes, key: KeyMaterial) -> bool:
        """Asks the verifier, which also checks a stated hash of the body, and a list's other members."""
        signature = replace(self._signature, digests=[scheme.encode_digest(digest)])
        return signature_matches(scheme, self._request, signature, key, self._context)


def fits_content_digest(request: Request) -> bool:
    """Whether the Content-Digest header holds a hash of the body."""
    stated = request.header(b"content-digest") or b""
    named = (name for label, name in ((b"sha-256", "sha256"), (b"sha-512", "sha512")) if label in stated)
    return any(base64.b64encode(hashlib.new(name, request.body).digest()) in stated for name in named)


def signs_fields(scheme: Scheme, request: Request) -> bool:
    """Whether the body counts by its fields, however they are written, and not by its bytes."""
    if scheme.body_hash_field:
        return is_form(request)
    return scheme.reads_fields and not scheme.signs_bytes


def _with_fields_of(payload: Payload, scheme: Scheme, signature: ParsedSignature) -> ParsedSignature:
    """Returns the signature with the fields of another body."""
    if scheme.each:
        return parse_signature(scheme, payload.request) or replace(signature, fields=payload)
    return replace(signature, fields=payload, joined={}) if can_be_joined(scheme, payload) else signature


def _is_indented_json(guess: BodyGuess) -> bool:
    return any(cause.code == CauseCode.RESERIALIZED for cause in guess.causes) and b"\n " in guess.body
