"""Finds what is wrong with a TOML table that msgspec refused, and says it in TOML's terms.

msgspec's own messages speak of Python's types, cannot be translated, and may change with any release.
"""

import operator
import re
from collections.abc import Iterator
from enum import Enum
from typing import Any, NamedTuple

import msgspec
from msgspec import inspect

from hookscope.i18n import N_, _

_TYPE_NAMES: dict[type, str] = {
    bool: N_("true or false"),
    int: N_("a whole number"),
    float: N_("a number"),
    str: N_("text"),
    dict: N_("a table"),
    list: N_("a list"),
}
_TOML_TYPES: dict[type[inspect.Type], type] = {
    inspect.BoolType: bool,
    inspect.IntType: int,
    inspect.FloatType: float,
    inspect.StrType: str,
    inspect.DictType: dict,
    inspect.StructType: dict,
    inspect.ListType: list,
    inspect.VarTupleType: list,
}
_VALUE_BOUNDS = (
    ("gt", ">", operator.gt),
    ("ge", ">=", operator.ge),
    ("lt", "<", operator.lt),
    ("le", "<=", operator.le),
)
_LENGTH_BOUNDS = (("min_length", ">=", operator.ge), ("max_length", "<=", operator.le))


class TomlProblem(NamedTuple):
    """One thing that is wrong with a TOML file."""

    key: str
    """Where it is, such as `promises.states[0].name`. Empty for the top table."""
    message: str


def first_problem(table: dict[str, Any], kind: type) -> TomlProblem | None:
    """Returns the first place where the table does not fit the struct `kind`, or None if none is found."""
    return next(_problems(table, inspect.type_info(kind), ""), None)


def _problems(value: Any, expected: inspect.Type, key: str) -> Iterator[TomlProblem]:
    """Yields the problems of a value and of all that it holds, in the order of the file."""
    options = expected.types if isinstance(expected, inspect.UnionType) else (expected,)
    by_type = {_toml_type(option): option for option in options}
    found = list if isinstance(value, tuple) else type(value)
    option = by_type.get(found) or (by_type.get(float) if found is int else None)
    if option is None:
        if None not in by_type:  # Otherwise a type that is unknown here may accept the value.
            wanted = " / ".join(_(name) for kind, name in _TYPE_NAMES.items() if kind in by_type)
            message = _("Expected {wanted}, got {found}").format(wanted=wanted, found=_type_name(found))
            yield TomlProblem(key, message)
        return
    yield from (TomlProblem(key, message) for message in _broken_constraints(value, option))
    if isinstance(option, inspect.StructType):
        yield from _struct_problems(value, option, key)
    elif isinstance(option, inspect.DictType):
        for name, item in value.items():
            yield from _problems(name, option.key_type, key)
            yield from _problems(item, option.value_type, f"{key}[...]")
    elif isinstance(option, inspect.CollectionType):
        for index, item in enumerate(value):
            yield from _problems(item, option.item_type, f"{key}[{index}]")


def _struct_problems(table: dict[str, Any], struct: inspect.StructType, key: str) -> Iterator[TomlProblem]:
    """Yields a table's unknown keys and bad values, then its missing keys, then the struct's own refusal."""
    fields = {field.encode_name: field for field in struct.fields}
    for name, value in table.items():
        if name in fields:
            yield from _problems(value, fields[name].type, f"{key}.{name}" if key else name)
        elif struct.forbid_unknown_fields:
            message = _("Unknown key {found}. Expected one of: {known}")
            yield TomlProblem(key, message.format(found=f"`{name}`", known=", ".join(fields)))
    for name, field in fields.items():
        if field.required and name not in table:
            yield TomlProblem(key, _("Expected the key {wanted}").format(wanted=f"`{name}`"))
    if hasattr(struct.cls, "__post_init__"):
        try:
            msgspec.convert(table, struct.cls)
        except msgspec.ValidationError as error:
            yield TomlProblem(key, str(error.__cause__ or error))


def _broken_constraints(value: Any, expected: inspect.Type) -> Iterator[str]:
    """Yields a message for each list of choices, pattern or bound that a value of the right type breaks."""
    if (choices := _choices(expected)) and value not in choices:
        message = _("Invalid value {found}. Expected one of: {known}")
        yield message.format(found=repr(value), known=", ".join(map(str, choices)))
    if isinstance(expected, inspect.StrType) and expected.pattern and not re.search(expected.pattern, value):
        yield _("Expected text that matches {wanted}").format(wanted=repr(expected.pattern))
    kind = _toml_type(expected) or type(value)
    for attribute, sign, holds in _VALUE_BOUNDS:
        if (bound := getattr(expected, attribute, None)) is not None and not holds(value, bound):
            yield _("Expected {wanted}").format(wanted=f"{_type_name(kind)} {sign} {kind(bound)}")
    for attribute, sign, holds in _LENGTH_BOUNDS:
        if (bound := getattr(expected, attribute, None)) is not None and not holds(len(value), bound):
            message = _("Expected {wanted} of length {bound}")
            yield message.format(wanted=_type_name(kind), bound=f"{sign} {bound}")


def _choices(expected: inspect.Type) -> list[object]:
    """Returns the values that a literal or an enum allows, and an empty list for any other type."""
    if isinstance(expected, inspect.EnumType):
        members: list[Enum] = list(expected.cls)
        return [member.value for member in members]
    return list(expected.values) if isinstance(expected, inspect.LiteralType) else []


def _toml_type(expected: inspect.Type) -> type | None:
    """Returns the Python type that tomllib gives a value of this kind, or None if that is not known."""
    if isinstance(expected, inspect.NoneType):
        return type(None)
    choices = _choices(expected)
    return type(choices[0]) if choices else _TOML_TYPES.get(type(expected))


def _type_name(kind: type) -> str:
    return _(_TYPE_NAMES[kind]) if kind in _TYPE_NAMES else f"`{kind.__name__}`"
