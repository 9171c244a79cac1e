"""The vendors that Hookscope knows: the built-in profiles, with the user's own laid over them."""

import re
from contextlib import suppress
from difflib import get_close_matches
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from hookscope.bundled import RESOURCES
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.request import Request
from hookscope.model.source import NAME_PATTERN
from hookscope.vendors.expected_events import Promises
from hookscope.vendors.profile import Profile
from hookscope.vendors.recognition import Recogniser
from hookscope.vendors.toml_files import convert_table, read_toml, toml_error, toml_files

FIRST_VENDORS = ("apifact", "cufy", "notta")

# A user's file of one of these names always changes the built-in profile. Under any other name, a file that
# states its own signature header stands alone, so that a vendor added to Hookscope cannot alter it.
_ALWAYS_MERGED = {*FIRST_VENDORS, "github", "paddle", "shopify", "slack", "standard-webhooks", "stripe"}
_NOT_INHERITED = ("title", "secret_hint", "confirmed")

_Table = dict[str, Any]


class _OwnProfiles:
    """The user's files as they were at one moment."""

    def __init__(self, paths: list[Path], stamp: object) -> None:
        self.stamp = stamp
        self.profiles: dict[str, Profile] = {}
        self.problems: dict[str, str] = {}
        for path in paths:
            try:
                self.profiles[path.stem.lower()] = _to_profile(path, _own_table(path))
            except HookscopeError as error:
                self.problems[path.stem.lower()] = str(error)

    @cached_property
    def with_built_in(self) -> dict[str, Profile]:
        return {name: _built_in(name) for name in _built_in_paths()} | self.profiles

    @cached_property
    def recogniser(self) -> Recogniser:
        return Recogniser(self.with_built_in.values(), self.profiles.keys() - _ALWAYS_MERGED)


class VendorCatalog:
    """Looks vendors up by name or by a request's signature. A built-in profile is read when first needed."""

    def __init__(self, own_folder: Path | None = None) -> None:
        self._own_folder = own_folder
        self._own: _OwnProfiles | None = None

    @property
    def profiles(self) -> dict[str, Profile]:
        return self._loaded().with_built_in

    @property
    def promises(self) -> dict[str, Promises]:
        """What each vendor promises, of those that do. Few do, and no other built-in profile is parsed."""
        profiles = {name: _built_in(name) for name in _built_in_with_promises()} | self._loaded().profiles
        return {name: each.promises for name, each in profiles.items() if each.promises != Promises()}

    @property
    def problems(self) -> dict[str, str]:
        """Why each of the user's files that is not in use was refused, by vendor name."""
        return self._loaded().problems

    def refresh(self) -> bool:
        """Notice edits to the user's folder. Returns whether there were any."""
        if self._own and self._own.stamp == self._stamp():
            return False
        self._own = self._load()
        return True

    def by_title(self) -> list[tuple[str, Profile]]:
        """The three invoicing vendors, and then the rest."""
        return sorted(
            self.profiles.items(), key=lambda pair: (pair[0] not in FIRST_VENDORS, pair[1].title.casefold())
        )

    def get(self, name: str | None) -> Profile | None:
        if not name:
            return None
        return self._loaded().profiles.get(name) or (_built_in(name) if name in _built_in_paths() else None)

    def require(self, name: str | None) -> Profile:
        if profile := self.get(name):
            return profile
        if name is None:
            raise HookscopeError(_("This needs a source with a vendor. Edit the source to choose one."))
        if name in self.problems:
            raise HookscopeError(self.problems[name])
        if near := get_close_matches(name.lower(), self.profiles):
            unknown = _(
                "There is no vendor named {name}. Did you mean {near}? `hookscope vendors` lists them all."
            )
        else:
            unknown = _("There is no vendor named {name}. `hookscope vendors` lists them all.")
        raise HookscopeError(unknown.format(name=name, near=", ".join(near)))

    def candidates(self, request: Request) -> list[Profile]:
        """The vendors whose signature the request seems to carry, the likeliest first."""
        return self._loaded().recogniser.candidates(request)

    def recognise(self, request: Request) -> Profile | None:
        return self._loaded().recogniser.likeliest(request)

    def _loaded(self) -> _OwnProfiles:
        if self._own is None:
            self._own = self._load()
        return self._own

    def _own_files(self) -> list[Path]:
        return toml_files(self._own_folder) if self._own_folder else []

    def _stamp(self) -> object:
        stamps = []
        for path in self._own_files():
            with suppress(OSError):
                status = path.stat()
                stamps.append((path, status.st_mtime_ns, status.st_size))
        return stamps

    def _load(self) -> _OwnProfiles:
        stamp = self._stamp()  # First, so that an edit made while they are read is noticed later.
        return _OwnProfiles(self._own_files(), stamp)


@cache
def _built_in_paths() -> dict[str, Path]:
    return {path.stem: path for path in toml_files(RESOURCES / "vendors")}


@cache
def _built_in_with_promises() -> list[str]:
    return [name for name, path in _built_in_paths().items() if b"[promises]" in path.read_bytes()]


@cache
def _built_in(name: str) -> Profile:
    return _to_profile(_built_in_paths()[name], _built_in_table(name))


@cache
def _built_in_table(name: str) -> _Table:
    path = _built_in_paths()[name]
    return _extended(path, read_toml(path))


def _own_table(path: Path) -> _Table:
    name, table = path.stem.lower(), read_toml(path)
    signature = table.get("signature")
    whole = name not in _ALWAYS_MERGED and isinstance(signature, dict) and "header" in signature
    if "extends" in table or whole or name not in _built_in_paths():
        return _extended(path, table)
    merged = _merged(_built_in_table(name), table)
    if signature is not None and "confirmed" not in table:  # What was confirmed is no longer what is used.
        merged.pop("confirmed", None)
    return merged


def _extended(path: Path, table: _Table) -> _Table:
    """The table laid over the built-in profile that it `extends`, if any."""
    base = table.get("extends")
    if not isinstance(base, str):
        return table
    base = base.lower()
    if base not in _built_in_paths():
        raise toml_error(path, "extends", _("Expected the name of a built-in vendor"))
    return _merged(
        {key: value for key, value in _built_in_table(base).items() if key not in _NOT_INHERITED}, table
    )


def _to_profile(path: Path, table: _Table) -> Profile:
    if not re.fullmatch(NAME_PATTERN, path.stem):
        raise toml_error(
            path, "", _("The file's name is the vendor's. Use letters, digits, dots and dashes.")
        )
    table = {"title": path.stem, **table, "name": path.stem.lower()}
    usual, others = table.get("signature"), table.get("alternatives")
    if isinstance(usual, dict) and isinstance(others, list):
        table["alternatives"] = [_merged(usual, each) if isinstance(each, dict) else each for each in others]
    return convert_table(table, Profile, path)


def _merged(base: _Table, own: _Table) -> _Table:
    """Returns one table laid over another. Tables merge key by key, and anything else is replaced whole."""
    merged = dict(base)
    for key, value in own.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged
