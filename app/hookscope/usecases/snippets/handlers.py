"""A correct handler to start from, and the lines of it that fix each mistake."""

from enum import StrEnum
from typing import NamedTuple

from hookscope.i18n import _
from hookscope.model.cause import CauseCode
from hookscope.usecases.diagnosis.handler_search import Diagnosis, DiagnosisOutcome
from hookscope.usecases.snippets import syntax
from hookscope.usecases.snippets.handler_rules import HandlerRules
from hookscope.usecases.snippets.templates import has_templates, render
from hookscope.vendors.profile import Profile

_MARK = "@@"
"""In a template, a line of this and a part's name opens the part. Alone, it closes it."""


class Framework(NamedTuple):
    """A language or framework that a handler is written for."""

    title: str
    file_name: str
    syntax: syntax.Syntax


FRAMEWORKS = {
    "express": Framework("Express", "handler.js", syntax.JAVASCRIPT),
    "fastapi": Framework("FastAPI", "handler.py", syntax.PYTHON),
    "php": Framework("PHP", "handler.php", syntax.PHP),
    "java": Framework("Java", "Handler.java", syntax.JAVA),
}


class HandlerPart(StrEnum):
    """The parts of a handler that a diagnosis can point to. Each is one run of lines."""

    SECRET = "secret"
    HEADER = "header"
    DIGEST = "digest"
    CLOCK = "clock"
    BODY = "body"
    ROUTE = "route"


_CAUSES = {
    HandlerPart.SECRET: "other_secret retired_secret secret_quoted key_encoding unknown_key_id",
    HandlerPart.HEADER: "header_format",
    HandlerPart.CLOCK: "clock_skew timestamp_unit",
    HandlerPart.BODY: "reserialized trailing_newline line_endings charset compression base64_body "
    "json_string form_encoding parsed_body",
    HandlerPart.ROUTE: "wrong_path",
}
_PARTS = {CauseCode(code).value: part for part, codes in _CAUSES.items() for code in codes.split()}


class Snippet(NamedTuple):
    """The source of a handler."""

    text: str
    file_name: str
    parts: dict[HandlerPart, range]
    """The lines of each part, counted from 0."""
    caveats: list[str]
    """What the vendor needs that the handler does not do."""


def write_handler(profile: Profile, framework: str) -> Snippet:
    """Writes a handler for a vendor. It raises for a vendor whose scheme is not a plain HMAC."""
    chosen, rules = FRAMEWORKS[framework], HandlerRules(profile)
    lines: list[str] = []
    parts: dict[HandlerPart, range] = {}
    opened: list[tuple[HandlerPart, int]] = []
    for line in render(chosen.file_name, chosen.syntax, profile, rules=rules).splitlines(keepends=True):
        if not line.startswith(_MARK):
            lines.append(line)
        elif name := line.removeprefix(_MARK).strip():
            opened.append((HandlerPart(name), len(lines)))
        else:
            part, first = opened.pop()
            parts[part] = range(first, len(lines))
    return Snippet("".join(lines), chosen.file_name, parts, _caveats(profile, rules))


def parts_that_fix(diagnosis: Diagnosis, profile: Profile | None) -> list[HandlerPart]:
    """Returns the parts of the vendor's handler that avoid the mistakes that a diagnosis proved."""
    if profile is None or not has_templates(profile):
        return []
    if diagnosis.outcome is DiagnosisOutcome.ACCEPTS_ANY_SIGNATURE:
        return [HandlerPart.DIGEST]
    codes = [cause.code for cause in diagnosis.causes if cause.code != CauseCode.UNREACHABLE]
    parts = dict.fromkeys(_PARTS.get(code, HandlerPart.DIGEST) for code in codes)
    return [each for each in parts if each is not HandlerPart.CLOCK or HandlerRules(profile).checks_clock]


def _caveats(profile: Profile, rules: HandlerRules) -> list[str]:
    caveats = []
    if not rules.event_id:
        caveats.append(_("The profile of {vendor} names no event id, so repeats cannot be skipped."))
    if not rules.ordered:
        caveats.append(
            _("The profile of {vendor} lacks a document or an order, so late events cannot be skipped.")
        )
    if rules.lacks_handshake:
        caveats.append(_("{vendor} may check the URL with a handshake, which this handler does not answer."))
    return [each.format(vendor=profile.title) for each in caveats]
