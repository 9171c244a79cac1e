"""What the log remembers of the vendors' APIs: listings, unfinished requests, calls and public URLs."""

import uuid

import msgspec
from msgspec.structs import asdict

from hookscope.model.subscription import ApiCall, Listing, Subscription, SubscriptionState
from hookscope.store import sources as source_store
from hookscope.store.database import Log

_CALLS_KEPT = 200


def listing(log: Log, source: str) -> Listing | None:
    for listed_at, text in log.rows(
        "SELECT listed_at, subscriptions FROM listings WHERE source = ?", [source]
    ):
        return Listing(listed_at, msgspec.json.decode(text, type=tuple[Subscription, ...]))
    return None


def save_listing(log: Log, source: str, latest: Listing) -> None:
    with log.writing() as db:
        db.execute(
            "INSERT OR REPLACE INTO listings SELECT name, ?, ? FROM sources WHERE name = ?",
            [latest.listed_at, msgspec.json.encode(latest.subscriptions).decode(), source],
        )


def forget_listing(log: Log, source: str) -> None:
    with log.writing() as db:
        db.execute("DELETE FROM listings WHERE source = ?", [source])


def subscribed_events(log: Log, source_name: str) -> frozenset[str] | None:
    """The events that the vendor sends to this source, by its last listing. None where that is unknown."""
    known = listing(log, source_name)
    held = {secret.subscription_id for secret in source_store.signing_secrets(log, source_name)}
    listed = known.subscriptions if known else ()
    own = [each for each in listed if each.addresses(source_name) or each.id in held]
    sending = [each for each in own if each.state is SubscriptionState.ACTIVE] or own
    return frozenset(event for each in sending for event in each.events) or None


def unfinished_urls(log: Log, source: str) -> list[str]:
    """Those for which a subscription was asked for, with no known outcome."""
    return [url for (url,) in log.rows("SELECT url FROM idempotency_keys WHERE source = ?", [source])]


def idempotency_key(log: Log, source: str, url: str) -> str:
    """The same for a URL until `finish_request`. It is on disk when this returns."""
    with log.writing() as db:
        db.execute(
            "INSERT OR IGNORE INTO idempotency_keys VALUES (?, ?, ?)", [source, url, str(uuid.uuid4())]
        )
        return str(log.value("SELECT key FROM idempotency_keys WHERE source = ? AND url = ?", [source, url]))


def finish_request(log: Log, source: str, url: str) -> None:
    with log.writing() as db:
        db.execute("DELETE FROM idempotency_keys WHERE source = ? AND url = ?", [source, url])


def record_call(log: Log, source: str, call: ApiCall) -> None:
    with log.writing() as db:
        db.table("api_calls").insert({"source": source, **asdict(call)})
        db.execute(
            "DELETE FROM api_calls WHERE id IN "
            "(SELECT id FROM api_calls WHERE source = ? ORDER BY id DESC LIMIT -1 OFFSET ?)",
            [source, _CALLS_KEPT],
        )


def calls(log: Log, source: str) -> list[ApiCall]:
    """Newest first."""
    records = log.records("SELECT * FROM api_calls WHERE source = ? ORDER BY id DESC", [source])
    return msgspec.convert(records, list[ApiCall])


def public_urls(log: Log) -> list[str]:
    return [url for (url,) in log.rows("SELECT url FROM public_urls")]


def remember_public_url(log: Log, url: str) -> None:
    with log.writing() as db:
        db.execute("INSERT OR IGNORE INTO public_urls VALUES (?)", [url])
