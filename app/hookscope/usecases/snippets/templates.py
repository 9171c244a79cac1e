"""Fills in the templates in resources/snippets, for the vendors whose scheme they can write."""

import re
from functools import cache
from typing import TYPE_CHECKING

from hookscope.bundled import RESOURCES
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.usecases.snippets.syntax import Code, Syntax, comment, slashed
from hookscope.vendors.profile import Profile

if TYPE_CHECKING:
    from jinja2 import Environment


def has_templates(profile: Profile) -> bool:
    """Returns whether handlers and tests can be written for a vendor."""
    return profile.signature.is_plain_hmac and profile.signature.digest != "text"


def require_templates(profile: Profile) -> None:
    if not has_templates(profile):
        problem = _(
            "Hookscope writes code only for a plain HMAC: one in a header, of the body with at most a "
            "timestamp and an id. {vendor} signs in another way, so verify with its own library."
        )
        raise HookscopeError(problem.format(vendor=profile.title))


def render(template: str, syntax: Syntax, profile: Profile, **values: object) -> str:
    """Fills in a template. Each value that it prints is written as a literal of its language."""
    require_templates(profile)
    scheme = profile.signature
    # The body stays bytes, so the text on either side of it is written apart.
    signed = [each for text in scheme.signed.split("{body}") for each in (None, text) if each != ""][1:]
    return (
        _environment(syntax)
        .get_template(f"{template}.jinja")
        .render(vendor=comment(profile.title), scheme=scheme, signed=signed, **values)
        .lstrip()
    )


@cache
def _environment(syntax: Syntax) -> "Environment":
    import jinja2  # It takes 40 ms, and most runs write no code.

    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(_source),
        undefined=jinja2.StrictUndefined,
        finalize=syntax.literal,
        keep_trailing_newline=True,
    )
    environment.filters.update(code=Code, interpolated=syntax.interpolated, slashed=slashed)
    return environment


def _source(name: str) -> str:
    """Reads a template, in which a line that starts with `%%` is a statement.

    Jinja's own line statements would swallow the blank lines that follow them.
    """
    text = (RESOURCES / "snippets" / name).read_text("utf-8")
    return re.sub(r"(?m)^%%(.*\n)", r"{%\1%}", text)
