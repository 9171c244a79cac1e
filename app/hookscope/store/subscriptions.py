"""What the log remembers of the vendors' APIs: listings, unfinished requests, calls and public URLs."""

import uuid

import msgspec
from msgspec.structs import asdict

from hookscope.model.subscription import ApiCall, Listing, Subscription, SubscriptionState
from hookscope.store import secret_requests
from hookscope.store import sources as source_store
from hookscope.store.database import Log

_MAX_CALLS_PER_SOURCE = 200


def listing(log: Log, source: str) -> Listing | None:
    for listed_at, text in log.rows(
        "SELECT listed_at, subscriptions FROM listings WHERE source = ?", [source]
    ):
        return Listing(listed_at, msgspec.json.decode(text, type=tuple[Subscription, ...]))
    return None


def save_listing(log: Log, source: str, latest: Listing) -> None:
    """Replace a source's listing. Nothing is stored if the source has been deleted meanwhile."""
    with log.writing() as db:
        before, listed = listing(log, source), {each.id for each in latest.subscriptions}
        for deleted in before.subscriptions if before else ():
            if deleted.id not in listed:
                secret_requests.resolve(log, source, deleted.id, deleted.url)
        subscriptions = msgspec.json.encode(latest.subscriptions).decode()
        for found in list(db.table("sources").rows_where("name = ?", [source])):
            row = {"source": found["name"], "listed_at": latest.listed_at, "subscriptions": subscriptions}
            db.table("listings").insert(row, replace=True)


def resolve_requests(log: Log, source: str, subscription_id: str) -> None:
    """Forget the interrupted requests for a subscription whose secret has now been received."""
    known = listing(log, source)
    urls = (each.url for each in (known.subscriptions if known else ()) if each.id == subscription_id)
    secret_requests.resolve(log, source, subscription_id, next(urls, None))


def forget_listing(log: Log, source: str) -> None:
    with log.writing() as db:
        db.table("listings").delete_where("source = ?", [source])


def subscribed_events(log: Log, source_name: str) -> frozenset[str] | None:
    """Return the events that the vendor sends to this source, by its last listing, or None if unknown."""
    known = listing(log, source_name)
    held = {secret.subscription_id for secret in source_store.signing_secrets(log, source_name)}
    listed = known.subscriptions if known else ()
    own = [each for each in listed if each.addresses(source_name) or each.id in held]
    sending = [each for each in own if each.state is SubscriptionState.ACTIVE] or own
    return frozenset(event for each in sending for event in each.events) or None


def unfinished_urls(log: Log, source: str) -> list[str]:
    """Return the URLs for which a subscription was requested, with no known outcome."""
    return [url for (url,) in log.rows("SELECT url FROM idempotency_keys WHERE source = ?", [source])]


def idempotency_key(log: Log, source: str, url: str) -> str:
    """Return a URL's idempotency key, which is on disk and stays the same until `finish_request`."""
    with log.writing() as db:
        keys = db.table("idempotency_keys")
        keys.insert({"source": source, "url": url, "key": str(uuid.uuid4())}, ignore=True)
        return str(keys.get((source, url))["key"])


def finish_request(log: Log, source: str, url: str) -> None:
    with log.writing() as db:
        db.table("idempotency_keys").delete_where("source = ? AND url = ?", [source, url])


def record_call(log: Log, source: str, call: ApiCall) -> None:
    with log.writing() as db:
        db.table("api_calls").insert({"source": source, **asdict(call)})
        db.table("api_calls").delete_where(
            "id IN (SELECT id FROM api_calls WHERE source = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
            [source, _MAX_CALLS_PER_SOURCE],
        )


def calls(log: Log, source: str) -> list[ApiCall]:
    """Return a source's recent API calls, newest first."""
    records = log.records("SELECT * FROM api_calls WHERE source = ? ORDER BY id DESC", [source])
    return msgspec.convert(records, list[ApiCall])


def public_urls(log: Log) -> list[str]:
    return [url for (url,) in log.rows("SELECT url FROM public_urls")]


def remember_public_url(log: Log, url: str) -> None:
    with log.writing() as db:
        db.table("public_urls").insert({"url": url}, ignore=True)
