"""The signature check, retold step by step. It needs no secret's value, so it never waits for the keyring."""

import hashlib
from collections.abc import Iterator

from msgspec import Struct

from hookscope.i18n import N_, _
from hookscope.model.provenance import VerdictBasis
from hookscope.model.request import Request
from hookscope.model.verdict import DIGEST_MATCHED, Flag, Verdict
from hookscope.text import format_duration, format_size, local_time, visible
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.diagnosis.handshake_text import handshake_of
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.check import parsed_signatures
from hookscope.vendors.signing.hidden_tokens import HIDDEN
from hookscope.vendors.signing.parse_header import (
    MAX_PARSED_FOR_SIGNATURE,
    ParsedSignature,
    field_bytes,
)
from hookscope.vendors.signing.scheme import Scheme, first_header
from hookscope.vendors.signing.signature import Coverage, coverage, covers_url
from hookscope.vendors.signing.signed_bytes import SigningContext, signed_bytes
from hookscope.vendors.signing.timing import age, is_tried_for, on_time, tolerance_for

_SHOWN_BYTES = 600
_YEAR_9999 = 253_402_000_000
_UNSIGNED = {
    Coverage.ALL_FIELDS: N_("The form's fields are signed, and not how they are written."),
    Coverage.SOME_FIELDS: N_("This does not vouch for the whole body."),
    Coverage.NONE: N_("The body is not signed."),
}
_WORDINGS = {  # A typed secret fits, and does not; a held one fits, and none does.
    "digest": (
        N_("{recipe} with the typed secret gives this digest."),
        N_("{recipe} with the typed secret gives another digest."),
        N_("{recipe} with “{label}” gives this digest."),
        N_("{recipe} gives another digest with each secret tried: {labels}."),
    ),
    "key": (
        N_("The typed key verifies this {recipe} signature."),
        N_("The typed key does not verify this {recipe} signature."),
        N_("“{label}” verifies this {recipe} signature."),
        N_("No key that was tried verifies this {recipe} signature: {labels}."),
    ),
    "token": (
        N_("The token equals the typed secret."),
        N_("The token differs from the typed secret."),
        N_("The token equals “{label}”."),
        N_("The token differs from each secret tried: {labels}."),
    ),
}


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
    request = inspection.arrival.request
    parsed = list(parsed_signatures(profile, request))
    scheme, signature = parsed[0] if parsed else (profile.signature, None)
    title, sent = (
        _("Headers") if scheme.header else _("Fields"),
        "\n".join(_as_sent(scheme, request, signature)),
    )
    handshake = Flag.HANDSHAKE in inspection.delivery.flags and handshake_of(inspection)
    if signature is None and handshake and not handshake.signed:
        yield SignatureStep(title, None, _("This kind of request has no signature to check."), sent)
        return
    if signature is None:
        form = (
            "Signature-Input, Signature (RFC 9421)"
            if scheme.grammar == "rfc9421"
            else f"{scheme.place}: {scheme.format}"
        )
        yield SignatureStep(title, False, _("Missing, or not in the form {form}.").format(form=form), sent)
        return
    yield SignatureStep(title, True, _("Written as {vendor} writes them.").format(vendor=profile.title), sent)
    if inspection.arrival.cut:
        yield SignatureStep(
            _("Signed bytes"), None, _("Only the start of the body was kept, so it cannot be checked.")
        )
        return
    # No secret is read here, so one that is signed is shown by its name.
    hidden = {name: f"‹{name}›" for name, setting in profile.settings.items() if setting.secret}
    context = SigningContext(inspection.signed_url, inspection.source.settings | hidden)
    if covers_url(scheme, request):
        yield SignatureStep(
            _("URL"), None, _("The URL is signed too. It was checked as:"), _shown(context.url)
        )
    yield _signed_step(request, parsed, context)
    if scheme.body_hash_field and (stated := Payload(request).text([scheme.body_hash_field])):
        right = stated == hashlib.sha256(request.body).hexdigest()
        text = _("{field} is the body's SHA-256.") if right else _("{field} is not the body's SHA-256.")
        yield SignatureStep(_("Body"), right, text.format(field=scheme.body_hash_field.rpartition(":")[2]))
    names = dict.fromkeys(each.algorithm_name for each, _signature in parsed)
    yield _secret_step(inspection, scheme, signature, " / ".join(names))
    yield _clock_step(inspection, scheme, signature)


