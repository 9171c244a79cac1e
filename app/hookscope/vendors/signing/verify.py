"""From a request to its verdict: a pure function of the bytes, the secrets and the arrival time."""

from collections.abc import Mapping, Sequence

from hookscope.model.delivery import Envelope, Verification
from hookscope.model.message import MAX_PARSED_UNSIGNED
from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.model.source import INBOX, NO_VENDOR, Key, Source
from hookscope.model.verdict import TRY_AGAIN, Verdict
from hookscope.vendors.envelope import is_identified, read_envelope
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.check import SignatureMatch, find_signing_key
from hookscope.vendors.signing.handshake import answer_handshake, find_handshake, find_verified_handshake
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

_NO_SECRET_FITS = (Verdict.UNVERIFIED, Verdict.MALFORMED, Verdict.BAD_SIGNATURE)

_Failure = tuple[Verdict, int | None, int | None]


def verify(
    arrival: Arrival,
    source: Source,
    profile: Profile | None,
    keys: Sequence[Key],
    settings: Mapping[str, str] | None = None,
) -> Verification:
    """Checks a request's size, signature, timestamp and payload, and returns its verdict and response.

    `settings` are the source's with its secret ones added, where it has any.
    """
    if arrival.defect:
        vendor = profile.name if profile else None
        return Verification(vendor, Verdict.NOT_HTTP, Response(arrival.defect.status), Envelope())
    if profile is None:
        return _without_profile(arrival, source, keys)
    context = NO_CONTEXT
    if profile.settings or profile.signature.signs_url or profile.alternatives:
        context = SigningContext(source.url_as_signed(arrival.url), settings or source.settings)
    outcome = _check_signature(arrival, profile, keys, context)
    if isinstance(outcome, Key):
        return verify_payload(arrival, source, profile, outcome.secret.id, outcome.value, context)
    failed = with_known_verdict(arrival, source, profile, *outcome)
    if failed.verdict in _NO_SECRET_FITS and profile.transport.handshakes and source is not INBOX:
        return _unsigned_handshake(arrival, profile, keys, context) or failed
    return failed


def _without_profile(arrival: Arrival, source: Source, keys: Sequence[Key]) -> Verification:
    """Verifies a request for the inbox, for a source with no vendor, or for one whose profile is missing."""
    if arrival.cut:
        return Verification(None, Verdict.TOO_LARGE, Response(STATUS[Verdict.TOO_LARGE]), Envelope())
    if source.vendor or not (source.event_field or source.document_field or source.order_field):
        status = TRY_AGAIN if keys and source.vendor else 204
        return Verification(None, Verdict.UNVERIFIED, Response(status), Envelope())
    envelope = read_envelope(None, source, Payload(arrival.request, MAX_PARSED_UNSIGNED), signed=False)
    return Verification(NO_VENDOR, Verdict.UNVERIFIED, Response(204), envelope)


def with_known_verdict(
    arrival: Arrival,
    source: Source,
    profile: Profile,
    verdict: Verdict,
    status: int | None,
    secret_id: int | None,
) -> Verification:
    """Builds the verification of a request whose verdict the signature check has already settled."""
    payload = Payload(arrival.request, MAX_PARSED_UNSIGNED)
    envelope = read_envelope(profile, source, payload, signed=False)
    if verdict is Verdict.UNVERIFIED and find_handshake(profile, payload):
        envelope = Envelope(event_type=envelope.event_type, handshake=True)
    return Verification(profile.name, verdict, Response(status), envelope, secret_id)


def _unsigned_handshake(
    arrival: Arrival, profile: Profile, keys: Sequence[Key], context: SigningContext
) -> Verification | None:
    payload = Payload(arrival.request, MAX_PARSED_UNSIGNED)
    if (handshake := find_handshake(profile, payload, signed=False)) is None:
        return None
    secret = next((key.value for key in keys if key.value and key.secret.retired_at is None), None)
    response = answer_handshake(profile, handshake, payload, secret, context)
    return Verification(profile.name, Verdict.UNVERIFIED, response, Envelope(handshake=True))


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
    if missing_settings(profile, context.settings):
        return Verdict.UNVERIFIED, TRY_AGAIN, None
    return _failure(Verdict.INCONCLUSIVE if arrival.lossy else Verdict.BAD_SIGNATURE)


def missing_settings(profile: Profile, settings: Mapping[str, str]) -> list[str]:
    """The names of the required settings that have no value."""
    return [name for name, each in profile.settings.items() if each.required and name not in settings]


def _failure(verdict: Verdict, secret_id: int | None = None) -> _Failure:
    return verdict, STATUS[verdict], secret_id


def verify_payload(
    arrival: Arrival,
    source: Source,
    profile: Profile,
    secret_id: int | None,
    secret: str | None = None,
    context: SigningContext = NO_CONTEXT,
) -> Verification:
    """Verifies the payload of a request whose signature and timestamp are known to be valid.

    The secret and context serve only to answer a handshake.
    """
    payload = Payload(arrival.request)
    envelope = read_envelope(profile, source, payload)
    if handshake := find_verified_handshake(profile, payload):
        response = answer_handshake(profile, handshake, payload, secret, context)
        envelope = Envelope(event_type=envelope.event_type, handshake=True)
        return Verification(profile.name, Verdict.VERIFIED, response, envelope, secret_id)
    verdict = _payload_verdict(profile, source, payload, envelope)
    status = STATUS.get(verdict, profile.transport.success_status)
    return Verification(profile.name, verdict, Response(status), envelope, secret_id)


def _payload_verdict(profile: Profile, source: Source, payload: Payload, envelope: Envelope) -> Verdict:
    fields = profile.envelope
    if fields.required and not is_identified(envelope, payload):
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
