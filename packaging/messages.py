"""Finds every sentence that users see, and brings the catalogues up to date with them."""

import ast
import tomllib
from collections.abc import Iterator
from pathlib import Path

import polib

ROOT = Path(__file__).resolve().parent.parent
CATALOGUES = sorted((ROOT / "resources" / "translations").glob("*.po"))


def messages() -> dict[str, tuple[str, Path]]:
    """Each sentence, with its plural if it has one, and the first file that holds it."""
    found: dict[str, tuple[str, Path]] = {}
    for path in sorted([*ROOT.glob("app/**/*.py"), *ROOT.glob("resources/*/*.toml")]):
        text = path.read_text("utf-8")
        for singular, plural in _in_source(text) if path.suffix == ".py" else _in_data(text):
            found.setdefault(singular, (plural, path.relative_to(ROOT)))
    return found


def _in_source(text: str) -> Iterator[tuple[str, str]]:
    calls = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Call)]
    for call in sorted(calls, key=lambda node: (node.lineno, node.col_offset)):
        name = getattr(call.func, "id", None)
        literals = [
            each.value for each in call.args if isinstance(each, ast.Constant) and isinstance(each.value, str)
        ]
        if name in ("_", "N_", "ngettext") and literals:
            yield literals[0], literals[1] if name == "ngettext" else ""


def _in_data(text: str) -> Iterator[tuple[str, str]]:
    table = tomllib.loads(text)
    for each in [*table.get("scenarios", {}).values(), *table.get("promises", {}).get("states", [])]:
        yield from ((each[key], "") for key in ("about", "name", "advice") if key in each)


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
