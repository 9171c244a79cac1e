"""Applies a set-up file, all or nothing. A preview is the same work, rolled back."""

import copy
import tempfile
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path

import msgspec

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.list_settings import ColumnSetting
from hookscope.model.progress import Progress, no_progress
from hookscope.model.source import Source
from hookscope.store import sources as source_store
from hookscope.store.settings_revision import announce_settings
from hookscope.usecases.deliveries.columns import column_key, list_columns, save_columns
from hookscope.usecases.deliveries.reverify import reverify_all, reverify_failed
from hookscope.usecases.deliveries.saved_filters import save_filter
from hookscope.usecases.expectations.definition import Expectation
from hookscope.usecases.expectations.saved import save_expectation
from hookscope.usecases.setup_file.merge_destinations import merge_destination, stored_secret_stays
from hookscope.usecases.setup_file.merge_sources import guard_api_key, key_origin, merge_secrets, merge_source
from hookscope.usecases.setup_file.own_files import OwnFiles
from hookscope.usecases.setup_file.preview import SetupComparison, SetupPreview
from hookscope.usecases.setup_file.redaction import Redactor, restored
from hookscope.usecases.setup_file.schema import SetupFile, Table
from hookscope.usecases.setup_file.snapshot import log_settings, own_tables
from hookscope.usecases.sources.manage import affects_verdicts, all_sources
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.toml_files import toml_files


class _RollBack(Exception):
    pass


def preview_setup(workspace: Workspace, setup: SetupFile) -> SetupPreview:
    """Says what applying a file would do, or raises if it cannot be applied. It changes nothing."""
    return _merge(workspace, setup, agreed=None)


def apply_setup(
    workspace: Workspace, setup: SetupFile, agreed: SetupPreview, progress: Progress = no_progress
) -> None:
    """Applies a file if it still does what `agreed` said, and judges again the deliveries that it affects."""
    sources = {each.name: each for each in all_sources(workspace)}
    secrets = set(source_store.all_secrets(workspace.log))
    _merge(workspace, setup, agreed)
    workspace.vendors.refresh()
    with_new_keys = {each.source for each in set(source_store.all_secrets(workspace.log)) - secrets}
    for source in all_sources(workspace):
        if affects_verdicts(sources.get(source.name, source), source):
            reverify_all(workspace, source, progress)
        elif source.name in with_new_keys:
            reverify_failed(workspace, source, progress)


def _merge(workspace: Workspace, setup: SetupFile, agreed: SetupPreview | None) -> SetupPreview:
    workspace.vendors.refresh()
    folders = workspace.folders
    own = {"profiles": own_tables(folders.vendors)[0], "scenarios": own_tables(folders.scenarios)[0]}
    before = log_settings(workspace) | own
    redacted = Redactor().setup(before)
    given = _in_own_spelling(workspace, setup.table, before)
    setup = SetupFile(setup.path, restored(given, _paired(before, given), _paired(redacted, given)))
    with (
        tempfile.TemporaryDirectory(prefix="hookscope-") as scratch,
        suppress(_RollBack),
        ExitStack() as undo,
    ):
        files = OwnFiles(workspace, setup, before, Path(scratch))
        staged = copy.copy(workspace)
        staged.vendors = files.vendors
        with workspace.log.writing():
            if log_settings(workspace) | own != before:
                raise _changed_meanwhile()
            origins = {each.name: key_origin(workspace, each) for each in all_sources(workspace)}
            notes = _merge_sources(staged, setup, files, origins, redacted)
            _merge_lists(staged, setup)
            preview = SetupComparison(staged, given, before, origins, files).preview(notes)
            if agreed is not None and preview != agreed:
                raise _changed_meanwhile()
            if agreed is None or not preview.changes:
                raise _RollBack
            announce_settings(workspace.log)
            files.write(undo)
        undo.pop_all()
    return preview


def _changed_meanwhile() -> HookscopeError:
    return HookscopeError(_("The workspace changed meanwhile, so nothing was applied. Apply the file again."))


