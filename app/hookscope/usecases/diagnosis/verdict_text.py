"""One plain sentence for a delivery's verdict, and one for each of its flags."""

from collections.abc import Iterator

from msgspec import Struct

from hookscope.i18n import N_, _
from hookscope.model.message import MAX_BODY
from hookscope.model.provenance import Provenance, VerdictBasis
from hookscope.model.source import INBOX, NO_VENDOR
from hookscope.model.verdict import AUTHENTIC, PASSING, REPEAT, TRY_AGAIN, Flag, Verdict
from hookscope.text import format_duration, format_size, visible
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.diagnosis.coverage_text import coverage_remarks, verified_text
from hookscope.usecases.diagnosis.handshake_text import (
    handshake_of,
    handshake_text,
    refused_handshake_remarks,
)
from hookscope.usecases.diagnosis.refusal_text import (
    bad_signature_text,
    malformed_text,
    stale_text,
    unexpected_field_text,
)
from hookscope.usecases.import_export.copy_report import copy_remarks, inconclusive_text
from hookscope.usecases.receiver.arrival_text import arrival_remarks, defect_text
from hookscope.usecases.timeline.batch_events import batch_sentences
from hookscope.vendors.envelope import document_fields, is_number, order_fields
from hookscope.vendors.signing.verify import missing_settings

_VERDICT_NAMES = {
    Verdict.NOT_HTTP: N_("Not HTTP"),
    Verdict.TOO_LARGE: N_("Too large"),
    Verdict.UNVERIFIED: N_("Unverified"),
    Verdict.MALFORMED: N_("Malformed"),
    Verdict.BAD_SIGNATURE: N_("Bad signature"),
    Verdict.STALE: N_("Stale"),
    Verdict.BAD_PAYLOAD: N_("Bad payload"),
    Verdict.UNSUPPORTED: N_("Unsupported"),
    Verdict.FOREIGN: N_("Foreign"),
    Verdict.VERIFIED: N_("Verified"),
    Verdict.INCONCLUSIVE: N_("Inconclusive"),
}
_FLAG_NAMES = {
    Flag.DUPLICATE: N_("Duplicate"),
    Flag.RETRY: N_("Retry"),
    Flag.CONFLICT: N_("Conflict"),
    Flag.OUT_OF_ORDER: N_("Out of order"),
    Flag.TEST: N_("Test"),
    Flag.HANDSHAKE: N_("Handshake"),
}
_NAMED_CANDIDATES = 6


class Remark(Struct, frozen=True):
    """A sentence about a delivery's verdict, one of its flags, or something else worth knowing."""

    about: Verdict | Flag | None
    """None for a remark that is on neither."""
    text: str
    link: int | None = None
    """The delivery that caused it."""


def state_label(state: Verdict | Flag) -> str:
    return _(_VERDICT_NAMES[state] if isinstance(state, Verdict) else _FLAG_NAMES[state])


def remarks(inspection: Inspection) -> list[Remark]:
    """Returns the sentences that describe a delivery, with the one about its verdict first."""
    verdict = Remark(inspection.delivery.verdict, _verdict_text(inspection))
    return [verdict, *_flag_remarks(inspection), *(Remark(None, text) for text in _other_remarks(inspection))]


def _verdict_text(inspection: Inspection) -> str:
    delivery, profile = inspection.delivery, inspection.profile
    if delivery.verdict is Verdict.NOT_HTTP:
        return defect_text(inspection.arrival)
    if delivery.verdict is Verdict.TOO_LARGE:
        limit = format_size(profile.transport.max_body if profile else MAX_BODY)
        if not inspection.arrival.cut:
            return _("The body is over the limit of {limit}.").format(limit=limit)
        return _("The body is over the limit of {limit}, so only its start was kept.").format(limit=limit)
    if delivery.verdict is Verdict.UNVERIFIED:
        return _unverified_text(inspection)
    if profile is None:
        text = _("Judged by the profile of {vendor}, which is not installed here.")
        return text.format(vendor=visible(delivery.vendor or ""))
    match delivery.verdict:
        case Verdict.MALFORMED:
            return malformed_text(inspection, profile)
        case Verdict.BAD_SIGNATURE:
            return bad_signature_text(inspection)
        case Verdict.INCONCLUSIVE:
            return inconclusive_text(inspection)
        case Verdict.STALE:
            return stale_text(inspection, profile)
        case Verdict.BAD_PAYLOAD:
            text = _("The signature holds, but the body is not a JSON object with an event id in {field}.")
            return text.format(field=", ".join(profile.envelope.event_id))
        case Verdict.UNSUPPORTED | Verdict.FOREIGN:
            return unexpected_field_text(inspection, profile)
    return verified_text(inspection)


