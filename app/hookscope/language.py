"""The one door that every sentence shown to a user passes through."""

import gettext

_translations = gettext.NullTranslations()
_spoken = "en"


def speak(code: str) -> None:
    global _spoken
    _spoken = code


def spoken() -> str:
    return _spoken


def _(message: str) -> str:
    return _translations.gettext(message)


def ngettext(singular: str, plural: str, count: int) -> str:
    return _translations.ngettext(singular, plural, count)


def N_(message: str) -> str:
    """Mark a message in a table, for `_` to translate when it is shown."""
    return message
