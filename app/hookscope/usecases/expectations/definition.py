"""What an expectation says, and reading and writing it as TOML. docs/board.md describes the format."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.filter_text import FilterError
from hookscope.text import shortened, visible
from hookscope.usecases.deliveries.query import check_filter
from hookscope.vendors.payload import Number
from hookscope.vendors.timeline_events import TimelineEvent
from hookscope.vendors.toml_files import convert_table, read_toml, toml_error
from hookscope.vendors.toml_table import TomlTable

MAX_STEPS = 50
_UNITS = {"ms": 1, "s": 1000, "m": 60_000, "h": 3_600_000, "d": 86_400_000, "w": 604_800_000}
_PART_OF_DURATION = re.compile(r"\s*([0-9]{1,9}(?:\.[0-9]{1,3})?)\s*(ms|[smhdw])(?:(?<=m)in)?\s*")

Value = str | bool | int | float


class StepTable(TomlTable, frozen=True):
    """A step that also requires field values."""

    type: str
    where: dict[str, Any] = {}


class Expectation(TomlTable, frozen=True):
    """One `[[expect]]` table, as its author wrote it."""

    name: Annotated[str, Meta(min_length=1, max_length=200)]
    documents: str = ""
    sequence: tuple[str | StepTable, ...] = ()
    within: str | None = None
    count: Annotated[int, Meta(ge=0)] | None = None


class _File(TomlTable, frozen=True):
    expect: tuple[Expectation, ...] = ()


class ExpectationError(HookscopeError):
    """A key of an expectation cannot mean anything."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(problem)
        self.key = key


class Step(Struct, frozen=True):
    """A step of a sequence, ready to be matched."""

    types: tuple[str, ...]
    optional: bool
    repeats: bool
    where: tuple[tuple[str, Value], ...]

    def fits(self, event: TimelineEvent) -> bool:
        return event.type in self.types and all(_equal(event.values[key], each) for key, each in self.where)


def steps_of(expectation: Expectation) -> list[Step]:
    if len(expectation.sequence) > MAX_STEPS:
        raise ExpectationError("sequence", _("A sequence has at most {count} steps.").format(count=MAX_STEPS))
    return [_step(written, f"sequence[{place}]") for place, written in enumerate(expectation.sequence)]


def limit_of(expectation: Expectation) -> int | None:
    """Returns `within` in milliseconds."""
    if (text := expectation.within) is None:
        return None
    parts = _PART_OF_DURATION.findall(text.lower())
    if not parts or len(parts) > len(_UNITS) or _PART_OF_DURATION.sub("", text.lower()):
        problem = _("Expected a time such as 90s, 10m, 2h or 1h30m; not {value}.")
        raise ExpectationError("within", problem.format(value=visible(shortened(text, 40)) or '""'))
    return sum(round(float(amount) * _UNITS[unit]) for amount, unit in parts)


def validate(expectation: Expectation) -> None:
    """Raises `ExpectationError` unless every key means something, and at least one can fail."""
    if not expectation.name.strip():
        raise ExpectationError("name", _("Give the expectation a name."))
    try:
        check_filter(expectation.documents)
    except FilterError as error:
        raise ExpectationError("documents", str(error)) from None
    steps, limit = steps_of(expectation), limit_of(expectation)
    if not steps and limit is None and expectation.count is None:
        raise ExpectationError("sequence", _("This expects nothing. Give a sequence, a time or a count."))


def read_expectations(path: Path) -> list[Expectation]:
    """Reads a file of expectations, or raises an error that names the file and the key."""
    expectations, names = convert_table(read_toml(path), _File, path).expect, set()
    if not expectations:
        raise toml_error(path, "", _("Expected at least one [[expect]] table."))
    for place, expectation in enumerate(expectations):
        try:
            validate(expectation)
            if expectation.name in names:
                raise name_taken(expectation.name)
        except ExpectationError as error:
            raise toml_error(path, f"expect[{place}].{error.key}", str(error)) from None
        names.add(expectation.name)
    return list(expectations)


def name_taken(name: str) -> ExpectationError:
    return ExpectationError("name", _("Another expectation is named {name}.").format(name=visible(name)))


def expectations_toml(expectations: Iterable[Expectation]) -> str:
    """Writes expectations as a file that `hookscope expect` reads."""
    tables = []
    for each in expectations:
        lines = ["[[expect]]", f"name = {toml_value(each.name)}"]
        lines += [f"documents = {toml_value(each.documents)}"] * bool(each.documents)
        if each.sequence:
            lines += ["sequence = [", *(f"    {_step_toml(step)}," for step in each.sequence), "]"]
        optional = {"within": each.within, "count": each.count}
        lines += [f"{key} = {toml_value(value)}" for key, value in optional.items() if value is not None]
        tables.append("\n".join(lines) + "\n")
    return "\n".join(tables)


def toml_value(value: Value) -> str:
    """JSON's strings, numbers and booleans are TOML's too, once the delete character is escaped."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def required_values(where: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yields each field with its value. TOML reads an unquoted `data.folio` as a table in a table."""
    for key, value in where.items():
        if isinstance(value, dict) and value:
            yield from required_values(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


def _step_toml(step: str | StepTable) -> str:
    if isinstance(step, str):
        return toml_value(step)
    where = ", ".join(
        f"{toml_value(key)} = {toml_value(value)}" for key, value in required_values(step.where)
    )
    return f"{{ type = {toml_value(step.type)}, where = {{ {where} }} }}"


def _step(written: str | StepTable, key: str) -> Step:
    table = StepTable(written) if isinstance(written, str) else written
    text = table.type.strip()
    mark = text[-1] if text.endswith(("+", "*", "?")) else ""
    names = text.removesuffix(mark).strip()
    names = names[1:-1] if names.startswith("(") and names.endswith(")") else names
    types = tuple(name.strip() for name in names.split("|"))
    if any(not name or name.endswith((".", "+")) or re.search(r"[*?,()]", name) for name in types):
        problem = _("Expected whole event types, joined by | and perhaps ending in +, * or ?; not {value}.")
        raise ExpectationError(key, problem.format(value=visible(shortened(text, 80)) or '""'))
    where = tuple(required_values(table.where))
    for field, value in where:
        if (
            not field
            or not isinstance(value, Value)
            or (isinstance(value, float) and not math.isfinite(value))
        ):
            problem = _("Expected text, a number, true or false for {field}.")
            raise ExpectationError(key, problem.format(field=visible(field) or '""'))
    return Step(types, optional=mark in ("*", "?"), repeats=mark in ("*", "+"), where=where)


def _equal(found: object, wanted: Value) -> bool:
    """Text equals the same text or number token, and a number equals the same number however written."""
    if isinstance(wanted, bool | str):
        return found == wanted
    if not isinstance(found, Number):
        return found == str(wanted)
    return (
        found == str(wanted)
        if found.lstrip("-").isdigit() and isinstance(wanted, int)
        else float(found) == wanted
    )