def _shown(value: str | bytes) -> str:
    return visible(value[:_SHOWN_BYTES]) + "…" * (len(value) > _SHOWN_BYTES)


def _as_sent(scheme: Scheme, request: Request, signature: ParsedSignature | None) -> Iterator[str]:
    """Yields a line for each header and field that the check reads. A token's value is never shown."""
    further = [("Signature-Input",), ("Content-Digest",)] if scheme.grammar == "rfc9421" else []
    found = [(names[0], first_header(request, names)) for names in (*scheme.all_headers, *further) if names]
    if scheme.field or scheme.timestamp_field:
        fields = (signature and signature.fields) or Payload(request, MAX_PARSED_FOR_SIGNATURE)
        found += [(each, field_bytes(fields, [each])) for each in (*scheme.field, *scheme.timestamp_field)]
    for name, value in found:
        if value is not None:
            is_token = scheme.algorithm == "token" and name in (*scheme.header, *scheme.field)
            yield f"{name}: {HIDDEN if is_token else _shown(value)}"


def _signed_step(
    request: Request, parsed: list[tuple[Scheme, ParsedSignature]], context: SigningContext
) -> SignatureStep:
    title, scheme = _("Signed bytes"), parsed[0][0]
    if scheme.algorithm == "token":
        return SignatureStep(title, None, _("None. A token shows who sent it, and not what they sent."))
    if scheme.grammar == "rfc9421":
        sentences, evidence = [_("The parts that Signature-Input lists.")], ""
    else:
        # Only the secret could tell which of the vendor's layouts it was.
        layouts: dict[bytes, str] = {}
        for each, signature in parsed:
            layouts.setdefault(
                signed_bytes(each, request, signature, context, "‹secret›".encode()), each.layout
            )
        signed, layout = next(iter(layouts.items()))
        text = _("{size}, laid out as {layout}").format(size=format_size(len(signed)), layout=visible(layout))
        if "secret" in scheme.signed_values:  # Its length is not known here.
            text = _("Laid out as {layout}").format(layout=visible(layout))
        sentences = [text]
        evidence = ("\n" + _("or") + "\n").join(map(_shown, layouts))
    if note := _UNSIGNED.get(coverage(scheme, request)):
        sentences.append(_(note))
    return SignatureStep(title, None, "\n".join(sentences), evidence)


def _secret_step(
    inspection: Inspection, scheme: Scheme, signature: ParsedSignature, algorithm: str
) -> SignatureStep:
    delivery, title = inspection.delivery, _("Key") if scheme.uses_public_key else _("Secret")
    typed_fits, typed_fails, fits, fails = _WORDINGS[
        "key" if scheme.uses_public_key else "token" if scheme.algorithm == "token" else "digest"
    ]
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
        text = _(typed_fits if digest_matched else typed_fails)
        return SignatureStep(title, digest_matched, text.format(recipe=algorithm))
    if digest_matched:
        if inspection.matched is None:
            return SignatureStep(title, True, _("A secret that is not held here gave this digest."))
        text = _(fits)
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
        text = _(fails)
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
        return SignatureStep(title, None, _("The copy gave no arrival time, so the clock was not checked."))
    seconds, signed_at = age(scheme, signature.timestamp, received_at), scheme.epoch_ms(signature.timestamp)
    limit = tolerance_for(scheme, seconds)
    if not scheme.check_clock:
        text = _("This vendor sets no limit on a signature's age, so the clock was not checked.")
    elif signature.expires is not None and received_at > signature.expires * 1000:
        text = _("It arrived after the expiry that its signature states.")
    elif seconds >= 0:
        text = _("Dated {gap} before it arrived. The tolerance is {limit}.")
    else:
        text = _("Dated {gap} after it arrived. The tolerance is {limit}.")
    dated = local_time(signed_at, precision="seconds") if 86400 < signed_at // 1000 < _YEAR_9999 else "?"
    times = _("signed {dated} ({stamp}), arrived {arrived}")
    return SignatureStep(
        title,
        on_time(scheme, signature, received_at) if scheme.check_clock else None,
        text.format(gap=format_duration(seconds), limit=format_duration(limit)),
        times.format(dated=dated, stamp=visible(signature.timestamp), arrived=local_time(received_at)),
    )
