"""Loading a delivery together with everything that is needed to show and explain it."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.delivery import Delivery
from hookscope.model.progress import Progress, no_progress
from hookscope.model.provenance import Provenance, VerdictBasis
from hookscope.model.request import Arrival
from hookscope.model.source import IMPORT_PREFIX, INBOX, Purpose, Secret, Source
from hookscope.store import deliveries, imports
from hookscope.store import sources as source_store
from hookscope.store.own_keys import test_key_ids
from hookscope.text import local_time
from hookscope.usecases.receiver.near_miss import probable_source
from hookscope.usecases.sources.secret_problems import gone_text, interruptions_before
from hookscope.usecases.timeline.batch_events import events_in
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile


class Inspection(Struct, frozen=True):
    """A delivery with its request, source, vendor profile, secrets and related deliveries."""

    delivery: Delivery
    arrival: Arrival
    source: Source
    """For the inbox, an import or a removed source, a stand-in with that name and the delivery's vendor."""
    profile: Profile | None
    secrets: list[Secret]
    """The signing secrets of its source or, for an import, of the source that verified it here."""
    matched: Secret | None
    """The secret that gave the digest, if it is still on record."""
    related: dict[int, Delivery]
    """The deliveries that caused its flags, by id."""
    provenance: Provenance | None = None
    """Where an import came from and how it was verified. None for a received delivery."""
    probable_source: str | None = None
    """For a request in the inbox, the source that it was probably meant for."""
    gone_secrets: str | None = None
    """Says which secrets are gone from the keyring, if that is why it got 503. Only `inspect` looks."""
    interruptions: Sequence[str] = ()
    """Describes each interrupted rotation that may be why it failed. Only `inspect` looks."""
    test_key: bool = False
    """A test key pair signed it, so it is not the vendor's."""
    only_test_keys: bool = False
    """Each of its source's secrets is a test key pair, so nothing from the vendor can verify."""
    candidates: Sequence[Profile] = ()
    """For a request in the inbox, each vendor whose signature it seems to carry."""
    events: Sequence[Delivery] = ()
    """Its events, if it holds several."""

    @property
    def signed_url(self) -> str:
        """The URL that its signature is checked with, if its vendor signs one."""
        return self.source.url_as_signed(self.arrival.url)

    @property
    def basis(self) -> VerdictBasis | None:
        return self.provenance.basis if self.provenance else None

    @property
    def secret_label(self) -> str | None:
        """The label of the secret that matched, here or where its case file was made."""
        if self.matched:
            return self.matched.label
        return self.provenance.secret_label if self.provenance else None


def inspect(workspace: Workspace, delivery_id: int) -> Inspection:
    """Loads one delivery in full, and raises if it is not in the log."""
    found = next(inspect_each(workspace, [delivery_id]), None)
    if found is None:
        raise HookscopeError(_("There is no delivery #{id} in the log.").format(id=delivery_id))
    return replace(
        found,
        gone_secrets=gone_text(workspace, found.delivery),
        interruptions=interruptions_before(workspace, found.delivery),
    )


def inspect_each(
    workspace: Workspace, ids: Sequence[int], progress: Progress = no_progress
) -> Iterator[Inspection]:
    """Loads deliveries one at a time, and skips those that no longer exist."""
    log = workspace.log
    sources = {source.name: source for source in source_store.all_sources(log)}
    secrets = {
        secret.id: secret for secret in source_store.all_secrets(log) if secret.purpose is Purpose.SIGNING
    }
    test_keys = test_key_ids(log)
    for delivery, arrival in deliveries.with_arrivals(log, ids, progress):
        source = sources.get(delivery.source) or Source(delivery.source, delivery.vendor)
        secrets_source, provenance = delivery.source, None
        if delivery.source.startswith(IMPORT_PREFIX):
            provenance = imports.provenance_of(log, delivery.id)
            if verified_by := provenance.source:
                source = replace(verified_by, name=delivery.source, vendor=delivery.vendor)
                secrets_source = (
                    verified_by.name if provenance.basis is VerdictBasis.SOURCE else secrets_source
                )
        links = [link for link in (delivery.first_id, delivery.repeat_of, delivery.late_after) if link]
        own = [secret for secret in secrets.values() if secret.source == secrets_source]
        yield Inspection(
            delivery,
            arrival,
            source,
            workspace.vendors.get(delivery.vendor),
            own,
            secrets.get(delivery.secret_id or 0),
            {each.id: each for each in deliveries.read(log, links)} if links else {},
            provenance,
            probable_source(delivery.target, sources) if delivery.source == INBOX.name else None,
            test_key=delivery.secret_id in test_keys or bool(provenance and provenance.test_key),
            only_test_keys=bool(own) and all(secret.id in test_keys for secret in own),
            candidates=workspace.vendors.candidates(arrival.request) if delivery.source == INBOX.name else (),
            events=events_in(workspace, delivery),
        )


def arrival_time(delivery: Delivery) -> str:
    """Formats when a delivery arrived. An import may not say, and then holds the time of its import."""
    return local_time(delivery.received_at) if delivery.timed else _("arrival time unknown")
