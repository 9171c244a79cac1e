"""The signature check, retold step by step. It needs no secret's value, so it never waits for the keyring."""

from collections.abc import Iterator

from msgspec import Struct

from hookscope.language import _
from hookscope.model.provenance import Basis
from hookscope.model.verdict import DIGEST_HELD, Verdict
from hookscope.text import byte_size, duration, local_time, shortened, visible
from hookscope.usecases.inspecting import Inspection
from hookscope.vendors.claim import Claim, read_claim
from hookscope.vendors.profile import Profile
from hookscope.vendors.scheme import Scheme, first_header
from hookscope.vendors.signature import age, is_tried_for, on_time

_SHOWN_BYTES = 600
_YEAR_9999 = 253_402_000_000


class Step(Struct, frozen=True):
    title: str
    passed: bool | None
    """None for a step that only informs, or that could not be taken."""
    text: str
    evidence: str = ""
    """What was read or signed, with invisible characters shown."""


def signature_steps(inspection: Inspection) -> list[Step]:
    """Empty where no vendor is known."""
    return list(_steps(inspection, inspection.profile)) if inspection.profile else []


def _steps(inspection: Inspection, profile: Profile) -> Iterator[Step]:
    scheme, request = profile.signature, inspection.arrival.request
    claim = read_claim(scheme, request)
    sent = "\n".join(
        f"{names[0]}: {shortened(visible(value), _SHOWN_BYTES)}"
        for names in scheme.all_headers
        if (value := first_header(request, names)) is not None
    )
    if claim is None:
        text = _("Missing, or not in the form {form}.").format(form=f"{scheme.header[0]}: {scheme.format}")
        yield Step(_("Headers"), False, text, sent)
        return
    yield Step(_("Headers"), True, _("Written as {vendor} writes them.").format(vendor=profile.title), sent)
    if inspection.arrival.cut:
        yield Step(
            _("Signed bytes"), None, _("Only the start of the body was kept, so it cannot be checked.")
        )
        return
    signed = scheme.signed_bytes(request.body, claim.timestamp, claim.message_id)
    text = _("{size}, laid out as {layout}").format(
        size=byte_size(len(signed)), layout=visible(scheme.signed)
    )
    yield Step(
        _("Signed bytes"), None, text, visible(signed[:_SHOWN_BYTES]) + "…" * (len(signed) > _SHOWN_BYTES)
    )
    yield _secret_step(inspection, scheme, claim)
    yield _clock_step(inspection, scheme, claim)


def _secret_step(inspection: Inspection, scheme: Scheme, claim: Claim) -> Step:
    delivery, title = inspection.delivery, _("Secret")
    recipe = f"HMAC-{scheme.hash.upper()}"
    held = delivery.verdict in DIGEST_HELD
    if delivery.verdict is Verdict.TOO_LARGE:
        return Step(title, None, _("The body is too large, so the digest was not checked."))
    if inspection.basis is Basis.FILE and delivery.verdict is not Verdict.UNVERIFIED:
        if held:
            return Step(
                title, None, _("The case file says that a secret gave this digest. None was tried here.")
            )
        return Step(
            title, None, _("The case file says that no secret gave this digest. None was tried here.")
        )
    if inspection.basis is Basis.TYPED:
        if held:
            text = _("{recipe} with the typed secret gives this digest.")
        else:
            text = _("{recipe} with the typed secret gives another digest.")
        return Step(title, held, text.format(recipe=recipe))
    if held:
        if inspection.matched is None:
            return Step(title, True, _("A secret that is not held here gave this digest."))
        text = _("{recipe} with “{label}” gives this digest.")
        return Step(title, True, text.format(recipe=recipe, label=visible(inspection.matched.label)))
    if delivery.verdict is Verdict.UNVERIFIED:
        return Step(title, None, _("No secret was at hand, so the digest was not checked."))
    tried = [
        each.label for each in inspection.secrets if is_tried_for(scheme, each, claim, delivery.received_at)
    ]
    if tried:
        text = _("{recipe} gives another digest with each secret tried: {labels}.")
        return Step(title, False, text.format(recipe=recipe, labels=visible(", ".join(tried))))
    if inspection.secrets:
        return Step(title, False, _("Each secret of the source is retired, or is for another key id."))
    return Step(title, False, _("The secrets that were tried gave another digest."))


def _clock_step(inspection: Inspection, scheme: Scheme, claim: Claim) -> Step:
    title, received_at = _("Clock"), inspection.delivery.received_at
    if claim.timestamp is None:
        return Step(title, None, _("This vendor signs no timestamp."))
    if not inspection.arrival.timed:
        return Step(title, None, _("The file gave no arrival time, so the clock was not checked."))
    seconds, stamp = age(scheme, claim.timestamp, received_at), int(claim.timestamp)
    if seconds >= 0:
        text = _("Dated {gap} before it arrived. The tolerance is {limit}.")
    else:
        text = _("Dated {gap} after it arrived. The tolerance is {limit}.")
    dated = local_time(stamp * 1000)[:-4] if 86400 < stamp < _YEAR_9999 else "?"
    times = _("signed {dated} ({stamp}), arrived {arrived}")
    return Step(
        title,
        on_time(scheme, claim, received_at),
        text.format(gap=duration(seconds), limit=duration(scheme.tolerance)),
        times.format(dated=dated, stamp=stamp, arrived=local_time(received_at)),
    )
