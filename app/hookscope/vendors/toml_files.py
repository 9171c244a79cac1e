"""Reading the TOML files that users write, with messages that name the file and the key."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from hookscope.errors import HookscopeError
from hookscope.i18n import N_, _
from hookscope.text import format_size, shortened, visible

T = TypeVar("T")

MAX_SIZE = 1 << 20
_KINDS = {
    "str": N_("text"),
    "int": N_("a whole number"),
    "float": N_("a number"),
    "bool": N_("true or false"),
    "array": N_("a list"),
    "object": N_("a table"),
}
_PROBLEMS = {  # As msgspec says it, and as we do.
    r"Object contains unknown field (?P<found>.+)": N_("Unknown key {found}. Expected one of: {known}"),
    r"Invalid enum value (?P<found>.+)": N_("Invalid value {found}. Expected one of: {known}"),
    r"Object missing required field (?P<wanted>.+)": N_("Expected the key {wanted}"),
    r"Expected `str` matching regex (?P<wanted>.+)": N_("Expected text that matches {wanted}"),
    r"Expected (?P<wanted>`.+`), got (?P<found>.+)": N_("Expected {wanted}, got {found}"),
    r"Expected (?P<wanted>`\w+`) of length (?P<bound>.+)": N_("Expected {wanted} of length {bound}"),
    r"Expected (?P<wanted>`\w+` [<>].+)": N_("Expected {wanted}"),
}


def toml_files(folder: Path) -> list[Path]:
    """Editors leave hidden lock files and backups beside the real ones."""
    return sorted(path for path in folder.glob("*.[tT][oO][mM][lL]") if not path.name.startswith("."))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_SIZE:
            raise HookscopeError(_("{path} is over {limit}.").format(path=path, limit=format_size(MAX_SIZE)))
        text = path.read_text("utf-8-sig")
        return tomllib.loads(text)
    except UnicodeDecodeError:
        raise HookscopeError(_("{path} is not UTF-8 text. Save it as UTF-8.").format(path=path)) from None
    except (ValueError, RecursionError) as error:
        problem = _("{path} is not TOML: {reason}.").format(path=path, reason=error)
        if place := re.search(r"at line (\d+)", str(error)):  # What is wrong may be a no-break space.
            problem += " " + visible(shortened(text.split("\n")[int(place[1]) - 1], 80))
        raise HookscopeError(problem) from None
    except OSError as error:
        raise HookscopeError(
            _("{path} cannot be read: {reason}.").format(path=path, reason=error.strerror)
        ) from None


def convert_table(table: dict[str, Any], kind: type[T], path: Path) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        problem, _mark, place = str(error).partition(" - at `")
        keys = re.sub(r"^(key` in `)?\$\.?|`$", "", place)
        raise toml_error(path, keys, _in_toml_terms(problem, kind, keys)) from None


def toml_error(path: Path, key: str, problem: str) -> HookscopeError:
    where = f"{path}: {key}" if key else str(path)
    return HookscopeError(f"{where}: {problem.rstrip('.')}.")


def _in_toml_terms(problem: str, kind: type, keys: str) -> str:
    """msgspec speaks of Python's types, and names the unknown key or choice but not the known ones."""
    there = _type_at(kind, keys)
    there = getattr(there, "key_type", there)
    known = [field.name for field in getattr(there, "fields", ())] or getattr(there, "values", None)
    for pattern, sentence in _PROBLEMS.items():
        if match := re.fullmatch(pattern, problem, re.DOTALL):
            parts = {name: re.sub(r"`([a-z |]+)`", _kinds, text) for name, text in match.groupdict().items()}
            return _(sentence).format(known=", ".join(map(str, known or getattr(there, "cls", ()))), **parts)
    return problem


def _kinds(match: re.Match[str]) -> str:
    return " / ".join(_(_KINDS[name]) for name in match[1].split(" | ") if name in _KINDS) or match[0]


def _type_at(kind: type, keys: str) -> object:
    found: Any = msgspec.inspect.type_info(kind)
    for step in re.findall(r"\w+|\[[^]]*\]", keys):
        if step.startswith("["):
            found = getattr(found, "item_type", None) or getattr(found, "value_type", None)
        else:
            found = next((field.type for field in getattr(found, "fields", ()) if field.name == step), None)
        found = getattr(found, "types", [found])[0]  # Optional tables are unions with None last.
    return found
