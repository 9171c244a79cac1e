"""What to tell the user of a pasted request: what was undone, what is in doubt, and what to ask for."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from hookscope.formats.text.flaws import ends_in_an_ellipsis, has_hidden_parts, json_break
from hookscope.i18n import N_, _
from hookscope.masking.marker import has_masked_body
from hookscope.model.message import declared_length
from hookscope.model.provenance import OtherBody
from hookscope.model.restoration import Restoration
from hookscope.model.verdict import Verdict
from hookscope.text import format_count
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.diagnosis.coverage_text import coverage_of
from hookscope.usecases.import_export.completeness import lacks_signed_url, signature_is_incomplete
from hookscope.vendors.signing.signature import Coverage

_FIELD_NAME = re.compile(rb'"([\w.-]{1,60}+)"\s*+:')
_CHANGES: dict[str, str] = {
    Restoration.CURLY_QUOTES: N_("Straight quotes had become curly ones."),
    Restoration.DASHES: N_("Hyphens or dots had become typographic signs."),
    Restoration.WRAPPING: N_("Long lines had been wrapped."),
    Restoration.LINE_PREFIXES: N_("A mail, chat or log had put its mark at the start of each line."),
    Restoration.INVISIBLE_CHARACTERS: N_("Invisible characters had got into the text."),
    Restoration.HTML_ENTITIES: N_("The text had been written as HTML."),
    Restoration.QUOTED_PRINTABLE: N_("The text had been encoded for mail."),
    Restoration.STRING_ESCAPES: N_("The text had been escaped, as inside a program's string."),
    Restoration.BASE64: N_("Its envelope held the body in base64."),
    Restoration.BYTE_LIST: N_("The body had been printed as a list of bytes."),
    Restoration.REFORMATTED: N_("The viewer or program that showed the body had indented or rewritten it."),
    Restoration.LINE_ENDS: N_("The body's line ends had been changed or lost."),
    Restoration.SURROUNDING_TEXT: N_("A margin or other text had joined the body."),
    Restoration.HEADER_NAMES: N_("The headers' names had been written another way."),
    Restoration.CHARSET: N_("The tool that wrote the file had read the body as Latin-1."),
    Restoration.DECOMPRESSED: N_("The tool that wrote the text had decompressed the body."),
}


class RestoredChange(NamedTuple):
    """One change that copying made and Hookscope undid."""

    code: str
    """A `Restoration`, unless it came in a case file from a later version."""
    message: str


class Gap(StrEnum):
    """What keeps a copy from showing why its signature fails."""

    SIGNATURE = "signature"
    NO_BODY = "no_body"
    CUT_SHORT = "cut_short"
    HIDDEN_PARTS = "hidden_parts"
    URL = "url"
    INEXACT = "inexact"


_REQUESTS = {
    Gap.SIGNATURE: N_("Ask for all the headers, with nothing shortened or hidden."),
    Gap.NO_BODY: N_("Ask for the body exactly as it arrived, in an attached file."),
    Gap.CUT_SHORT: N_("Ask for the whole body, in an attached file."),
    Gap.HIDDEN_PARTS: N_("Ask for the body with nothing hidden or shortened, in an attached file."),
    Gap.URL: N_("Ask for the whole URL, and check it with a source whose signed URL is that one."),
    Gap.INEXACT: N_("Ask for a HAR file, or for the body's raw bytes in an attached file."),
}


def restored_changes(inspection: Inspection) -> list[RestoredChange]:
    """Returns what was undone to get a delivery from the text that was pasted."""
    return describe_changes(inspection.provenance.restored if inspection.provenance else ())


def describe_changes(codes: tuple[str, ...]) -> list[RestoredChange]:
    unknown = N_("A later version of Hookscope undid another change.")
    return [RestoredChange(code, _(_CHANGES.get(code, unknown))) for code in codes]


def gap_in_copy(inspection: Inspection) -> Gap | None:
    """Returns what the customer must still send for an inconclusive delivery, or None for any other."""
    return _shortcoming(inspection)[0] if inspection.delivery.verdict is Verdict.INCONCLUSIVE else None


def inconclusive_text(inspection: Inspection) -> str:
    """Returns the sentences that say why nothing can be concluded, and what to ask for."""
    gap, reason = _shortcoming(inspection)
    sentences = [reason, _(_REQUESTS[gap])]
    if gap is Gap.INEXACT and not _fits_in_another_form(inspection):
        sentences.append(_("Check the secret too."))
    return " ".join(sentences)


def _fits_in_another_form(inspection: Inspection) -> bool:
    """Returns whether the secret was proved right by another form of the body."""
    return bool(inspection.provenance and inspection.provenance.changed_by_either)


def copy_remarks(inspection: Inspection) -> Iterator[str]:
    """Yields sentences on what was restored, and on a change that the copy or the customer may have made."""
    if inspection.provenance and (other := inspection.provenance.other_body):
        yield _other_body_text(other, inspection.arrival.request.body)
    if changes := restored_changes(inspection):
        if coverage_of(inspection) in (Coverage.BODY, Coverage.ALL_FIELDS) or _fits_in_another_form(
            inspection
        ):
            text = _("Restored from the copy: {changes}")
        else:
            text = _("Restored from the copy, though no signature has confirmed it: {changes}")
        yield text.format(changes=" ".join(each.message for each in changes))
    if _fits_in_another_form(inspection):
        yield _(
            "The vendor signed this body in another form. The text cannot tell which changed it: a viewer or "
            "the copy, which does no harm, or the customer's system, which breaks their check."
        )


def _other_body_text(other: OtherBody, signed: bytes) -> str:
    if other.follows:
        which = _(
            "The earlier body is the signed one. The text holds a later one that the signature does not fit."
        )
    else:
        which = _(
            "The later body is the signed one. The text holds an earlier one that the signature does not fit."
        )
    names = [each[1] for each in _FIELD_NAME.finditer(signed) if each.start() <= other.offset]
    if names:
        where = _("They first differ at byte {number}, near the field “{name}”.")
    else:
        where = _("They first differ at byte {number}.")
    name = names[-1].decode() if names else ""
    return f"{which} {where.format(number=format_count(other.offset + 1), name=name)}"


def _shortcoming(inspection: Inspection) -> tuple[Gap, str]:
    request = inspection.arrival.request
    body, declared = request.body, declared_length(request.headers)
    if inspection.profile and signature_is_incomplete(request, inspection.profile):
        return Gap.SIGNATURE, _("The copy does not hold the whole signature, so it cannot be checked.")
    if inspection.profile and lacks_signed_url(inspection.arrival, inspection.source, inspection.profile):
        return Gap.URL, _("This vendor signs the URL, and the copy does not say which that was.")
    if not body:
        return Gap.NO_BODY, _("The copy holds no body, so the signature cannot be checked.")
    if has_masked_body(request):
        return Gap.HIDDEN_PARTS, _(
            "The export masked a credential in this body, so its signature cannot be checked."
        )
    broken = json_break(body)
    if declared not in (None, len(body)):
        text = _("The signature does not match, but {sent} bytes were sent and the copy holds {held}.")
        text = text.format(sent=format_count(declared or 0), held=format_count(len(body)))
    elif (broken and broken.cut_short) or ends_in_an_ellipsis(body):
        text = _("The body is cut short, so the signature cannot be checked.")
    elif has_hidden_parts(body):
        return Gap.HIDDEN_PARTS, _("The signature does not match, but parts of the body seem to be hidden.")
    else:
        text = _("The signature does not match, but the copy may have lost the bytes that were signed.")
    if broken:
        where = _("It is not valid JSON: it breaks at line {line}, column {column}.")
        text += " " + where.format(line=broken.line, column=broken.column)
    short = (declared or 0) > len(body) or (broken and broken.cut_short) or ends_in_an_ellipsis(body)
    return Gap.CUT_SHORT if short else Gap.INEXACT, text
