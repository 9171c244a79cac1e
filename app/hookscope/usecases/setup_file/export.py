"""Writes a workspace's settings as a set-up file that holds no secret."""

from pathlib import Path

import msgspec
import tomli_w
from msgspec import Struct

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.source import Storage
from hookscope.scenarios.templates import read_scenarios
from hookscope.store import sources as source_store
from hookscope.text import format_size
from hookscope.usecases.expectations.definition import Expectation, expectations_toml
from hookscope.usecases.setup_file.redaction import Redactor
from hookscope.usecases.setup_file.schema import Table, checked_setup, leaves
from hookscope.usecases.setup_file.snapshot import log_settings, own_tables
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.toml_files import MAX_SIZE, toml_files

SUGGESTED_NAME = "hookscope.toml"
_HEADING = """\
# A Hookscope set-up. To see what it changes, and apply it: hookscope setup apply FILE
# It holds no secret. `supply` lists those to enter afterwards.
"""


class ExportedSetup(Struct, frozen=True):
    """The text of a set-up file, and what was left out of it."""

    text: str
    notes: list[str]


def export_setup(workspace: Workspace) -> ExportedSetup:
    profiles, scenarios, problems = _usable_files(workspace)
    whole = log_settings(workspace) | {"profiles": profiles, "scenarios": scenarios}
    table = Redactor(_secret_values(workspace)).setup(whole)
    checked_setup(Path(SUGGESTED_NAME), table)  # Write only what can be applied.
    text = _as_toml(table)
    if len(text.encode()) > MAX_SIZE:
        problem = _("A set-up file holds at most {size}. Move some scenarios out of {folder}.")
        raise HookscopeError(problem.format(size=format_size(MAX_SIZE), folder=workspace.folders.scenarios))
    notes = [_("Left out: {problem}").format(problem=each) for each in problems]
    notes += [
        _("What may be a credential was left out of {key}.").format(key=key)
        for (key, value), (_key, written) in zip(leaves(whole), leaves(table), strict=True)
        if written != value
    ]
    return ExportedSetup(text, notes)


def _usable_files(workspace: Workspace) -> tuple[Table, Table, list[str]]:
    """Returns the user's valid profiles and scenario files, and what is wrong with the rest."""
    workspace.vendors.refresh()
    profiles, bad_profiles = own_tables(workspace.folders.vendors)
    scenarios, bad_scenarios = own_tables(workspace.folders.scenarios)
    for name in profiles:
        if problem := workspace.vendors.problems.get(name.lower()):
            bad_profiles[name] = problem
    for path in toml_files(workspace.folders.scenarios):
        try:
            for scenario in read_scenarios(path):
                workspace.vendors.require(scenario.vendor.lower())
        except HookscopeError as error:
            bad_scenarios[path.stem] = str(error)
    return (
        {name: each for name, each in profiles.items() if name not in bad_profiles},
        {name: each for name, each in scenarios.items() if name not in bad_scenarios},
        [*bad_profiles.values(), *bad_scenarios.values()],
    )


def _secret_values(workspace: Workspace) -> list[str]:
    secrets = [each for each in source_store.all_secrets(workspace.log) if each.storage is not Storage.LOG]
    keys = workspace.vault.keys(secrets)
    if any(map(workspace.vault.is_locked, secrets)):
        raise HookscopeError(
            _("The keyring is locked, so the set-up cannot be checked for secrets. Unlock it first.")
        )
    return [key.value for key in keys if key.value]


def _as_toml(table: Table) -> str:
    files = {key: table[key] for key in ("profiles", "scenarios") if table[key]}
    settings = {key: each for key, each in table.items() if key not in ("expect", "profiles", "scenarios")}
    # A string of several lines reads better, but would lose its carriage returns.
    multiline = not any("\r" in str(value) for _key, value in leaves(files))
    parts = [
        _HEADING,
        tomli_w.dumps(settings),
        expectations_toml(msgspec.convert(table.get("expect", []), list[Expectation])),
        tomli_w.dumps(files, multiline_strings=multiline),
    ]
    return "\n".join(filter(None, parts))
