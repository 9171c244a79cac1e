"""A vendor's rules for receivers, each as deliveries to send and the reply that they must get."""

from collections.abc import Callable, Iterator
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from hookscope.content.json_tokens import indented, is_json
from hookscope.i18n import _
from hookscope.model.message import MAX_BODY
from hookscope.model.request import Request
from hookscope.model.response import Response
from hookscope.model.verdict import Verdict
from hookscope.scenarios.compose import tampered, with_member
from hookscope.text import format_duration, format_size
from hookscope.usecases.handler_check.samples import SampleEvents
from hookscope.vendors.set_field import with_field
from hookscope.vendors.signing.signature import Coverage, coverage, random_secret, with_signature_text

_PAST_TOLERANCE = 30


class Probe(Struct, frozen=True):
    """One rule for receivers, with the requests that test it and the advice to give if it fails."""

    code: str
    title: str
    fix: str
    expected_verdict: Verdict
    """Anything but `VERIFIED` must be refused each time. Else the last request must be accepted."""
    requests: Callable[[], list[Request]] | None
    """Builds and signs the requests. If None, `fix` says why the probe is skipped."""
    required: bool = True
    wanted: Response | None = None
    """The reply that a handshake must get."""


class ProbeBuilder:
    """Builds the probes that apply to a vendor.

    Each probe is about a new event, so that a handler's memory of another cannot hide a fault.
    """

    def __init__(self, samples: SampleEvents) -> None:
        self._samples = samples
        self._profile, self._keys, self._scenarios = samples.profile, samples.keys, samples.scenarios
        self._events, self._event, self._signed = samples.sequence, samples.one, samples.signed

    def probes(self) -> list[Probe]:
        """Returns all the probes, starting with a plain valid delivery."""
        return [*self._acceptance_probes(), *self._refusal_probes(), *self._vendor_probes()]

    def _acceptance_probes(self) -> Iterator[Probe]:
        accept = partial(Probe, expected_verdict=Verdict.VERIFIED)
        yield accept(
            "good",
            _("A good delivery gets 2xx within {limit}").format(
                limit=format_duration(self._profile.transport.timeout)
            ),
            _("Give the handler this source's secret, company and environment, and verify the raw bytes."),
            requests=lambda: [self._signed(self._event())],
        )
        if is_json(self._event().body):
            yield accept(
                "spacing",
                _("A body with odd spacing still verifies"),
                _(
                    "Verify the raw bytes. JSON that is parsed and written again is no longer what "
                    "was signed."
                ),
                requests=lambda: [self._signed(_oddly_spaced(self._dated_event()))],
            )
        yield accept(
            "non_ascii",
            _("A body with text outside ASCII still verifies"),
            _("Verify the bytes as they came, and put up with fields that you do not know."),
            requests=lambda: [self._signed(with_member(self._event(), "note", "Ñandú €"))],
        )
        yield accept(
            "repeat",
            _("A repeat gets 2xx"),
            _("Answer 2xx to an event id that you have seen, and do no more. An error brings it back."),
            requests=self._twice,
        )
        yield accept(
            "late",
            _("A late event gets 2xx"),
            _("Answer 2xx to an event that is older than what you know, and leave the document as it is."),
            requests=self._last_then_first,
        )

    def _refusal_probes(self) -> Iterator[Probe]:
        scheme = self._profile.signature
        fix = _("Compute the HMAC with your secret, compare it in constant time, and refuse when it differs.")
        if scheme.algorithm != "hmac":
            fix = _("Check it against your secret or the vendor's key, and refuse when it does not fit.")
        yield Probe(
            "wrong_signature",
            _("A wrong signature is refused"),
            fix,
            Verdict.BAD_SIGNATURE,
            lambda: [self._signed(self._event(), replace(self._keys[0], value=random_secret(scheme)))],
        )
        yield self._alteration_probe()
        yield Probe(
            "missing_header",
            _("A delivery with no signature is refused"),
            _("Refuse when {header} is absent. Do not skip the check.").format(header=scheme.place),
            Verdict.MALFORMED,
            lambda: [with_signature_text(self._samples.profile.signature, self._signed(self._event()), None)],
        )
        offset, limit = scheme.tolerance + _PAST_TOLERANCE, format_duration(scheme.tolerance)
        if scheme.checks_clock:
            yield Probe(
                "old_timestamp",
                _("An old timestamp is refused"),
                _("Refuse a timestamp more than {limit} old, or a captured delivery works for ever.").format(
                    limit=limit
                ),
                Verdict.STALE,
                lambda: [self._signed(self._event(), offset=-offset)],
            )
        if scheme.checks_clock and (scheme.future_tolerance is not None or not scheme.future_allowed):
            ahead = max(offset, (scheme.future_tolerance or 0) + _PAST_TOLERANCE)
            yield Probe(
                "future_timestamp",
                _("A timestamp in the future is refused"),
                _("Compare the absolute difference with {limit}.").format(limit=limit),
                Verdict.STALE,
                lambda: [self._signed(self._event(), offset=ahead)],
                required=not self._profile.transport.sdk_accepts_future,
            )

    def _alteration_probe(self) -> Probe:
        covered = coverage(self._profile.signature, self._signed(self._event()))
        title = _("An altered body is refused")
        fix = _("The signature must be checked over the whole body, exactly as it came.")
        if covered is Coverage.NONE:
            why = _("{vendor} does not sign the body, so no handler can notice a change in it.")
            return Probe(
                "altered_body", title, why.format(vendor=self._profile.title), Verdict.VERIFIED, None
            )
        if covered is not Coverage.BODY and "body_crc32" not in self._profile.signature.signed_values:
            title = _("An altered signed field is refused")
            fix = _("Check the signature over the fields as they came, and act only on those that it covers.")
        return Probe(
            "altered_body",
            title,
            fix,
            Verdict.BAD_SIGNATURE,
            lambda: [tampered(self._signed(self._event()), self._profile.signature)],
        )

    def _vendor_probes(self) -> Iterator[Probe]:
        fields, transport = self._profile.envelope, self._profile.transport
        if fields.version:
            fix = _("Refuse a {field} that you do not know. Do not guess at its meaning.").format(
                field=fields.version.field
            )
            changed = partial(self._event_with_field, fields.version.field, "99.0")
            yield Probe(
                "unknown_version", _("An unknown version is refused"), fix, Verdict.UNSUPPORTED, changed
            )
        for code, title, paths in (
            ("other_company", _("Another company's event is refused"), fields.company_id),
            ("other_environment", _("Another environment's event is refused"), fields.environment),
        ):
            if paths and Verdict.FOREIGN in transport.advised_statuses:
                fix = _("After the signature, check that {field} is yours.").format(field=paths[0])
                yield Probe(
                    code,
                    title,
                    fix,
                    Verdict.FOREIGN,
                    partial(self._event_with_field, paths[0], "somebody-else"),
                )
        if self._profile.signature.key_id_header:
            yield from self._rotation_probes()
        if "test" in self._scenarios and fields.test:
            yield Probe(
                "test_delivery",
                _("The vendor's test delivery gets 2xx"),
                _("It names no real document. Accept it, and raise no alert."),
                Verdict.VERIFIED,
                lambda: [self._signed(self._events("test")[0])],
            )
        if transport.max_body < MAX_BODY:
            yield Probe(
                "too_large",
                _("A body over {limit} is refused").format(limit=format_size(transport.max_body)),
                _("The vendor's own receiver stops reading there."),
                Verdict.TOO_LARGE,
                lambda: [self._signed(with_member(self._event(), "padding", "x" * transport.max_body))],
                required=False,
            )

    def _rotation_probes(self) -> Iterator[Probe]:
        if len(self._keys) < 2:
            advice = _(
                "Add a second live secret to the source, with its key id, and give it to the handler too."
            )
            yield Probe("rotation", _("Both keys work during a rotation"), advice, Verdict.VERIFIED, None)
        for key in self._keys[1:]:
            yield Probe(
                "rotation",
                _("The older key “{label}” works too").format(label=key.secret.label),
                _("Keep both secrets, and choose by {header}.").format(
                    header=self._profile.signature.key_id_header[0]
                ),
                Verdict.VERIFIED,
                partial(lambda older: [self._signed(self._event(), older)], key),
            )

    def _twice(self) -> list[Request]:
        event = self._event()
        return [self._signed(event), self._signed(event, attempt=2)]

    def _last_then_first(self) -> list[Request]:
        events = self._events()
        return [self._signed(events[-1]), self._signed(events[0])]

    def _dated_event(self) -> Request:
        """Returns an event that has every field that signing sets, so that signing keeps its spacing."""
        scheme = self._profile.signature
        if not (scheme.field or scheme.timestamp_field):
            return self._event()
        event = self._event()
        return replace(event, body=self._signed(event).body)

    def _event_with_field(self, field: str, value: str) -> list[Request]:
        return [self._signed(with_field(self._event(), field, value))]


def _oddly_spaced(request: Request) -> Request:
    text = indented(request.body.decode()).replace("\n", " \r\n\t")
    return replace(request, body=f" {text}\n".encode())
