"""The vendors that Hookscope knows: the built-in profiles, with the user's own laid over them."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from hookscope.bundled import RESOURCES
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.request import Request
from hookscope.model.source import NAME_PATTERN
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.scheme import first_header
from hookscope.vendors.toml_files import convert_table, read_toml, toml_error, toml_files


class _Snapshot(NamedTuple):
    stamp: object
    profiles: dict[str, Profile]
    problems: dict[str, str]


class VendorCatalog:
    """Loads the vendor profiles on first use, and looks them up by name or by a request's headers."""

    def __init__(self, own_folder: Path | None = None) -> None:
        self._own_folder = own_folder
        self._snapshot: _Snapshot | None = None

    @property
    def profiles(self) -> dict[str, Profile]:
        return self._loaded().profiles

    @property
    def problems(self) -> dict[str, str]:
        """Why each of the user's files that is not in use was refused, by vendor name."""
        return self._loaded().problems

    def refresh(self) -> bool:
        """Notice edits to the user's folder. Returns whether there were any."""
        if self._snapshot and self._snapshot.stamp == self._stamp():
            return False
        self._snapshot = self._load()
        return True

    def by_title(self) -> list[tuple[str, Profile]]:
        return sorted(self.profiles.items(), key=lambda pair: pair[1].title.casefold())

    def get(self, name: str | None) -> Profile | None:
        return self.profiles.get(name) if name else None

    def require(self, name: str | None) -> Profile:
        if profile := self.get(name):
            return profile
        unknown = _("There is no vendor named {name}. The vendors are: {known}.")
        raise HookscopeError(
            self.problems.get(name or "") or unknown.format(name=name, known=", ".join(self.profiles))
        )

    def recognise(self, request: Request) -> Profile | None:
        """Returns the vendor whose signature header the request carries, or None.

        Of vendors that share a signature header, one whose marker is present wins.
        """
        present = {name.lower() for name, _value in request.headers}
        unmarked = None
        for profile in self.profiles.values():
            if not present.isdisjoint(profile.signature.header_keys):
                if not profile.transport.marker_header:
                    unmarked = unmarked or profile
                elif first_header(request, profile.transport.marker_header) is not None:
                    return profile
        return unmarked

    def _loaded(self) -> _Snapshot:
        if self._snapshot is None:
            self._snapshot = self._load()
        return self._snapshot

    def _own_files(self) -> list[Path]:
        return toml_files(self._own_folder) if self._own_folder else []

    def _stamp(self) -> object:
        stamps = []
        for path in self._own_files():
            with suppress(OSError):
                status = path.stat()
                stamps.append((path, status.st_mtime_ns, status.st_size))
        return stamps

    def _load(self) -> _Snapshot:
        snapshot, built_in = _Snapshot(self._stamp(), {}, {}), {}
        for path in toml_files(RESOURCES / "vendors"):
            built_in[path.stem] = read_toml(path)
            snapshot.profiles[path.stem] = _to_profile(path, built_in[path.stem])
        for path in self._own_files():
            name = path.stem.lower()
            try:
                snapshot.profiles[name] = _to_profile(path, _merged(built_in.get(name, {}), read_toml(path)))
            except HookscopeError as error:
                snapshot.problems[name] = str(error)
        return snapshot


def _to_profile(path: Path, table: dict[str, Any]) -> Profile:
    if not re.fullmatch(NAME_PATTERN, path.stem):
        raise toml_error(
            path, "", _("The file's name is the vendor's. Use letters, digits, dots and dashes.")
        )
    return convert_table({"title": path.stem, **table, "name": path.stem.lower()}, Profile, path)


def _merged(base: dict[str, Any], own: dict[str, Any]) -> dict[str, Any]:
    """Returns the built-in table with the user's laid over it.

    Tables merge key by key. Anything else is replaced whole.
    """
    merged = dict(base)
    for key, value in own.items():
        both_tables = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = _merged(base[key], value) if both_tables else value
    return merged
