"""Building HTML as a tree, so that no text can become markup."""

import tomllib
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from hookscope.bundled import RESOURCES
from hookscope.text import visible
from hookscope.usecases.timeline.wording import Span


def tag(name: str, classes: str = "", *children: Element | str, **attributes: object) -> Element:
    """Makes an element. Its children are elements or plain text, and `_` in an attribute's name is `-`."""
    element = Element(name, {key.replace("_", "-"): visible(str(value)) for key, value in attributes.items()})
    if classes:
        element.set("class", classes)
    for child in children:
        if isinstance(child, Element):
            element.append(child)
        elif len(element):
            element[-1].tail = (element[-1].tail or "") + visible(child)
        else:
            element.text = (element.text or "") + visible(child)
    return element


def icon(name: str) -> Element:
    return tag("svg", "icon", tag("use", href=f"#icon-{name}"), viewBox="0 0 24 24", aria_hidden="true")


def span_tag(span: Span) -> Element:
    classes = " ".join(["span", span.tone, *["chip"] * span.chip, *["mono"] * span.mono])
    return tag("span", classes, *([icon(span.icon)] if span.icon else []), span.text)


def spans_tag(spans: Iterable[Span], classes: str = "spans") -> Element:
    return tag("div", classes, *map(span_tag, spans))


def table(rows: Iterable[Iterable[Element | str]]) -> Element:
    return tag("table", "", *(tag("tr", "", *(tag("td", "", cell) for cell in cells)) for cells in rows))


def icon_definitions() -> Element:
    """Returns the outlines that `icon` refers to."""
    outlines = tomllib.loads((RESOURCES / "icons" / "icons.toml").read_text("utf-8"))
    paths = (tag("path", id=f"icon-{name}", d=d) for name, d in outlines.items())
    return tag("svg", "definitions", tag("defs", "", *paths))
