"""Colours and fonts, light and dark."""

from enum import StrEnum
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPalette
from PySide6.QtWidgets import QApplication

from hookscope.bundled import RESOURCES


class Tone(StrEnum):
    """The meaning of a colour. The theme decides the colour itself."""

    TEXT = "text"
    MUTED = "muted"
    ACCENT = "accent"
    GOOD = "good"
    BAD = "bad"
    WARNING = "warning"
    REPEAT = "repeat"


_COLOURS = {  # Light, then dark. Each tone has a wash, to lie behind text in that tone.
    "base": ("#ffffff", "#17191d"),
    "window": ("#f5f6f8", "#1e2126"),
    "raised": ("#ffffff", "#272b32"),
    "hover": ("#eceef2", "#2f343c"),
    "selection": ("#dbe5fd", "#27385f"),
    "border": ("#e1e4e9", "#2e323a"),
    "edge": ("#cdd2da", "#434955"),
    "faint": ("#9aa2ae", "#6b7380"),
    "solid": ("#3d63dd", "#4369e0"),
    "text": ("#1b1f26", "#e6e8ec"),
    "text_wash": ("#eceef2", "#2a2e35"),
    "muted": ("#5d6675", "#9da5b2"),
    "muted_wash": ("#eceef2", "#2a2e35"),
    "accent": ("#3358d4", "#93adff"),
    "accent_wash": ("#eaf0fe", "#1d2741"),
    "good": ("#167549", "#55cd8e"),
    "good_wash": ("#e3f5ea", "#17301f"),
    "bad": ("#c2282e", "#ff8a8a"),
    "bad_wash": ("#fdecec", "#3a1c20"),
    "warning": ("#8f5400", "#f2bb55"),
    "warning_wash": ("#fdf1d8", "#382b12"),
    "repeat": ("#6b42c4", "#bfa5ff"),
    "repeat_wash": ("#f0eafd", "#2b2344"),
}
_PALETTE = {
    QPalette.ColorRole.Window: "base",
    QPalette.ColorRole.WindowText: "text",
    QPalette.ColorRole.Base: "base",
    QPalette.ColorRole.AlternateBase: "window",
    QPalette.ColorRole.Text: "text",
    QPalette.ColorRole.PlaceholderText: "faint",
    QPalette.ColorRole.Button: "raised",
    QPalette.ColorRole.ButtonText: "text",
    QPalette.ColorRole.Highlight: "selection",
    QPalette.ColorRole.HighlightedText: "text",
    QPalette.ColorRole.Link: "accent",
    QPalette.ColorRole.Accent: "solid",
}

_current: dict[str, QColor] = {}


def colour(name: str) -> QColor:
    """Returns a colour of the current theme. Call it while painting, since the theme can change."""
    return _current[name]


def wash(tone: Tone) -> QColor:
    """Returns the pale background for text in a tone."""
    return _current[f"{tone}_wash"]


@cache
def mono_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setFamilies(["SF Mono", "Menlo", "Cascadia Mono", "Consolas", font.family()])
    font.setPointSizeF(QApplication.font().pointSizeF() * 0.97)
    return font


def apply_theme(appearance: str) -> None:
    """Sets the palette and style sheet for `appearance`, which is "light", "dark" or "system"."""
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    system_is_dark = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    dark = appearance == "dark" or (appearance == "system" and system_is_dark)
    names = {name: pair[dark] for name, pair in _COLOURS.items()}
    if _current and _current["base"].name() == names["base"]:
        return
    _current.update({name: QColor(value) for name, value in names.items()})
    palette = QPalette(_current["raised"], _current["base"])
    for role, name in _PALETTE.items():
        palette.setColor(role, _current[name])
    for role in (QPalette.ColorRole.Text, QPalette.ColorRole.WindowText, QPalette.ColorRole.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, _current["faint"])
    application.setPalette(palette)
    size = application.font().pointSizeF()
    sheet = Template((RESOURCES / "style.qss").read_text("utf-8"))
    icons = (RESOURCES / "icons").as_posix()
    application.setStyleSheet(
        sheet.substitute(names, icons=icons, title_size=size * 1.25, hero_size=size * 2)
    )
