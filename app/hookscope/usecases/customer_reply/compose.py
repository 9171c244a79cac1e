"""Puts the reply together: what was found, the limits of the check, and what to do."""

import re
from collections.abc import Iterator, Sequence

from hookscope.i18n import N_, _, using_language
from hookscope.model.cause import Cause, CauseCode, Explanation
from hookscope.model.message import MAX_BODY
from hookscope.model.provenance import VerdictBasis
from hookscope.model.restoration import Restoration
from hookscope.model.sentence import Sentence
from hookscope.model.verdict import AUTHENTIC, DIGEST_MATCHED, REPEAT, Flag, Verdict
from hookscope.text import format_size, visible
from hookscope.usecases.customer_reply.causes import ADVICE, BODY_ADVICE, Advice
from hookscope.usecases.customer_reply.verdicts import SEND_A_FILE, verdict_advice
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.import_export.copy_report import Gap, gap_in_copy
from hookscope.vendors.profile import Profile

_PLAIN_URL = re.compile(r"https?://[A-Za-z0-9.:\[\]_-]{1,100}(/[A-Za-z0-9/._~%-]{0,100})?(\?…)?")
_UNKNOWN_CAUSE = Advice(
    N_("The message did not pass the check of its signature."), N_("We will write again with the details.")
)
_FLAGS = {
    REPEAT: Advice(
        N_("The same event had already arrived once before."),
        N_("Your program should recognise an event that it has already handled, and not apply it twice."),
    ),
    Flag.CONFLICT: Advice(N_("Its content was different the first time."), ""),
    Flag.OUT_OF_ORDER: Advice(
        N_("It arrived after a later event about the same document."),
        N_("Your program should not let an older event replace a newer one."),
    ),
}


def customer_reply(inspection: Inspection, explanation: Explanation, language: str) -> str:
    """Writes the reply in one of `LANGUAGES`.

    It is made of fixed sentences and the vendor's public facts alone, so no secret, captured text or name
    of a source can get into it. The one exception is the URL that a signature fits, without its query.
    """
    codes = [cause.code for cause in explanation.causes]
    advice = [ADVICE.get(code, _UNKNOWN_CAUSE) for code in codes] or [verdict_advice(inspection)]
    advice += [each for flags, each in _FLAGS.items() if inspection.delivery.flags & flags]
    paragraphs = [
        [N_("We have looked at the webhook message."), *_findings(inspection, codes, advice)],
        list(_remedies(inspection, advice)),
        list(_request_for_a_copy(inspection, codes)),
    ]
    return write_reply(paragraphs, inspection.profile, explanation.causes, language)


def write_reply(
    paragraphs: list[list[str]], profile: Profile | None, causes: Sequence[Cause], language: str
) -> str:
    """Translates each paragraph's sentences, without repeats, and fills in the vendor's facts."""
    with using_language(language):
        facts = _facts(profile) | {"url": _fitting_url(causes) or _("another address")}
        return "\n\n".join(
            " ".join(_(sentence).format_map(facts) for sentence in dict.fromkeys(paragraph) if sentence)
            for paragraph in filter(None, paragraphs)
        )


def _fitting_url(causes: Sequence[Cause]) -> str | None:
    """Returns the URL that a cause names, if it is plainly one. A cause may come from a stranger's file."""
    for cause in causes:
        if cause.code == CauseCode.OTHER_URL and isinstance(cause.message, Sentence):
            url = cause.message.values.get("url")
            return url if isinstance(url, str) and _PLAIN_URL.fullmatch(url) else None
    return None


def _copy_may_be_at_fault(inspection: Inspection, codes: list[str]) -> bool:
    provenance = inspection.provenance
    return bool(provenance and provenance.changed_by_either and BODY_ADVICE.keys() & codes)


def _findings(inspection: Inspection, codes: list[str], advice: list[Advice]) -> Iterator[str]:
    verdict, provenance, profile = inspection.delivery.verdict, inspection.provenance, inspection.profile
    yield from (each.finding for each in advice)
    if _copy_may_be_at_fault(inspection, codes):
        yield N_(
            "We cannot tell whether that happened in your system, where it would make the check fail, "
            "or only when the message was displayed or copied, which does no harm."
        )
    if provenance and provenance.restored and verdict in DIGEST_MATCHED:
        yield N_(
            "The text had changed when it was displayed or copied, and we undid that before checking it."
        )
    if verdict in AUTHENTIC and profile and profile.signature.checks_clock and not inspection.arrival.timed:
        yield N_(
            "The copy does not say when the message arrived, so we could not check that it came in time."
        )
    if inspection.basis is VerdictBasis.FILE and verdict is not Verdict.UNVERIFIED:
        yield N_("This is the result of an earlier check, which we have not repeated.")


def _remedies(inspection: Inspection, advice: list[Advice]) -> Iterator[str]:
    provenance, profile = inspection.provenance, inspection.profile
    yield advice[0].remedy
    if inspection.delivery.verdict is Verdict.VERIFIED:
        if provenance and Restoration.BASE64 in provenance.restored:
            yield N_(
                "In this copy the content was in a format called base64: if your program receives it "
                "that way, it must decode it first."
            )
        if profile and profile.signature.checks_clock:
            yield N_("Check also that your server's clock is right.")
    yield from (each.remedy for each in advice[1:])


def _request_for_a_copy(inspection: Inspection, codes: list[str]) -> Iterator[str]:
    """Yields what to send if the remedy does not help, where an exact copy could settle a doubt."""
    gap, refused = gap_in_copy(inspection), inspection.delivery.verdict is Verdict.BAD_SIGNATURE
    unexplained = set(codes) <= {CauseCode.UNKNOWN_KEY_ID}  # That cause is only read from a header.
    if _copy_may_be_at_fault(inspection, codes):
        yield N_("If it already does, and still refuses the message, we need an exact copy.")
        yield SEND_A_FILE
    elif unexplained and (refused or gap is Gap.INEXACT or (gap and codes)):
        yield N_("If the secret is the right one, we need an exact copy.")
        yield SEND_A_FILE


def _facts(profile: Profile | None) -> dict[str, str]:
    """Returns the values that the sentences may name. All are the vendor's, and public."""
    if profile is None:
        return {"vendor": _("your provider"), "limit": format_size(MAX_BODY), "unit": _("the right unit")}
    scheme = profile.signature
    headers = (
        names[0]
        for names in (scheme.header or scheme.field, scheme.timestamp_header, scheme.id_header)
        if names
    )
    return {
        "vendor": visible(profile.title),
        "limit": format_size(profile.transport.max_body),
        "unit": _("milliseconds") if scheme.timestamp_unit == "ms" else _("seconds"),
        "headers": ", ".join(headers),
    }
