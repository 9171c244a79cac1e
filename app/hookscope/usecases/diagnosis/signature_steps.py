"""The signature check, retold step by step. It needs no secret's value, so it never waits for the keyring."""

from collections.abc import Iterator

from msgspec import Struct

from hookscope.i18n import _
from hookscope.model.provenance import VerdictBasis
from hookscope.model.verdict import DIGEST_MATCHED, Verdict
from hookscope.text import format_duration, format_size, local_time, shortened, visible
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.parse_header import ParsedSignature, parse_signature
from hookscope.vendors.signing.scheme import Scheme, first_header
from hookscope.vendors.signing.signed_bytes import signed_bytes
from hookscope.vendors.signing.timing import age, is_tried_for, on_time

_SHOWN_BYTES = 600
_YEAR_9999 = 253_402_000_000


class SignatureStep(Struct, frozen=True):
    title: str
    passed: bool | None
    """None for a step that only informs, or that could not be taken."""
    text: str
    evidence: str = ""
    """What was read or signed, with invisible characters shown."""


def signature_steps(inspection: Inspection) -> list[SignatureStep]:
    """Returns the steps of a delivery's signature check, or none if its vendor is unknown."""
    return (
        list(_steps(inspection, inspection.profile))
        if inspection.profile and not inspection.arrival.defect
        else []
    )


def _steps(inspection: Inspection, profile: Profile) -> Iterator[SignatureStep]:
    scheme, request = profile.signature, inspection.arrival.request
    signature = parse_signature(scheme, request)
    sent = "\n".join(
        f"{names[0]}: {shortened(visible(value), _SHOWN_BYTES)}"
        for names in scheme.all_headers
        if (value := first_header(request, names)) is not None
    )
    if signature is None:
        text = _("Missing, or not in the form {form}.").format(form=f"{scheme.header[0]}: {scheme.format}")
        yield SignatureStep(_("Headers"), False, text, sent)
        return
    yield SignatureStep(
        _("Headers"), True, _("Written as {vendor} writes them.").format(vendor=profile.title), sent
    )
    if inspection.arrival.cut:
        yield SignatureStep(
            _("Signed bytes"), None, _("Only the start of the body was kept, so it cannot be checked.")
        )
        return
    signed = signed_bytes(scheme, request, signature)
    text = _("{size}, laid out as {layout}").format(
        size=format_size(len(signed)), layout=visible(scheme.signed)
    )
    yield SignatureStep(
        _("Signed bytes"), None, text, visible(signed[:_SHOWN_BYTES]) + "…" * (len(signed) > _SHOWN_BYTES)
    )
    yield _secret_step(inspection, scheme, signature)
    yield _clock_step(inspection, scheme, signature)


def _secret_step(inspection: Inspection, scheme: Scheme, signature: ParsedSignature) -> SignatureStep:
    delivery, title = inspection.delivery, _("Secret")
    algorithm = f"HMAC-{scheme.hash.upper()}"
    digest_matched = delivery.verdict in DIGEST_MATCHED
    if delivery.verdict is Verdict.TOO_LARGE:
        return SignatureStep(title, None, _("The body is too large, so the digest was not checked."))
    if inspection.basis is VerdictBasis.FILE and delivery.verdict is not Verdict.UNVERIFIED:
        if digest_matched:
            return SignatureStep(
                title, None, _("The case file says that a secret gave this digest. None was tried here.")
            )
        return SignatureStep(
            title, None, _("The case file says that no secret gave this digest. None was tried here.")
        )
    if inspection.basis is VerdictBasis.TYPED:
        if digest_matched:
            text = _("{recipe} with the typed secret gives this digest.")
        else:
            text = _("{recipe} with the typed secret gives another digest.")
        return SignatureStep(title, digest_matched, text.format(recipe=algorithm))
    if digest_matched:
        if inspection.matched is None:
            return SignatureStep(title, True, _("A secret that is not held here gave this digest."))
        text = _("{recipe} with “{label}” gives this digest.")
        return SignatureStep(
            title, True, text.format(recipe=algorithm, label=visible(inspection.matched.label))
        )
    if delivery.verdict is Verdict.UNVERIFIED:
        return SignatureStep(title, None, _("No secret was at hand, so the digest was not checked."))
    tried = [
        each.label
        for each in inspection.secrets
        if is_tried_for(scheme, each, signature, delivery.received_at)
    ]
    if tried:
        text = _("{recipe} gives another digest with each secret tried: {labels}.")
        return SignatureStep(title, False, text.format(recipe=algorithm, labels=visible(", ".join(tried))))
    if inspection.secrets:
        return SignatureStep(
            title, False, _("Each secret of the source is retired, or is for another key id.")
        )
    return SignatureStep(title, False, _("The secrets that were tried gave another digest."))


def _clock_step(inspection: Inspection, scheme: Scheme, signature: ParsedSignature) -> SignatureStep:
    title, received_at = _("Clock"), inspection.delivery.received_at
    if signature.timestamp is None:
        return SignatureStep(title, None, _("This vendor signs no timestamp."))
    if not inspection.arrival.timed:
        return SignatureStep(title, None, _("The file gave no arrival time, so the clock was not checked."))
    seconds, stamp = age(scheme, signature.timestamp, received_at), int(signature.timestamp)
    if seconds >= 0:
        text = _("Dated {gap} before it arrived. The tolerance is {limit}.")
    else:
        text = _("Dated {gap} after it arrived. The tolerance is {limit}.")
    dated = local_time(stamp * 1000, precision="seconds") if 86400 < stamp < _YEAR_9999 else "?"
    times = _("signed {dated} ({stamp}), arrived {arrived}")
    return SignatureStep(
        title,
        on_time(scheme, signature, received_at),
        text.format(gap=format_duration(seconds), limit=format_duration(scheme.tolerance)),
        times.format(dated=dated, stamp=stamp, arrived=local_time(received_at)),
    )
