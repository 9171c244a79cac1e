"""The columns of the list of deliveries, and the values of those that show a body field or a header."""

from collections.abc import Sequence

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.filter_text import read_terms
from hookscope.model.list_settings import BUILT_IN_COLUMNS, ColumnSetting
from hookscope.model.progress import Progress, no_progress
from hookscope.store import list_settings, stored_fields
from hookscope.text import shortened
from hookscope.usecases.deliveries.completion import field_of
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.request_fields import field_values

_MAX_FIELD_COLUMNS = 30
_MAX_CELL = 200


def list_columns(workspace: Workspace) -> list[ColumnSetting]:
    """Returns every column from left to right, the hidden ones too."""
    stored = list_settings.columns(workspace.log)
    known = {column.key for column in stored}
    return [*stored, *(ColumnSetting(key) for key in BUILT_IN_COLUMNS if key not in known)]


def save_columns(workspace: Workspace, columns: Sequence[ColumnSetting]) -> None:
    """Stores the columns in this order. With none, the list goes back to the usual ones."""
    list_settings.replace_columns(workspace.log, checked_columns(columns))


def checked_columns(columns: Sequence[ColumnSetting]) -> list[ColumnSetting]:
    """Returns the columns with each field once, in its usual spelling, or raises if one names no field."""
    named = (replace(column, key=column_key(column.key)) for column in columns)
    unique = {column.key: column for column in named}
    if len(unique.keys() - BUILT_IN_COLUMNS) > _MAX_FIELD_COLUMNS:
        raise HookscopeError(_("The list can show at most {count} fields.").format(count=_MAX_FIELD_COLUMNS))
    return list(unique.values())


def column_key(typed: str) -> str:
    """Returns the key of the column that a user named, or raises."""
    if typed in BUILT_IN_COLUMNS:
        return typed
    match read_terms(typed.strip().removesuffix(":") + ":"):
        case [term] if term.name and term.values == ("",) and not term.negated:
            return field_of(term)
    problem = _("{name} is not a field. Write one such as body.data.folio or header.user-agent.")
    raise HookscopeError(problem.format(name=typed or '""'))


def field_cells(
    workspace: Workspace, ids: Sequence[int], fields: Sequence[str], progress: Progress = no_progress
) -> dict[int, dict[str, str]]:
    """Returns the text of each field for each delivery. Several values are joined by commas."""
    cells: dict[int, dict[str, str]] = {}
    for delivery_id, headers, body in stored_fields.headers_and_bodies(workspace.log, ids if fields else ()):
        progress(len(cells), len(ids))
        texts = (shortened(", ".join(values), _MAX_CELL) for values in field_values(fields, headers, body))
        cells[delivery_id] = dict(zip(fields, texts, strict=True))
    return cells
