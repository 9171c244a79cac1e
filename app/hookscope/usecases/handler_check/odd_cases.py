"""The probes that look for crashes: every type of event, and signatures of the wrong shape."""

import base64
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial

from hookscope.i18n import _
from hookscope.model.request import Request
from hookscope.model.verdict import Verdict
from hookscope.usecases.handler_check.probes import Probe
from hookscope.usecases.handler_check.samples import SampleEvents
from hookscope.vendors.set_field import path_in_first, with_field
from hookscope.vendors.signing.parse_header import parse_signature, written_signature
from hookscope.vendors.signing.signature import with_signature_text


def event_type_probes(samples: SampleEvents) -> Iterator[Probe]:
    """Yields a probe for each type of event, and for each state that the type can report."""
    builders: dict[tuple[str, str | None], Callable[[], list[Request]]] = {}
    for name in samples.scenarios:
        for place, event in enumerate(samples.sequence(name)):
            envelope = samples.envelope(event)
            if envelope.event_type and not envelope.test:
                kind = envelope.event_type, samples.state_name(event)
                builders.setdefault(kind, partial(_up_to, samples, name, place))
    states = Counter(event_type for event_type, _state in builders)
    for event_type in samples.profile.api.events if samples.profile.api else ():
        if event_type not in states and samples.profile.envelope.event_type:
            builders[event_type, None] = partial(_retyped, samples, event_type)
    fix = _("Handle this type of event, or ignore it with a 2xx. An error makes the vendor send it again.")
    for (event_type, state), requests in builders.items():
        name = f"{event_type} ({_(state)})" if state and states[event_type] > 1 else event_type
        yield Probe("event_type", _("{event} gets 2xx").format(event=name), fix, Verdict.VERIFIED, requests)


def _up_to(samples: SampleEvents, scenario: str, place: int) -> list[Request]:
    """Returns an event after those that lead to it, since a handler may need to know its document."""
    return list(map(samples.signed, samples.sequence(scenario)[: place + 1]))


def _retyped(samples: SampleEvents, event_type: str) -> list[Request]:
    fields = samples.profile.envelope
    return [
        samples.signed(
            with_field(samples.one(), path_in_first(fields.batch, fields.event_type[0]), event_type)
        )
    ]


def signature_shape_probes(samples: SampleEvents) -> Iterator[Probe]:
    """Yields the probes whose signatures make a careless comparison pass, or throw."""
    yield Probe(
        "short_signature",
        _("A short signature is refused"),
        _("Compare the whole digest, and its length first: timingSafeEqual throws if lengths differ."),
        Verdict.MALFORMED,
        lambda: [
            _with_digest(samples, lambda digest: digest[: min(8, len(digest) // 2)]),
            _with_digest(samples, lambda _digest: b""),
        ],
    )
    yield Probe(
        "odd_signature",
        _("A signature of odd characters is refused"),
        _("Expect any text in the header. Refuse what does not parse, and compare bytes, not strings."),
        Verdict.MALFORMED,
        lambda: [
            _with_digest(samples, lambda digest: b"!" * len(digest)),
            _with_digest(samples, lambda digest: b"\xf1" * len(digest)),
            with_signature_text(samples.profile.signature, samples.signed(samples.one()), b"odd"),
        ],
    )


def _with_digest(samples: SampleEvents, change: Callable[[bytes], bytes]) -> Request:
    scheme, request = samples.profile.signature, samples.signed(samples.one())
    signature = parse_signature(scheme, request)
    written = written_signature(scheme, request, signature.fields if signature else None) or b""
    digest = signature.digests[0] if signature else written
    if scheme.grammar == "rfc9421":
        digest = base64.b64encode(digest)
    return with_signature_text(scheme, request, written.replace(digest, change(digest)))
