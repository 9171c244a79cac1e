"""Which Hookscope this is, and where the files that ship with it are."""

from pathlib import Path

VERSION = "0.2.0"

_PACKAGE = Path(__file__).parent
_IN_WHEEL = _PACKAGE / "_resources"

RESOURCES = _IN_WHEEL if _IN_WHEEL.is_dir() else _PACKAGE.parents[1] / "resources"
MANUAL = RESOURCES.parent / "_manual" if RESOURCES == _IN_WHEEL else RESOURCES.parent
"""The folder that holds README.md and docs/."""
