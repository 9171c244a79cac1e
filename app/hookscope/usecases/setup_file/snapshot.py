"""Describes a workspace's settings as the tables of a set-up file, before any redaction."""

import tomllib
from collections.abc import Iterable
from pathlib import Path

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.masking.marker import MASK
from hookscope.model.destination import Destination
from hookscope.model.list_settings import BUILT_IN_COLUMNS
from hookscope.model.source import NO_VENDOR, Purpose, Secret, Source, Storage
from hookscope.store import sources as source_store
from hookscope.usecases.deliveries.columns import list_columns
from hookscope.usecases.deliveries.saved_filters import saved_filters
from hookscope.usecases.expectations.definition import expectations_toml
from hookscope.usecases.expectations.saved import saved_expectations
from hookscope.usecases.file_names import is_file_name
from hookscope.usecases.forwarding.destinations import all_destinations
from hookscope.usecases.setup_file.schema import DESTINATION_FIELDS, SOURCE_FIELDS, VERSION, Table
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.toml_files import read_toml, toml_files


def log_settings(workspace: Workspace) -> Table:
    """Returns the part of a set-up that the log holds."""
    columns = list_columns(workspace)
    keys = [each.key for each in columns]
    live = [each for each in source_store.all_secrets(workspace.log) if each.retired_at is None]
    destinations = all_destinations(workspace)
    return _without_empty(
        version=VERSION,
        columns=keys if tuple(keys) != BUILT_IN_COLUMNS or any(each.hidden for each in columns) else None,
        hidden_columns=[each.key for each in columns if each.hidden],
        filters={each.name: each.filter for each in saved_filters(workspace)},
        sources={
            source.name: _source_table(
                source,
                [each for each in live if each.source == source.name],
                [each for each in destinations if each.source == source.name],
            )
            for source in source_store.all_sources(workspace.log)
        },
        expect=tomllib.loads(expectations_toml(saved_expectations(workspace))).get("expect"),
    )


def own_tables(folder: Path) -> tuple[dict[str, Table], dict[str, str]]:
    """Returns the user's TOML files in a folder, and why each of the others cannot be carried, by name."""
    tables, problems = {}, {}
    for path in toml_files(folder):
        try:
            if not is_file_name(path.stem):
                raise HookscopeError(_("“{name}” cannot be a file's name.").format(name=path.stem))
            tables[path.stem] = read_toml(path)
        except HookscopeError as error:
            problems[path.stem] = str(error)
    return tables, problems


def header_values(destination: Destination) -> dict[str, str]:
    """Returns a destination's headers by name, with the mask for each credential."""
    values: dict[str, list[str]] = {}
    for each in destination.headers:
        values.setdefault(each.name, []).append(MASK if each.secret_id else each.value)
    return {name: ", ".join(each) for name, each in values.items()}


def _source_table(source: Source, secrets: list[Secret], destinations: list[Destination]) -> Table:
    signing = [each for each in secrets if each.purpose is Purpose.SIGNING]
    api_keys = [each for each in secrets if each.purpose is Purpose.API][-1:]
    settings = [each for each in secrets if each.purpose is Purpose.SETTING]
    supply = ["secret"] * _any_stored(signing) + ["api_key"] * _any_stored(api_keys)
    supply += [f"settings.{each.label}" for each in settings if _any_stored([each])]
    carried = {name: getattr(source, name) for name in SOURCE_FIELDS} | {
        "vendor": source.vendor or NO_VENDOR,
        "sandbox": source.sandbox or None,
        "api_url": None if source.sandbox else source.api_url,  # The sandbox sets it each time it starts.
    }
    return _without_empty(
        **carried,
        secrets=[
            _without_empty(
                env=_variable([each]),
                public_key=each.entry if each.storage is Storage.LOG else None,
                key_id=each.key_id,
            )
            for each in signing
            if not _any_stored([each])
        ],
        api_key_env=_variable(api_keys),
        settings_env={each.label: each.entry for each in settings if _variable([each])},
        supply=[] if source.sandbox else supply,
        destinations={each.name: _destination_table(each, secrets) for each in destinations},
    )


def _destination_table(destination: Destination, secrets: list[Secret]) -> Table:
    own = [each for each in secrets if each.id == destination.secret_id]
    return _without_empty(
        **{name: getattr(destination, name) for name in DESTINATION_FIELDS},
        headers=header_values(destination),
        secret_env=_variable(own),
        supply=["secret"] * _any_stored(own),
    )


def _any_stored(secrets: Iterable[Secret]) -> bool:
    """Returns whether any of these is a secret that a file cannot name."""
    return any(each.storage not in (Storage.ENVIRONMENT, Storage.LOG) for each in secrets)


def _variable(secrets: Iterable[Secret]) -> str | None:
    return next((each.entry for each in secrets if each.storage is Storage.ENVIRONMENT), None)


def _without_empty(**values: object) -> Table:
    """Drops what is unset. A switch that is off stays, so that applying the file turns it off."""
    return {key: value for key, value in values.items() if value not in (None, "", [], {})}
