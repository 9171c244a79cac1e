"""Translates the sentences that users see, with gettext catalogues."""

import gettext
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache

from hookscope.bundled import RESOURCES

if sys.platform == "win32":
    import ctypes
    import locale

LANGUAGES = {"en": "English", "es": "Español"}

_language = "en"
_language_here: ContextVar[str] = ContextVar("language")


def set_language(code: str) -> None:
    """Switches all messages to a language. `code` is one of `LANGUAGES`."""
    global _language
    _catalogue(code)
    _language = code


@contextmanager
def using_language(code: str) -> Iterator[None]:
    """Switches messages to a language inside the block, for this thread alone."""
    token = _language_here.set(code)
    try:
        yield
    finally:
        _language_here.reset(token)


def current_language() -> str:
    return _language_here.get(_language)


@cache
def _catalogue(code: str) -> gettext.NullTranslations:
    if code == "en":
        return gettext.NullTranslations()
    import polib

    catalogue = polib.pofile(str(RESOURCES / "translations" / f"{code}.po"))
    return gettext.GNUTranslations(io.BytesIO(catalogue.to_binary()))


def best_language(wanted: Iterable[str]) -> str:
    """Returns the first supported language among names such as "es_CL.UTF-8" or "es-419", else "en"."""
    return next((name[:2] for name in wanted if name[:2] in LANGUAGES and not name[2:3].isalpha()), "en")


def terminal_languages() -> list[str]:
    named = map(os.getenv, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return next(filter(None, named), _display_language()).split(":")


def _display_language() -> str:
    """Returns the language of Windows itself, which sets none of the variables."""
    if sys.platform == "win32":
        return locale.windows_locale.get(ctypes.windll.kernel32.GetUserDefaultUILanguage(), "")
    return ""


def _(message: str) -> str:
    return _catalogue(current_language()).gettext(message) if message else ""


def ngettext(singular: str, plural: str, count: int) -> str:
    return _catalogue(current_language()).ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a message in a table, for `_` to translate when it is shown."""
    return message
