"""Reading the TOML files that users write, with messages that name the file and the key."""

import re
import tomllib
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.text import format_size, shortened, visible
from hookscope.vendors.toml_problems import first_problem

T = TypeVar("T")

MAX_SIZE = 1 << 20


def toml_files(folder: Path) -> list[Path]:
    """Lists a folder's TOML files, without the hidden lock files and backups that editors leave."""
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
    """Converts a TOML table to the struct `kind`, or raises an error that names the file and the key."""
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        key, problem = first_problem(table, kind) or ("", str(error))
        raise toml_error(path, key, problem) from None


def toml_error(path: Path, key: str, problem: str) -> HookscopeError:
    where = f"{path}: {key}" if key else str(path)
    return HookscopeError(f"{where}: {problem.rstrip('.')}.")
