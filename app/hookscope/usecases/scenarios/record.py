"""Saving a captured sequence as a scenario of the user's own."""

import re
from collections.abc import Sequence
from pathlib import Path

import msgspec
import tomli_w

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.source import NAME_PATTERN
from hookscope.scenarios import templates
from hookscope.scenarios.record import recorded_events
from hookscope.store import deliveries
from hookscope.text import format_size
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.files import save_own_file
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.toml_files import MAX_SIZE, convert_table


def save_as_scenario(workspace: Workspace, ids: Sequence[int], name: str) -> Path:
    if not re.fullmatch(NAME_PATTERN, name):
        raise HookscopeError(
            _("A scenario's name is up to 64 letters, digits, dots, dashes and underscores.")
        )
    limit_message = _("A scenario holds from 1 to {count} deliveries, and up to {size}.")
    limit_message = limit_message.format(count=templates.MAX_EVENTS, size=format_size(MAX_SIZE))
    if (
        not 0 < len(ids) <= templates.MAX_EVENTS
        or sum(each.size for each in deliveries.read(workspace.log, ids)) > MAX_SIZE
    ):
        raise HookscopeError(limit_message)
    first = inspect(workspace, min(ids))
    captured = [
        (delivery, arrival.request)
        for delivery, arrival in deliveries.with_arrivals(workspace.log, sorted(ids))
    ]
    if first.profile is None or any(delivery.vendor != first.profile.name for delivery, _request in captured):
        raise HookscopeError(_("A scenario is made of deliveries from one known vendor."))
    path = workspace.folders.scenarios / f"{first.profile.name}-{name}.toml"
    if path.exists():
        raise HookscopeError(_("{path} exists already. Choose another name.").format(path=path))
    sequence = templates.ScenarioDefinition(recorded_events(first.profile, first.source, captured))
    table = msgspec.to_builtins(templates.ScenarioFile(first.profile.name, {name: sequence}))
    templates.scenarios_of(
        convert_table(table, templates.ScenarioFile, path), path
    )  # Write only what can be read.
    text = tomli_w.dumps(table)
    if len(text.encode()) > MAX_SIZE:
        raise HookscopeError(limit_message)
    save_own_file(path, text)
    return path
