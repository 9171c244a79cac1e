"""Which secrets are test key pairs, so that nothing they signed is taken for a vendor's."""

from collections.abc import Iterable

from hookscope.model.source import Key
from hookscope.store.database import Log
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.key_kinds import KeyKind, key_kind


def note_test_keys(log: Log, profile: Profile | None, keys: Iterable[Key]) -> None:
    """Records those of the keys that are test key pairs. A variable may hold one only some of the time."""
    found = {key.secret.id for key in keys if key.value and key_kind(profile, key.value) is KeyKind.TEST_PAIR}
    if found and (new := found - test_key_ids(log)):
        with log.writing() as db:
            db.conn.executemany("INSERT OR IGNORE INTO test_keys VALUES (?)", [(each,) for each in new])


def test_key_ids(log: Log) -> set[int]:
    """Returns the ids of the secrets that are test key pairs, or were until they were removed."""
    return {secret_id for (secret_id,) in log.rows("SELECT secret_id FROM test_keys")}
