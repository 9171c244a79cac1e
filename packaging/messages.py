"""Finds every sentence that users see, and brings the catalogues up to date with them."""

import tomllib
from collections.abc import Iterator
from pathlib import Path

import polib
from babel.messages.extract import DEFAULT_KEYWORDS, extract_from_file

ROOT = Path(__file__).resolve().parent.parent
CATALOGUES = sorted((ROOT / "resources" / "translations").glob("*.po"))
_KEYWORDS = {name: DEFAULT_KEYWORDS[name] for name in ("_", "N_", "ngettext")}


def messages() -> dict[str, tuple[str, Path]]:
    """Each sentence, with its plural if it has one, and the first file that holds it."""
    found: dict[str, tuple[str, Path]] = {}
    for path in sorted([*ROOT.glob("app/**/*.py"), *ROOT.glob("resources/*/*.toml")]):
        for singular, plural in _in_source(path) if path.suffix == ".py" else _in_data(path):
            found.setdefault(singular, (plural, path.relative_to(ROOT)))
    return found


def _in_source(path: Path) -> Iterator[tuple[str, str]]:
    for _line, message, _comments, _context in extract_from_file("python", path, _KEYWORDS):
        yield (message, "") if isinstance(message, str) else (message[0], message[1])


def _in_data(path: Path) -> Iterator[tuple[str, str]]:
    table = tomllib.loads(path.read_text("utf-8"))
    named = [*table.get("scenarios", {}).values(), *table.get("settings", {}).values()]
    for each in [table, *named, *table.get("promises", {}).get("states", [])]:
        yield from ((each[key], "") for key in ("about", "name", "advice", "secret_hint") if key in each)


def update(path: Path) -> None:
    catalogue = polib.pofile(str(path), wrapwidth=0)
    known = {(entry.msgid, entry.msgid_plural): entry for entry in catalogue}
    catalogue.clear()
    for singular, (plural, place) in messages().items():
        blank = polib.POEntry(
            msgid=singular, msgid_plural=plural, msgstr_plural={0: "", 1: ""} if plural else {}
        )
        entry = known.get((singular, plural), blank)
        entry.occurrences = [(place.as_posix(), "")]
        catalogue.append(entry)
    catalogue.save()
    print(f"{path.name}: {len(catalogue.untranslated_entries())} of {len(catalogue)} to translate")


if __name__ == "__main__":
    for each in CATALOGUES:
        update(each)
