"""The keys of a set-up file, and reading one. docs/workspaces.md describes the format."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

from msgspec import Struct, defstruct
from msgspec.structs import fields

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.destination import Destination
from hookscope.model.source import Source
from hookscope.text import shortened
from hookscope.usecases.expectations.definition import Expectation
from hookscope.usecases.file_names import is_file_name
from hookscope.vendors.toml_files import convert_table, read_toml, toml_error
from hookscope.vendors.toml_problems import first_problem
from hookscope.vendors.toml_table import TomlTable

Table = dict[str, Any]

VERSION = 1
MAX_ITEMS = 250
"""The most of each kind in one file. Applying holds the log's write lock, and deliveries wait for it."""
_MAX_DEPTH = 16


def _carried(kind: type[Struct], left_out: Collection[str]) -> dict[str, Any]:
    """Returns the type of each field that the file carries, so that a field added later is carried too."""
    return {each.name: each.type for each in fields(kind) if each.name not in left_out}


SOURCE_FIELDS = _carried(Source, ("name", "forward_url"))
DESTINATION_FIELDS = _carried(
    Destination, ("source", "name", "headers", "secret_id", "paused", "steps", "id")
)


class _SigningKey(TomlTable, frozen=True):
    env: str | None = None
    public_key: str | None = None
    key_id: str | None = None

    def __post_init__(self) -> None:
        if (self.env is None) == (self.public_key is None):
            raise ValueError(_("Expected either `env` or `public_key`"))


def _optional_table(name: str, **keys: Any) -> Any:
    optional = [(key, kind | None, None) for key, kind in keys.items()]
    return defstruct(name, optional, bases=(TomlTable,), frozen=True)


_DestinationTable = _optional_table(
    "DestinationTable",
    **DESTINATION_FIELDS,
    headers=dict[str, str],
    secret_env=str,
    supply=list[Literal["secret"]],
)
_SourceTable = _optional_table(
    "SourceTable",
    **SOURCE_FIELDS,
    secrets=list[_SigningKey],
    api_key_env=str,
    settings_env=dict[str, str],
    supply=list[str],
    destinations=dict[str, _DestinationTable],  # type: ignore[valid-type]
)
_SetupTable = _optional_table(
    "SetupTable",
    version=int,
    columns=list[str],
    hidden_columns=list[str],
    filters=dict[str, str],
    sources=dict[str, _SourceTable],  # type: ignore[valid-type]
    expect=list[Expectation],
    profiles=dict[str, Table],
    scenarios=dict[str, Table],
)


class SetupFile(Struct, frozen=True):
    """A set-up file whose keys and types have been checked. Its values are checked by applying them."""

    path: Path
    table: Table

    @contextmanager
    def at(self, key: str) -> Iterator[None]:
        """Makes an error raised inside name this file, and the key at fault."""
        try:
            yield
        except HookscopeError as error:
            raise toml_error(self.path, shortened(key, 160), str(error)) from None


def read_setup(path: Path) -> SetupFile:
    """Reads a set-up file, or raises an error that names the file and the key."""
    if path.is_char_device():  # A repository may hold a link to one that never ends.
        raise HookscopeError(_("{path} is not a file.").format(path=path))
    return checked_setup(path, read_toml(path))


def checked_setup(path: Path, table: Table) -> SetupFile:
    if "version" not in table:
        raise toml_error(path, "", _("This is not a set-up file, which starts with `version = 1`."))
    if isinstance(table["version"], int) and table["version"] != VERSION:
        raise toml_error(
            path, "version", _("This Hookscope reads version 1. A newer one may read this file.")
        )
    if _is_deeper(table, _MAX_DEPTH):
        raise toml_error(path, "", _("Its tables are nested too deeply."))
    for name, source in _entries(table, "sources"):  # One by one, so that an error names the entry.
        for destination, entry in _entries(source, "destinations"):
            _check_entry(path, f"sources.{name}.destinations.{destination}", entry, _DestinationTable)
        _check_entry(path, f"sources.{name}", source, _SourceTable)
    convert_table(table, _SetupTable, path)
    kinds = {key: list(table.get(key, ())) for key in ("filters", "sources", "profiles", "scenarios")}
    kinds["expect"] = [each["name"] for each in table.get("expect", ())]
    kinds["destinations"] = [
        f"{source}/{name}"
        for source, entry in table.get("sources", {}).items()
        for name in entry.get("destinations", ())
    ]
    for kind, names in kinds.items():
        _check_count(path, kind, len(names))
        _check_names(path, kind, names)
    sources = table.get("sources", {}).values()
    _check_count(path, "secrets", sum(len(each.get("secrets", ())) for each in sources))
    destinations = (each for source in sources for each in source.get("destinations", {}).values())
    _check_count(path, "headers", sum(len(each.get("headers", ())) for each in destinations))
    return SetupFile(path, table)


def _entries(table: Table, key: str) -> list[tuple[str, Table]]:
    entries = list(table[key].items()) if isinstance(table.get(key), dict) else []
    return [(name, each) for name, each in entries[:MAX_ITEMS] if isinstance(each, dict)]


def _check_entry(path: Path, key: str, entry: Table, kind: type) -> None:
    if problem := first_problem(entry, kind):
        raise toml_error(path, f"{key}.{problem.key}".rstrip("."), problem.message)


def _check_count(path: Path, kind: str, count: int) -> None:
    if count > MAX_ITEMS:
        raise toml_error(
            path, kind, _("A set-up file holds at most {count} of these.").format(count=MAX_ITEMS)
        )


def _check_names(path: Path, kind: str, names: list[str]) -> None:
    seen = set()
    for name in names:
        folded = name if kind == "expect" else " ".join(name.split()).casefold()
        if folded in seen:
            raise toml_error(path, kind, _("{name} is there twice.").format(name=shortened(name, 80)))
        if kind in ("profiles", "scenarios") and not is_file_name(name):
            raise toml_error(
                path, kind, _("“{name}” cannot be a file's name.").format(name=shortened(name, 80))
            )
        seen.add(folded)


def _is_deeper(value: object, limit: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return limit < 0 or any(_is_deeper(each, limit - 1) for each in inner)


def leaves(value: object, key: str = "") -> Iterator[tuple[str, Any]]:
    """Yields each value in a table with its dotted key. A list that holds no table is one value."""
    if isinstance(value, dict):
        for name, each in value.items():
            yield from leaves(each, f"{key}.{name}" if key else name)
    elif isinstance(value, list) and any(isinstance(each, dict) for each in value):
        for place, each in enumerate(value):
            yield from leaves(each, f"{key}[{place}]")
    else:
        yield key, value
