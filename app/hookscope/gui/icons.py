"""Icons, and the icon and tone of each verdict and flag."""

import tomllib
from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from hookscope.bundled import RESOURCES
from hookscope.gui.theme import Tone
from hookscope.model.verdict import Flag, Verdict

_STROKES = {  # Each stands out on light and on dark, so no icon has to be drawn again for a new theme.
    Tone.TEXT: "#7f8896",
    Tone.MUTED: "#7f8896",
    Tone.ACCENT: "#5a7df0",
    Tone.GOOD: "#24a164",
    Tone.BAD: "#e5484d",
    Tone.WARNING: "#cf8500",
    Tone.REPEAT: "#8f6be8",
}
_VERDICT_APPEARANCES = {
    Verdict.VERIFIED: ("good", Tone.GOOD),
    Verdict.UNVERIFIED: ("unknown", Tone.MUTED),
    Verdict.INCONCLUSIVE: ("unknown", Tone.WARNING),
    Verdict.STALE: ("clock", Tone.BAD),
}
_FLAG_APPEARANCES = {
    Flag.DUPLICATE: ("repeat", Tone.REPEAT),
    Flag.RETRY: ("refresh", Tone.REPEAT),
    Flag.CONFLICT: ("conflict", Tone.BAD),
    Flag.OUT_OF_ORDER: ("late", Tone.WARNING),
    Flag.TEST: ("test", Tone.ACCENT),
    Flag.HANDSHAKE: ("globe", Tone.ACCENT),
}


def stroke(tone: Tone) -> QColor:
    """Returns a tone's colour for lines and borders, which can be brighter than its colour for text."""
    return QColor(_STROKES[tone])


def appearance_of(state: Verdict | Flag | None) -> tuple[str, Tone]:
    """Returns the icon name and the tone of a verdict or flag."""
    if state is None:
        return "info", Tone.MUTED
    return (
        _VERDICT_APPEARANCES.get(state, ("bad", Tone.BAD))
        if isinstance(state, Verdict)
        else _FLAG_APPEARANCES[state]
    )


@cache
def _outlines() -> dict[str, str]:
    return tomllib.loads((RESOURCES / "icons" / "icons.toml").read_text("utf-8"))


@cache
def icon_renderer(name: str, tone: Tone = Tone.MUTED, filled: bool = False) -> QSvgRenderer:
    """Returns a renderer that paints the named icon at any size, on a widget or into an SVG file."""
    ink = _STROKES[tone]
    return QSvgRenderer(
        f"""<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24"><path d="{_outlines()[name]}"
        fill="{ink if filled else "none"}" stroke="{ink}" stroke-width="2" stroke-linecap="round"
        stroke-linejoin="round"/></svg>""".encode()
    )


@cache
def load_icon(name: str, tone: Tone = Tone.MUTED, filled: bool = False) -> QIcon:
    result = QIcon()
    for size in (16, 24, 32, 48):
        pixmap = QPixmap(size, size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with QPainter(pixmap) as painter:
            icon_renderer(name, tone, filled).render(painter)
        result.addPixmap(pixmap)
        result.addPixmap(pixmap, QIcon.Mode.Selected)
    return result


def application_icon() -> QIcon:
    return QIcon(str(RESOURCES / "icons" / "hookscope.svg"))
