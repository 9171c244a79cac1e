"""Checks a set-up's profiles and scenarios in a scratch folder, and writes them so that it can be undone."""

import copy
import shutil
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path

import tomli_w

from hookscope.errors import HookscopeError
from hookscope.http_client.urls import checked_api_url
from hookscope.i18n import _
from hookscope.scenarios.templates import ScenarioFile, scenarios_of
from hookscope.store.shared_files import remove_file
from hookscope.usecases.files import save_file, save_own_file
from hookscope.usecases.setup_file.schema import SetupFile, Table
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.profile import Profile
from hookscope.vendors.toml_files import convert_table, toml_files


class OwnFiles:
    """The profiles and scenario files as they will be once a set-up is applied."""

    def __init__(self, workspace: Workspace, setup: SetupFile, before: Table, scratch: Path) -> None:
        self._folders, self._setup, self._before = workspace.folders, setup, before
        self._scratch, self._current = scratch, workspace.vendors
        self.api_urls: dict[str, str] = {}
        """The API URL that each of the file's profiles gives, by vendor."""
        self.withheld: set[str] = set()
        """The vendors whose profile keeps the API URL that it has here."""
        self.profiles: dict[str, Table] = copy.deepcopy(setup.table.get("profiles", {}))
        self.vendors = self._staged()
        for name in list(self.profiles):
            with setup.at(f"profiles.{name}"):
                self._keep_api_url(name, self._profile(name))
        self.vendors = self._staged()
        for name in self.withheld:
            with setup.at(f"profiles.{name}"):
                if _api_url(self._profile(name)) not in (None, _api_url(self._current.get(name))):
                    raise HookscopeError(_("It would change this vendor's API URL for every workspace."))
        self.scenarios = {
            name: self._scenario_file(name, each) for name, each in setup.table.get("scenarios", {}).items()
        }

    def write(self, undo: ExitStack) -> None:
        """Writes the files that differ, and gives `undo` what puts each back."""
        for kind, folder, tables in (
            ("profiles", self._folders.vendors, self.profiles),
            ("scenarios", self._folders.scenarios, self.scenarios),
        ):
            paths = {path.stem: path for path in toml_files(folder)}
            for name, table in tables.items():
                if table != self._before[kind].get(name):
                    _write(paths.get(name, folder / f"{name}.toml"), tomli_w.dumps(table), undo)

    def _staged(self) -> VendorCatalog:
        for path in toml_files(self._scratch):
            remove_file(path)
        for path in toml_files(self._folders.vendors):
            with suppress(OSError):
                shutil.copyfile(path, self._scratch / f"{path.stem.lower()}.toml")
        for name, table in self.profiles.items():
            save_file(self._scratch / f"{name.lower()}.toml", [tomli_w.dumps(table).encode()])
        return VendorCatalog(self._scratch)

    def _profile(self, name: str) -> Profile:
        if problem := self.vendors.problems.get(name.lower()):
            raise HookscopeError(problem.removeprefix(f"{self._scratch / name.lower()}.toml: "))
        return self.vendors.require(name.lower())

    def _keep_api_url(self, name: str, profile: Profile) -> None:
        """Stops a known vendor's API URL from changing: every workspace's keys for it would follow."""
        current, url = self._current.get(profile.name), _api_url(profile)
        if url:
            self.api_urls[profile.name] = checked_api_url(url)
        known = current is not None or profile.name in self._current.problems
        if known and profile.api and url != _api_url(current):
            self.withheld.add(profile.name)
            api = self.profiles[name].setdefault("api", {})
            api.pop("url", None)
            api.update({"url": kept} if (kept := _api_url(current)) else {})
            if self.profiles[name] == {"api": api} and api.keys() <= {"url"}:  # The URL was all that it said.
                del self.profiles[name]

    def _scenario_file(self, name: str, given: Table) -> Table:
        """Returns the file's table, with the scenarios that only the user's file of that name has."""
        own, table, path = self._before["scenarios"].get(name, {}), dict(given), Path(f"scenarios.{name}")
        for key in ("values", "scenarios"):
            if isinstance(own.get(key), dict) and isinstance(table.get(key, {}), dict):
                table[key] = own[key] | table.get(key, {})
        with self._setup.at(""):
            file = convert_table(table, ScenarioFile, path)
            scenarios_of(file, path)
        with self._setup.at(f"{path}.vendor"):
            self.vendors.require(file.vendor.lower())
        return table


def _api_url(profile: Profile | None) -> str | None:
    return profile.api.url if profile and profile.api else None


def _write(path: Path, text: str, undo: ExitStack) -> None:
    """Writes a file. One that is there is first copied to a name that ends in .bak."""
    if not path.exists():
        save_own_file(path, text)
        undo.callback(path.unlink)
        return
    try:
        old = path.read_bytes()
    except OSError as error:
        problem = _("{path} cannot be read: {reason}.")
        raise HookscopeError(problem.format(path=path, reason=error.strerror)) from None
    backup = next(each for n in count(1) if not (each := path.with_name(f"{path.name}.{n}.bak")).exists())
    save_file(backup, [old])
    undo.callback(backup.unlink)
    save_own_file(path, text)
    undo.callback(save_file, path, [old])
