"""The expectations that the window keeps in the log, each as JSON under its name."""

from hookscope.store.database import Log
from hookscope.store.document_index import new_revision


def definitions(log: Log) -> list[str]:
    return [text for (text,) in log.rows("SELECT definition FROM expectations ORDER BY id")]


def exists(log: Log, name: str) -> bool:
    return bool(log.value("SELECT 1 FROM expectations WHERE name = ?", [name]))


def save(log: Log, name: str, definition: str, replacing: str) -> None:
    """Store an expectation in the place of the one named `replacing`, or last if there is none."""
    with log.writing() as db:
        place = "(SELECT id FROM expectations WHERE name = ?)"
        db.execute(f"REPLACE INTO expectations VALUES ({place}, ?, ?)", [replacing, name, definition])
        new_revision(log)


def delete(log: Log, name: str) -> None:
    with log.writing() as db:
        db.execute("DELETE FROM expectations WHERE name = ?", [name])
        new_revision(log)