def _unverified_text(inspection: Inspection) -> str:
    delivery = inspection.delivery
    if delivery.source == INBOX.name:
        if inspection.candidates[1:] and not inspection.probable_source:
            text = _("Several vendors sign like this: {vendors}. Make a source of it to check its signature.")
            titles = [each.title for each in inspection.candidates]
            return text.format(
                vendors=visible(", ".join(titles[:_NAMED_CANDIDATES]))
                + ", …" * (len(titles) > _NAMED_CANDIDATES)
            )
        if inspection.profile and not inspection.probable_source:
            text = _("This looks like a delivery from {vendor}. Make a source of it to check its signature.")
            return text.format(vendor=inspection.profile.title)
        return _("No source receives this request, so it went to the inbox unchecked.")
    profile, handshake = inspection.profile, Flag.HANDSHAKE in delivery.flags and handshake_of(inspection)
    if handshake and not handshake.signed:
        return _("This kind of request has no signature to check.")
    for name in missing_settings(profile, inspection.source.settings) if profile else ():
        if profile and not profile.settings[name].secret:
            return _("Its signature cannot be checked without the setting {name}.").format(name=name)
    if inspection.provenance:
        return _unverified_import_text(inspection, inspection.provenance)
    if profile is None and inspection.source.vendor in (None, NO_VENDOR):
        return _("The source has no vendor, so nothing is checked.")
    if delivery.status == TRY_AGAIN and not delivery.ruled:
        if inspection.gone_secrets:
            return " ".join([_("The reply was 503."), visible(inspection.gone_secrets)])
        return _(
            "The secret could not be read (a locked keyring or an unset variable), so the reply was 503."
        )
    return _("The source had no secret to check it with. Add one, and it will be judged again.")


def _unverified_import_text(inspection: Inspection, provenance: Provenance) -> str:
    if inspection.delivery.vendor in (None, NO_VENDOR):
        return _("It has no signature header of a known vendor, so nothing was checked.")
    if provenance.basis is VerdictBasis.FILE:
        return _("No secret was at hand where the case file was made, so its signature was not checked.")
    if provenance.basis is VerdictBasis.SOURCE and provenance.source:
        text = _("{source} had no secret that could be read, so the signature was not checked.")
        return text.format(source=provenance.source.name)
    return _("It was imported without a secret, so its signature was not checked.")


def _flag_remarks(inspection: Inspection) -> Iterator[Remark]:
    delivery, flags = inspection.delivery, inspection.delivery.flags
    if inspection.events:
        yield from (Remark(*each) for each in batch_sentences(delivery, inspection.events))
        return
    if original := inspection.related.get(delivery.repeat_of or 0):
        gap = format_duration((delivery.received_at - original.received_at) / 1000)
        if not inspection.arrival.timed:
            text = _("The same event as #{id}, which comes before it in the file.")
        elif Flag.DUPLICATE in flags:
            text = _("The same event as #{id}, which was accepted {gap} earlier.")
        else:
            text = _("Another try at #{id}, which came {gap} earlier and was not accepted.")
        yield Remark(flags & REPEAT, text.format(id=original.id, gap=gap), original.id)
    elif flags & REPEAT:
        yield Remark(
            flags & REPEAT, _("The same event as an earlier delivery, which is not in the case file.")
        )
    if Flag.CONFLICT in flags and delivery.first_id is None:
        yield Remark(Flag.CONFLICT, _("Its body differs from that of the event's first delivery."))
    elif Flag.CONFLICT in flags:
        text = _("It has the event id of #{id}, but another body.").format(id=delivery.first_id)
        yield Remark(Flag.CONFLICT, text, delivery.first_id)
    if ahead := inspection.related.get(delivery.late_after or 0):
        if is_number(delivery.order_text or "0") or is_number(ahead.order_text or "0"):
            text = _("Its place in the order is {own}, but it arrived after #{id}, whose place is {other}.")
        else:
            text = _("Happened {gap} before #{id}, but arrived after it.")
        gap = format_duration(((ahead.order_value or 0) - (delivery.order_value or 0)) / 1e6)
        text = text.format(id=ahead.id, gap=gap, own=delivery.order_text, other=ahead.order_text)
        yield Remark(Flag.OUT_OF_ORDER, visible(text), ahead.id)
    elif Flag.OUT_OF_ORDER in flags:
        yield Remark(Flag.OUT_OF_ORDER, _("It arrived after a later event, which is not in the case file."))
    if Flag.HANDSHAKE in flags:
        yield Remark(Flag.HANDSHAKE, handshake_text(inspection))
    if Flag.TEST in flags:
        yield Remark(
            Flag.TEST, _("The vendor's own test delivery. It is about no document, and is no alert.")
        )


def _other_remarks(inspection: Inspection) -> Iterator[str]:
    delivery, profile, source = inspection.delivery, inspection.profile, inspection.source
    yield from map(visible, inspection.interruptions)
    yield from coverage_remarks(inspection, verified=delivery.verdict is Verdict.VERIFIED)
    yield from refused_handshake_remarks(inspection)
    yield from copy_remarks(inspection)
    if inspection.basis is VerdictBasis.FILE:
        yield _("This verdict is the case file's. It was not checked here.")
    if not inspection.arrival.timed and delivery.verdict in AUTHENTIC and profile and profile.signature.timed:
        yield _("The copy gave no arrival time, so the clock was not checked.")
    yield from arrival_remarks(inspection)
    if delivery.ruled:
        yield _("A reply rule chose the answer, {status}.").format(status=delivery.status)
    if delivery.verdict not in PASSING or delivery.flags & (Flag.TEST | Flag.HANDSHAKE):
        return
    if delivery.source == INBOX.name or inspection.provenance or (profile is None and source.vendor):
        return
    if delivery.event_id is None:
        yield _("Repeats are not checked: no event id was found. Edit the source to name its field.")
    if delivery.document_id is None:
        text = _("Order cannot be checked: no document id was found{where}. Right-click one in the body.")
        yield text.format(where=_in_parentheses(document_fields(profile, source)))
    elif delivery.order_value is None:
        text = _("Order cannot be checked: no time or number was found{where}. Right-click one in the body.")
        yield text.format(where=_in_parentheses(order_fields(profile, source)))


def _in_parentheses(fields: tuple[str, ...]) -> str:
    return f" ({visible(', '.join(fields))})" if fields else ""
