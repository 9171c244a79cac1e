"""API keys that are set aside while their source has another vendor. Each joins the caller's transaction."""

from hookscope.model.source import Source
from hookscope.store.database import Log


def shelve(log: Log, source: Source, at: int) -> None:
    """Retire a source's API key, and note the vendor and URL that it is for."""
    live = "source = ? AND purpose = 'api' AND retired_at IS NULL"
    log.rows(
        f"INSERT INTO shelved_keys SELECT id, ?, ? FROM secrets WHERE {live}",
        [source.vendor, source.api_url, source.name],
    )
    log.rows(f"UPDATE secrets SET retired_at = ? WHERE {live}", [at, source.name])


def take_up(log: Log, source: Source) -> str | None:
    """Revive the key that was shelved for this source's vendor, and return the API URL to use.

    A key stays shelved if the source now names another URL than the key's own.
    """
    for key_id, url in log.rows(
        "SELECT id, api_url FROM shelved_keys JOIN secrets USING (id) "
        "WHERE source = ?1 AND vendor = ?2 AND (?3 IS NULL OR api_url = ?3) ORDER BY id DESC LIMIT 1",
        [source.name, source.vendor, source.api_url],
    ):
        log.rows("DELETE FROM shelved_keys WHERE id = ?", [key_id])
        log.rows("UPDATE secrets SET retired_at = NULL WHERE id = ?", [key_id])
        return str(url) if url else None
    return source.api_url
