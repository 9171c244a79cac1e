"""Sources, and what is known of their secrets."""

import json

import msgspec
from msgspec.structs import asdict, replace

from hookscope.model.destination import DEFAULT_NAME, Destination
from hookscope.model.source import Purpose, Secret, Source
from hookscope.store import destinations
from hookscope.store.database import Log


def revision(log: Log) -> int:
    """Return a number that grows with every change to a source or secret."""
    return int(log.value("SELECT settings FROM counters"))


def all_sources(log: Log) -> list[Source]:
    first_url = "SELECT url FROM destinations WHERE source = sources.name AND NOT removed ORDER BY id"
    records = log.records(f"SELECT *, ({first_url}) AS forward_url FROM sources ORDER BY name")
    for record in records:
        record.update(vendor=record["vendor"] or None, settings=json.loads(record["settings"]))
    return msgspec.convert(records, list[Source], strict=False)


def save_source(log: Log, source: Source) -> None:
    """Store a source's settings. A new one's forwarding URL becomes its first destination."""
    row = asdict(source) | {"vendor": source.vendor or "", "settings": json.dumps(source.settings)}
    url = row.pop("forward_url")
    with log.writing() as db:
        if url and not log.value("SELECT 1 FROM sources WHERE name = ?", [source.name]):
            destinations.add(log, Destination(source.name, DEFAULT_NAME, url))
        db.table("sources").upsert(row, pk="name")


def delete_source(log: Log, name: str) -> None:
    with log.writing() as db:
        db.table("secrets").delete_where("source = ?", [name])
        db.table("sources").delete_where("name = ?", [name])


def all_secrets(log: Log, source: str | None = None) -> list[Secret]:
    """Return the signing secrets and API keys of one source or of all, oldest first."""
    records = log.records("SELECT * FROM secrets WHERE source = coalesce(?, source) ORDER BY id", [source])
    return msgspec.convert(records, list[Secret])


def signing_secrets(log: Log, source: str | None = None) -> list[Secret]:
    return [secret for secret in all_secrets(log, source) if secret.purpose is Purpose.SIGNING]


def secret_settings(log: Log, source: str) -> list[Secret]:
    return [secret for secret in all_secrets(log, source) if secret.purpose is Purpose.SETTING]


def add_secret(log: Log, secret: Secret) -> Secret:
    """Store a secret's record, and return it with its new id."""
    with log.writing() as db:
        added = db.table("secrets").insert({**msgspec.to_builtins(secret), "id": None})
    assert added.last_rowid is not None
    return replace(secret, id=added.last_rowid)


def update_secret(log: Log, secret: Secret) -> None:
    with log.writing() as db:
        db.table("secrets").update(secret.id, msgspec.to_builtins(secret))


def delete_secret(log: Log, secret_id: int) -> None:
    with log.writing() as db:
        db.table("secrets").delete_where("id = ?", [secret_id])
