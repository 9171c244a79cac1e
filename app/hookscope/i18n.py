"""Translates the sentences that users see, with gettext catalogues."""

import gettext
import io
import os
from collections.abc import Iterable

from hookscope.bundled import RESOURCES

LANGUAGES = {"en": "English", "es": "Español"}

_translations = gettext.NullTranslations()
_language = "en"


def set_language(code: str) -> None:
    """Switches all messages to a language. `code` is one of `LANGUAGES`."""
    global _language, _translations
    if code == "en":
        _translations = gettext.NullTranslations()
    elif code != _language:
        import polib

        catalogue = polib.pofile(str(RESOURCES / "translations" / f"{code}.po"))
        _translations = gettext.GNUTranslations(io.BytesIO(catalogue.to_binary()))
    _language = code


def current_language() -> str:
    return _language


def best_language(wanted: Iterable[str]) -> str:
    """Returns the first supported language among names such as "es_CL.UTF-8" or "es-419", else "en"."""
    return next((name[:2] for name in wanted if name[:2] in LANGUAGES and not name[2:3].isalpha()), "en")


def terminal_languages() -> list[str]:
    named = map(os.getenv, ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG"))
    return next(filter(None, named), "").split(":")


def _(message: str) -> str:
    return _translations.gettext(message) if message else ""


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translations.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a message in a table, for `_` to translate when it is shown."""
    return message
