"""Explains a request by which a vendor checks the endpoint, and what the user must still do about it."""

import re
from collections.abc import Iterator

from hookscope.i18n import _
from hookscope.model.message import MAX_PARSED_UNSIGNED
from hookscope.model.source import INBOX
from hookscope.model.verdict import REJECTED, Flag, Verdict
from hookscope.text import visible
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Handshake
from hookscope.vendors.signing.handshake import find_handshake

_LINK = re.compile(r"https://[A-Za-z0-9.-]+(?::[0-9]+)?/[!-\[\]-~]{0,4000}")


def handshake_of(inspection: Inspection) -> Handshake | None:
    profile = inspection.profile
    if profile is None or not profile.transport.all_handshakes:
        return None
    return find_handshake(profile, Payload(inspection.arrival.request, MAX_PARSED_UNSIGNED))


def confirmation_link(inspection: Inspection) -> str | None:
    """Returns the https URL that a handshake asks the user to open. Hookscope never fetches it."""
    handshake = Flag.HANDSHAKE in inspection.delivery.flags and handshake_of(inspection)
    if not (handshake and handshake.link_field):
        return None
    link = Payload(inspection.arrival.request, MAX_PARSED_UNSIGNED).value(handshake.link_field)
    return link if isinstance(link, str) and _LINK.fullmatch(link) else None


def handshake_text(inspection: Inspection) -> str:
    """Returns the sentences for a delivery that is flagged as a handshake."""
    text = _("The vendor checks the endpoint with this. It is no event, and is not forwarded.")
    return " ".join([text, *_next_steps(inspection)])


def refused_handshake_remarks(inspection: Inspection) -> Iterator[str]:
    if inspection.delivery.verdict in REJECTED and handshake_of(inspection):
        yield _(
            "This is a handshake, and it was refused. Some vendors send one with a wrong signature on "
            "purpose, beside a right one."
        )


def _next_steps(inspection: Inspection) -> Iterator[str]:
    delivery, handshake = inspection.delivery, handshake_of(inspection)
    if handshake is None or inspection.provenance:
        return
    verified = delivery.verdict is Verdict.VERIFIED
    if link := confirmation_link(inspection):
        if not verified:
            yield _("It is not verified, so anyone could have sent its link.")
        yield _("To confirm, open this link yourself: {link}").format(link=visible(link))
    elif delivery.source == INBOX.name:
        yield _("It was not answered. Make a source, and have the vendor try again.")
    elif handshake.token_setting and delivery.status == 403:
        text = _("Its token was not the source's {setting}. Set that, and have the vendor try again.")
        yield text.format(setting=handshake.token_setting)
    elif (
        handshake.token_field
        and not handshake.token_setting
        and not (verified or inspection.arrival.withheld)
    ):
        yield _("Its {field} is the signing secret. Add that to the source.").format(
            field=handshake.token_field
        )
    elif delivery.status == 400:
        yield _("Its challenge was too long, or could not be sent back, so it was refused.")
    elif (handshake.signed and not verified) or (handshake.needs_key and delivery.status != handshake.status):
        yield _("It can be answered only with the secret. Add that, and have the vendor try again.")
