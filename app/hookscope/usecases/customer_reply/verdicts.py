"""Each verdict in a customer's words, for a delivery with no proved cause."""

from hookscope.i18n import N_
from hookscope.model.cause import CauseCode
from hookscope.model.verdict import Verdict
from hookscope.usecases.customer_reply.causes import ADVICE, CHECK_THE_SECRET, Advice
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.diagnosis.coverage_text import coverage_of, is_token
from hookscope.usecases.import_export.copy_report import Gap, gap_in_copy
from hookscope.vendors.signing.signature import Coverage

SEND_A_FILE = N_(
    "Please send us the message again as an attached file, saved exactly as your server received it: "
    "its headers (the lines of the form “Name: value”) and all of its content. Do not paste it into "
    "an email, a chat or Word, which can change it. Leave out any line that holds a password, such as "
    "“Authorization”, but keep the signature."
)

_GAPS = {
    Gap.SIGNATURE: N_(
        "We cannot check the message yet, because its signature is missing from this copy, or incomplete."
    ),
    Gap.NO_BODY: N_(
        "We cannot check the signature yet, because this copy has the message's headers but not its content."
    ),
    Gap.CUT_SHORT: N_("We cannot check the signature yet, because the content is cut short in this copy."),
    Gap.HIDDEN_PARTS: N_(
        "We cannot check the signature yet, because parts of the content seem to be hidden in this copy."
    ),
    Gap.URL: N_(
        "We cannot check the signature yet, because it depends on the full address that the message was "
        "sent to, which this copy does not show. Please tell us that address."
    ),
    Gap.INEXACT: N_(
        "The signature does not match this copy, but we cannot tell why yet: copying may have changed "
        "the text, or it may have been signed with a different secret from the one that we checked "
        "it with."
    ),
}
_UNSIGNED = Advice(
    N_("We found no signature that we recognise in the message, so we could not check it."), SEND_A_FILE
)
_NEEDS_SECRET = Advice(
    N_("We have not checked the signature yet, because we need the signing secret for that."),
    N_(
        "Please tell us which subscription the message belongs to, and we will agree on a safe way to "
        "check it. Do not send the secret by email or chat."
    ),
)
_VERDICTS = {
    Verdict.NOT_HTTP: Advice(
        N_("What arrived could not be read as a complete web request, so its signature was not checked."),
        N_(
            "Please check the address that it is sent to, including whether it starts with http or "
            "https, and tell us which program sends it."
        ),
    ),
    Verdict.TOO_LARGE: Advice(
        N_("The message is larger than the limit of {limit}, so its signature was not checked."),
        N_("Please tell us which program sent it, and check that nothing on the way adds to its content."),
    ),
    Verdict.UNVERIFIED: Advice(
        N_("The message arrived, but its signature has not been checked."),
        N_("So far we have found nothing for you to change."),
    ),
    Verdict.MALFORMED: Advice(
        N_(
            "The signature is missing, incomplete, or not written as {vendor} writes it, so it could "
            "not be checked."
        ),
        N_(
            "Please check that these headers (the lines that come before the content) reach your "
            "program unchanged, and send us a copy that includes them: {headers}."
        ),
    ),
    Verdict.BAD_SIGNATURE: Advice(
        N_(
            "The signature does not match, and we could not prove why. Either the message was signed "
            "with a different secret from the one that we checked it with, or it changed after it was "
            "signed."
        ),
        CHECK_THE_SECRET,
    ),
    Verdict.STALE: ADVICE[CauseCode.CLOCK_SKEW],
    Verdict.BAD_PAYLOAD: Advice(
        N_(
            "The signature is correct, but the content is not an event as {vendor} sends them: it "
            "cannot be read as one, or it has no event id."
        ),
        N_(
            "If this was a test that you wrote, please repeat it with a real event. Otherwise, tell "
            "us which program sent it."
        ),
    ),
    Verdict.UNSUPPORTED: Advice(
        N_("The signature is correct, but the message does not state a version of the format that we know."),
        N_("Please check which version {vendor} sends you, and that your program supports it."),
    ),
    Verdict.FOREIGN: Advice(
        N_(
            "The signature is correct, but the message does not name the company or the environment "
            "(test or production) that we expected."
        ),
        N_("Please check that the subscription was made for the right company and environment."),
    ),
    Verdict.VERIFIED: Advice(
        N_(
            "The signature is correct: it matches the message's content and the secret that we "
            "checked it with."
        ),
        N_(
            "If your program refuses this message, please check that it uses that same secret, and "
            "that it checks the signature on the content exactly as it arrives (developers call this "
            "the “raw body”)."
        ),
    ),
}
_TOKEN = Advice(
    N_(
        "The message carries the right password (its “token”). That shows who sent it, but not "
        "that its content is unchanged."
    ),
    N_("If your program refuses this message, please check that it expects that same password."),
)
_WRONG_TOKEN = Advice(
    N_("The password in the message (its “token”) is not the one that we checked it with."),
    N_("Please check that the same password is set at {vendor} and in your program."),
)
_PARTLY_SIGNED = Advice(
    N_(
        "The signature is correct for the secret that we checked it with. {vendor} does not sign all of "
        "the content, so we cannot tell whether all of it is unchanged."
    ),
    N_("If your program refuses this message, please check that it uses that same secret."),
)
_TEST_KEY = Advice(
    N_("The message was signed with a test key, so it is a test and did not come from {vendor}."),
    N_("Your program will accept it only while it is set to use that test key."),
)


def verdict_advice(inspection: Inspection) -> Advice:
    """Returns what the verdict alone shows, and what the customer should do or send."""
    delivery = inspection.delivery
    if gap := gap_in_copy(inspection):
        return Advice(_GAPS[gap], CHECK_THE_SECRET if gap is Gap.INEXACT else SEND_A_FILE)
    if delivery.verdict is Verdict.UNVERIFIED and inspection.provenance:
        return _NEEDS_SECRET if delivery.vendor else _UNSIGNED
    if delivery.verdict is Verdict.MALFORMED and inspection.profile is None:
        return _UNSIGNED
    if inspection.test_key:
        return _TEST_KEY
    if delivery.verdict in (Verdict.VERIFIED, Verdict.BAD_SIGNATURE) and is_token(inspection):
        return _TOKEN if delivery.verdict is Verdict.VERIFIED else _WRONG_TOKEN
    if delivery.verdict is Verdict.VERIFIED and coverage_of(inspection) is not Coverage.BODY:
        return _PARTLY_SIGNED if inspection.profile else _VERDICTS[Verdict.UNVERIFIED]
    return _VERDICTS[delivery.verdict]
