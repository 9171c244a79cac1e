"""Each cause in a customer's words: what was found, and what to change.

A cause's own message is never quoted. It may name our sources and secrets, or come from a stranger's file.
"""

from typing import NamedTuple

from hookscope.i18n import N_
from hookscope.model.cause import CauseCode


class Advice(NamedTuple):
    """A finding, and what the customer should do about it. Both are templates that may name the {vendor}."""

    finding: str
    remedy: str


_CHECK_RAW_BODY = N_(
    "Your program must check the signature on the content exactly as it was sent (developers call "
    "this the “raw body”), before anything in the program, or on the way to it, converts it."
)
_FOLLOW_THE_VENDOR = N_(
    "If a test tool or a program of yours made this message, have it sign as the documentation of "
    "{vendor} describes. Otherwise, look for a system on the way that changes the signature."
)
CHECK_THE_SECRET = N_(
    "Please check that your program uses the secret that {vendor} issued for this very subscription: "
    "test and production usually have different ones."
)
CHECK_THE_URL = N_(
    "Your program must check the signature with exactly the address that is registered with {vendor}: the "
    "same http or https, name, port and final slash. Behind a proxy, the address that it sees is another."
)

BODY_ADVICE: dict[str, Advice] = {
    CauseCode.RESERIALIZED: Advice(
        N_(
            "The content was rewritten after it was signed. The data are the same, but they are "
            "written another way (with other spacing or order, for example), and that is enough to "
            "break a signature."
        ),
        _CHECK_RAW_BODY,
    ),
    CauseCode.TRAILING_NEWLINE: Advice(
        N_("A line break was added to the end of the content, or removed from it, after it was signed."),
        _CHECK_RAW_BODY,
    ),
    CauseCode.LINE_ENDINGS: Advice(
        N_(
            "The invisible marks that end each line were changed after the content was signed, as "
            "happens between Windows and other systems."
        ),
        _CHECK_RAW_BODY,
    ),
    CauseCode.CHARSET: Advice(
        N_(
            "The text's encoding was changed after it was signed. That alters letters such as ñ and "
            "á, or an invisible mark at the start."
        ),
        _CHECK_RAW_BODY,
    ),
    CauseCode.COMPRESSION: Advice(
        N_("The content was compressed after it was signed."),
        N_("Your program must decompress the content before it checks the signature."),
    ),
    CauseCode.BASE64_BODY: Advice(
        N_(
            "The content was converted to a format called base64 after it was signed, as some cloud "
            "services do."
        ),
        N_("Your program must decode the content from base64 before it checks the signature."),
    ),
    CauseCode.JSON_STRING: Advice(
        N_("The whole content was wrapped in quotation marks, as a JSON string, after it was signed."),
        _CHECK_RAW_BODY,
    ),
    CauseCode.FORM_ENCODING: Advice(
        N_(
            "The form in the message was rewritten after it was signed. The data are the same, but "
            "spaces or symbols are written another way."
        ),
        _CHECK_RAW_BODY,
    ),
}
"""The causes that are a change to the body, which copying can also make."""

ADVICE: dict[str, Advice] = BODY_ADVICE | {
    CauseCode.OTHER_SECRET: Advice(
        N_("The message was signed with a different secret from the one that was expected."), CHECK_THE_SECRET
    ),
    CauseCode.RETIRED_SECRET: Advice(
        N_("The message was signed with an earlier secret, which our records show as no longer in use."),
        N_(
            "Please make sure that the sender and your program both use the current secret, and that "
            "no old subscription is still active."
        ),
    ),
    CauseCode.SECRET_QUOTED: Advice(
        N_(
            "The secret that signed the message and the one that we checked it with differ only in "
            "the quotation marks around them."
        ),
        N_(
            "Please look at where the secret is saved, and remove any quotation marks that have "
            "become part of it."
        ),
    ),
    CauseCode.KEY_ENCODING: Advice(
        N_(
            "The message was signed with another form of the secret that we checked it with: one of "
            "the two has extra text, or was converted."
        ),
        N_(
            "Please save the secret exactly as {vendor} issued it, with nothing before or after it, "
            "and use it as their documentation describes."
        ),
    ),
    CauseCode.DIGEST_ENCODING: Advice(
        N_("The signature has the right value, but it is written in a notation that {vendor} does not use."),
        _FOLLOW_THE_VENDOR,
    ),
    CauseCode.HEADER_FORMAT: Advice(
        N_("The signature has the right value, but the text around it is not written as {vendor} writes it."),
        _FOLLOW_THE_VENDOR,
    ),
    CauseCode.OTHER_SCHEME: Advice(
        N_("The message is signed by a different method from the one that {vendor} uses."),
        N_(
            "If it comes from another provider, it must be checked as that provider describes. If a "
            "program of yours made it, have it sign as the documentation of {vendor} describes."
        ),
    ),
    CauseCode.OTHER_URL: Advice(
        N_(
            "{vendor} signs the address that it sends to, along with the message. This one was signed for "
            "{url}, and was checked with a different address."
        ),
        CHECK_THE_URL,
    ),
    CauseCode.UNKNOWN_KEY_ID: Advice(
        N_(
            "Each message should name the key that signed it. This one names none, or one whose "
            "secret we do not have."
        ),
        N_(
            "Please check which key {vendor} now signs with, and that your program has the secret of "
            "that key."
        ),
    ),
    CauseCode.CLOCK_SKEW: Advice(
        N_(
            "The time in the signature is too far from the time at which the message arrived. Either "
            "a clock is wrong, or the message was delayed or sent again later."
        ),
        N_(
            "Please have your server set its clock automatically, and test with a new message, not "
            "with a saved one."
        ),
    ),
    CauseCode.TIMESTAMP_UNIT: Advice(
        N_("The time in the signature is in the wrong unit: seconds and milliseconds were mixed up."),
        N_(
            "The program that signed it must write the time in {unit}, as {vendor} does, and sign "
            "that same number."
        ),
    ),
    CauseCode.PARSED_BODY: Advice(
        N_("Your program checks the signature on something other than the content that it received."),
        _CHECK_RAW_BODY,
    ),
    CauseCode.WRONG_PATH: Advice(
        N_("Your server answered, but it does not take these messages at the address that we tried."),
        N_(
            "Please check that the address registered with {vendor} is exactly the one at which your "
            "program listens."
        ),
    ),
    CauseCode.UNREACHABLE: Advice(
        N_("We could not get an answer from your program."),
        N_("Please check that it is running, and that it can be reached from outside your network."),
    ),
}