def _merge_sources(
    workspace: Workspace, setup: SetupFile, files: OwnFiles, origins: dict[str, str | None], redacted: Table
) -> list[str]:
    before, notes = {each.name: each for each in all_sources(workspace)}, []
    merged: list[tuple[Source, Table]] = []
    for name, entry in setup.table.get("sources", {}).items():
        with setup.at(f"sources.{name}"):
            source = merge_source(workspace, name, entry, before.get(name))
            url = files.api_urls.get(source.vendor or "") if source.vendor in files.withheld else None
            if url and not (entry.get("api_url") or source.sandbox):
                source = merge_source(workspace, name, {"api_url": url}, source)
            merged.append((source, entry))
    for source in all_sources(workspace):  # Also those that the file does not name: a profile may be new.
        if source.name in before and guard_api_key(
            workspace, before[source.name], origins[source.name], source
        ):
            note = _("The API key that {name} has is set aside, since it was for another vendor or URL.")
            notes.append(note.format(name=source.name))
    for source, entry in merged:
        with setup.at(f"sources.{source.name}"):
            notes += [
                stored_secret_stays(source.name, each) for each in merge_secrets(workspace, source, entry)
            ]
        own = redacted.get("sources", {}).get(source.name, {}).get("destinations", {})
        for name, destination in entry.get("destinations", {}).items():
            with setup.at(f"sources.{source.name}.destinations.{name}"):
                notes += merge_destination(workspace, source.name, name, destination, own.get(name, {}))
    return notes


def _merge_lists(workspace: Workspace, setup: SetupFile) -> None:
    """Merges the filters, the expectations and the columns. The user's other columns follow the file's."""
    for name, text in setup.table.get("filters", {}).items():
        with setup.at(f"filters.{name}"):
            save_filter(workspace, name, text, replacing=name)
    for place, each in enumerate(setup.table.get("expect", ())):
        with setup.at(f"expect[{place}]"):
            save_expectation(workspace, msgspec.convert(each, Expectation), each["name"])
    with setup.at("columns"):
        keys, hidden = ([*map(column_key, setup.table.get(key, ()))] for key in ("columns", "hidden_columns"))
        if keys or hidden:
            own = {each.key: each for each in list_columns(workspace)}
            shown = (set(keys) | {key for key in own if not own[key].hidden}) - set(hidden)
            if not shown:
                raise HookscopeError(_("At least one column must be shown."))
            columns = [
                ColumnSetting(key, key not in shown, own[key].width if key in own else None)
                for key in dict.fromkeys([*keys, *own, *hidden])
            ]
            save_columns(workspace, columns)


def _in_own_spelling(workspace: Workspace, table: Table, before: Table) -> Table:
    """Returns a file's table with each name spelled as the workspace has it, since case does not count."""

    def renamed(entries: Table, own: Iterable[str]) -> Table:
        spellings = {name.casefold(): name for name in own}
        return {spellings.get(name.casefold(), name): each for name, each in entries.items()}

    table, sources = copy.deepcopy(table), before.get("sources", {})
    for key, own in (
        ("filters", before.get("filters", {})),
        ("sources", sources),
        ("profiles", [path.stem for path in toml_files(workspace.folders.vendors)]),
        ("scenarios", [path.stem for path in toml_files(workspace.folders.scenarios)]),
    ):
        table[key] = renamed(table.get(key, {}), own)
    for name, entry in table["sources"].items():
        own_destinations = sources.get(name, {}).get("destinations", {})
        entry["destinations"] = renamed(entry.get("destinations", {}), own_destinations)
    return table


def _paired(own: Table, given: Table) -> Table:
    """Returns a workspace's set-up with its expectations in the places that the file gives them."""
    by_name = {each["name"]: each for each in own.get("expect", ())}
    return own | {"expect": [by_name.get(each["name"]) for each in given.get("expect", ())]}
