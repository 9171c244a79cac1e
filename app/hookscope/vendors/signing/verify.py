"""From a request to its verdict: a pure function of the bytes, the secrets and the arrival time."""

from collections.abc import Sequence

from hookscope.model.delivery import Envelope, Verification
from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.model.source import Key, Source
from hookscope.model.verdict import TRY_AGAIN, Verdict
from hookscope.vendors.envelope import read_envelope
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.check import SignatureMatch, find_signing_key
from hookscope.vendors.signing.handshake import answer_handshake, find_handshake
from hookscope.vendors.signing.signed_bytes import NO_CONTEXT, SigningContext
from hookscope.vendors.signing.timing import on_time

STATUS = {
    Verdict.NOT_HTTP: 400,
    Verdict.TOO_LARGE: 413,
    Verdict.MALFORMED: 401,
    Verdict.BAD_SIGNATURE: 401,
    Verdict.STALE: 401,
    Verdict.BAD_PAYLOAD: 400,
    Verdict.UNSUPPORTED: 422,
    Verdict.FOREIGN: 403,
    Verdict.INCONCLUSIVE: None,
}

# Anyone can send an unsigned body, and parsed JSON takes up to 30 times its size in memory.
_MAX_PARSED_UNSIGNED = 256 << 10

_Failure = tuple[Verdict, int | None, int | None]


def verify(arrival: Arrival, source: Source, profile: Profile | None, keys: Sequence[Key]) -> Verification:
    """Checks a request's size, signature, timestamp and payload, and returns its verdict and response."""
    if arrival.defect:
        vendor = profile.name if profile else None
        return Verification(vendor, Verdict.NOT_HTTP, Response(arrival.defect.status), Envelope())
    if profile is None:
        verdict = Verdict.TOO_LARGE if arrival.cut else Verdict.UNVERIFIED
        return Verification(
            None, verdict, Response(STATUS.get(verdict, TRY_AGAIN if keys else 204)), Envelope()
        )
    outcome = _check_signature(arrival, profile, keys, _context(arrival, source, profile))
    if isinstance(outcome, Key):
        return verify_payload(arrival, source, profile, outcome.secret.id)
    return with_known_verdict(arrival, source, profile, *outcome)


def _context(arrival: Arrival, source: Source, profile: Profile) -> SigningContext:
    if not (profile.settings or any(scheme.signs_url for scheme in profile.schemes)):
        return NO_CONTEXT
    return SigningContext(source.url_as_signed(arrival.url), source.settings)


def with_known_verdict(
    arrival: Arrival,
    source: Source,
    profile: Profile,
    verdict: Verdict,
    status: int | None,
    secret_id: int | None,
) -> Verification:
    """Builds the verification of a request whose verdict the signature check has already settled."""
    envelope = read_envelope(profile, source, Payload(arrival.request, _MAX_PARSED_UNSIGNED))
    return Verification(profile.name, verdict, Response(status), envelope, secret_id)


def _check_signature(
    arrival: Arrival, profile: Profile, keys: Sequence[Key], context: SigningContext
) -> Key | _Failure:
    """Returns the key that signed the request in time, or else the verdict, status and secret id."""
    if arrival.cut or len(arrival.request.body) > profile.transport.max_body:
        return _failure(Verdict.TOO_LARGE)
    if not keys:
        return Verdict.UNVERIFIED, profile.transport.success_status, None
    found = find_signing_key(arrival, profile, keys, context)
    if isinstance(found, SignatureMatch):
        if arrival.timed and not on_time(found.scheme, found.signature, arrival.received_at):
            return _failure(Verdict.STALE, found.key.secret.id)
        return found.key
    if found.unreadable or all(key.value is None for key in keys):
        return Verdict.UNVERIFIED, TRY_AGAIN, None
    if not found.well_formed:
        return _failure(Verdict.MALFORMED)
    return _failure(Verdict.INCONCLUSIVE if arrival.lossy else Verdict.BAD_SIGNATURE)


def _failure(verdict: Verdict, secret_id: int | None = None) -> _Failure:
    return verdict, STATUS[verdict], secret_id


def verify_payload(arrival: Arrival, source: Source, profile: Profile, secret_id: int | None) -> Verification:
    """Verifies the payload of a request whose signature and timestamp are known to be valid."""
    payload = Payload(arrival.request)
    envelope = read_envelope(profile, source, payload)
    verdict = _payload_verdict(profile, source, payload, envelope)
    if verdict is Verdict.VERIFIED and (handshake := find_handshake(profile, payload, signed=True)):
        response = answer_handshake(profile, handshake, payload, None, SigningContext(arrival.url))
        return Verification(profile.name, verdict, response, envelope, secret_id)
    status = STATUS.get(verdict, profile.transport.success_status)
    return Verification(profile.name, verdict, Response(status), envelope, secret_id)


def _payload_verdict(profile: Profile, source: Source, payload: Payload, envelope: Envelope) -> Verdict:
    fields = profile.envelope
    if fields.required and (payload.document is None or payload.form or envelope.event_id is None):
        return Verdict.BAD_PAYLOAD
    if fields.version:
        version = payload.value(fields.version.field)
        if type(version) is not str or version not in fields.version.known:
            return Verdict.UNSUPPORTED
    for expected, places in (
        (source.company_id, fields.company_id),
        (source.environment, fields.environment),
    ):
        if expected and places and payload.text(places) != expected:
            return Verdict.FOREIGN
    return Verdict.VERIFIED
