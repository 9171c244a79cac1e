"""Reading the TOML files that users write, with messages that name the file and the key."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.text import byte_size

T = TypeVar("T")

MAX_SIZE = 1 << 20
_PYTHON_NAMES = {
    "`str`": "text",
    "`int`": "a whole number",
    "`float`": "a number",
    "`bool`": "true or false",
    "`array`": "a list",
    "`object`": "a table",
}


def toml_files(folder: Path) -> list[Path]:
    """Editors leave hidden lock files and backups beside the real ones."""
    return sorted(path for path in folder.glob("*.[tT][oO][mM][lL]") if not path.name.startswith("."))


def read_toml(path: Path) -> dict[str, Any]:
    try:
        if path.stat().st_size > MAX_SIZE:
            raise HookscopeError(_("{path} is over {limit}.").format(path=path, limit=byte_size(MAX_SIZE)))
        return tomllib.loads(path.read_text("utf-8-sig"))
    except UnicodeDecodeError:
        raise HookscopeError(_("{path} is not UTF-8 text. Save it as UTF-8.").format(path=path)) from None
    except (ValueError, RecursionError) as error:
        raise HookscopeError(_("{path} is not TOML: {reason}.").format(path=path, reason=error)) from None
    except OSError as error:
        raise HookscopeError(
            _("{path} cannot be read: {reason}.").format(path=path, reason=error.strerror)
        ) from None


def checked(table: dict[str, Any], kind: type[T], path: Path) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        problem, _mark, place = str(error).partition(" - at `")
        keys = re.sub(r"^(key` in `)?\$\.?|`$", "", place)
        raise mistake(path, keys, _in_toml_terms(problem, kind, keys)) from None


def mistake(path: Path, key: str, problem: str) -> HookscopeError:
    where = f"{path}: {key}" if key else str(path)
    return HookscopeError(f"{where}: {problem.rstrip('.')}.")


def _in_toml_terms(problem: str, kind: type, keys: str) -> str:
    """msgspec names the unknown key or choice, but not the known ones."""
    if problem.startswith(("Object contains unknown field", "Invalid enum value")):
        found = _type_at(kind, keys)
        if isinstance(found, msgspec.inspect.StructType):
            problem += ". Expected one of: " + ", ".join(field.name for field in found.fields)
        elif isinstance(found, msgspec.inspect.LiteralType):
            problem += ". Expected one of: " + ", ".join(map(str, found.values))
    problem = problem.replace("Object contains unknown field", "Unknown key").replace(" enum ", " ")
    problem = problem.replace("Object missing required field", "Expected the key").replace(" | null", "")
    return re.sub("|".join(_PYTHON_NAMES), lambda match: _PYTHON_NAMES[match[0]], problem)


def _type_at(kind: type, keys: str) -> object:
    found: Any = msgspec.inspect.type_info(kind)
    for step in re.findall(r"\w+|\[[^]]*\]", keys):
        if step.startswith("["):
            found = getattr(found, "item_type", None) or getattr(found, "value_type", None)
        else:
            found = next((field.type for field in getattr(found, "fields", ()) if field.name == step), None)
        found = getattr(found, "types", [found])[0]  # Optional tables are unions with None last.
    return found
