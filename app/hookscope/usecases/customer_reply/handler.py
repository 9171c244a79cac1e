"""What a diagnosis of the customer's own handler proved, in a customer's words."""

from hookscope.i18n import N_
from hookscope.model.cause import CauseCode
from hookscope.usecases.customer_reply.causes import ADVICE, BODY_ADVICE, CHECK_THE_URL, Advice
from hookscope.usecases.customer_reply.compose import write_reply
from hookscope.usecases.diagnosis.handler_search import Diagnosis, DiagnosisOutcome
from hookscope.vendors.profile import Profile

_OUTCOMES = {
    DiagnosisOutcome.ACCEPTED: Advice(
        N_("Your program accepted it, so we could not reproduce the failure."),
        N_("If it fails again, please send us the time and the error that your program recorded."),
    ),
    DiagnosisOutcome.ACCEPTS_ANY_SIGNATURE: Advice(
        N_(
            "Your program answered with success even when the signature was wrong, so its answers do "
            "not show whether it checks signatures."
        ),
        N_("Please have it check the signature of every message, and refuse those that do not match."),
    ),
    DiagnosisOutcome.NOTHING_PROVED: Advice(
        N_("Our test did not prove why your program refuses it."),
        N_(
            "Please send us the error that your program recorded during our test, without any secret "
            "or password."
        ),
    ),
}
_OTHER_SECRET = Advice(
    N_("Your program uses a different secret, or key id, from the one that we expected."),
    N_("Please give it the current secret that {vendor} issued for this subscription, and restart it."),
)
_ALTERED_SECRET = Advice(
    N_(
        "Your program uses the secret in an altered form: with quotation marks or other text added or "
        "removed, or converted."
    ),
    ADVICE[CauseCode.KEY_ENCODING].remedy,
)
_OTHER_METHOD = Advice(
    N_("Your program expects a signature that is made or written differently from those of {vendor}."),
    N_("Please have it check signatures exactly as the documentation of {vendor} describes."),
)
_CAUSES: dict[str, Advice] = {
    **dict.fromkeys((*BODY_ADVICE, CauseCode.PARSED_BODY), ADVICE[CauseCode.PARSED_BODY]),
    **dict.fromkeys(
        (CauseCode.OTHER_SECRET, CauseCode.RETIRED_SECRET, CauseCode.UNKNOWN_KEY_ID), _OTHER_SECRET
    ),
    **dict.fromkeys((CauseCode.SECRET_QUOTED, CauseCode.KEY_ENCODING), _ALTERED_SECRET),
    **dict.fromkeys(
        (CauseCode.DIGEST_ENCODING, CauseCode.HEADER_FORMAT, CauseCode.OTHER_SCHEME), _OTHER_METHOD
    ),
    CauseCode.TIMESTAMP_UNIT: Advice(
        N_("Your program mixes up seconds and milliseconds when it reads the time in the signature."),
        N_("It must read that time in {unit}, as {vendor} writes it."),
    ),
    CauseCode.CLOCK_SKEW: Advice(
        N_(
            "Your program accepted the message only with a different time in it, so its clock and "
            "ours disagree."
        ),
        N_(
            "Please have your server set its clock automatically, and check how your program handles "
            "time zones."
        ),
    ),
    CauseCode.OTHER_URL: Advice(
        N_(
            "{vendor} signs the address that it sends to, along with the message. Your program checks the "
            "signature with {url}, which is not the address that we sent it to."
        ),
        CHECK_THE_URL,
    ),
    CauseCode.WRONG_PATH: ADVICE[CauseCode.WRONG_PATH],
    CauseCode.UNREACHABLE: ADVICE[CauseCode.UNREACHABLE],
}


def diagnosis_reply(diagnosis: Diagnosis, profile: Profile | None, language: str) -> str:
    """Writes the reply for a diagnosis of the customer's handler, in one of `LANGUAGES`."""
    advice = [_CAUSES[cause.code] for cause in diagnosis.causes] or [_OUTCOMES[diagnosis.outcome]]
    findings, remedies = zip(*advice, strict=True)
    opening = N_("We sent the webhook message to your program as a test.")
    accepted = any(each.response.ok for each in diagnosis.exchanges)
    warning = N_("It may have processed the event during our test.") if accepted else ""
    return write_reply([[opening, *findings, warning], list(remedies)], profile, diagnosis.causes, language)
