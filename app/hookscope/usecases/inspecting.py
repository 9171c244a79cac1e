"""One delivery, with all that is needed to tell its story."""

from msgspec import Struct

from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.model.delivery import Delivery
from hookscope.model.request import Arrival
from hookscope.model.source import Secret, Source
from hookscope.store import deliveries, settings
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile


class Inspection(Struct, frozen=True):
    delivery: Delivery
    arrival: Arrival
    source: Source
    """For the inbox, an import or a removed source, one with just the name and the delivery's vendor."""
    profile: Profile | None
    secrets: list[Secret]
    """The source's signing secrets."""
    matched: Secret | None
    """The secret that gave the digest, if it is still on record."""
    related: dict[int, Delivery]
    """The deliveries that caused its flags, by id."""


def inspect(workspace: Workspace, delivery_id: int) -> Inspection:
    log = workspace.log
    found = next(deliveries.with_arrivals(log, [delivery_id]), None)
    if found is None:
        raise HookscopeError(_("There is no delivery #{id} in the log.").format(id=delivery_id))
    delivery, arrival = found
    own = (source for source in settings.sources(log) if source.name == delivery.source)
    links = [link for link in (delivery.first_id, delivery.repeat_of, delivery.late_after) if link]
    return Inspection(
        delivery,
        arrival,
        next(own, Source(delivery.source, delivery.vendor)),
        workspace.vendors.get(delivery.vendor),
        settings.signing_secrets(log, delivery.source),
        next((secret for secret in settings.secrets(log) if secret.id == delivery.secret_id), None),
        {each.id: each for each in deliveries.read(log, links)},
    )
