"""Scenarios: a vendor's sequences of events, as templates in TOML files. docs/scenarios.md has the format."""

import json
import re
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Annotated
from urllib.parse import quote_plus

from msgspec import Meta, Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.request import Request
from hookscope.text import rfc3339
from hookscope.vendors.payload import is_form
from hookscope.vendors.signing.scheme import HeaderName, HeaderText
from hookscope.vendors.toml_files import convert_table, read_toml, toml_error
from hookscope.vendors.toml_table import TomlTable

MAX_EVENTS = 1000
PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
NEW_NUMBER = "{{serial}}"
"""A value that stands for a new number at each play, as an invoice's own number must be."""
FILLED_IN = frozenset({"event", "document", "document_number", "time", "unix", "number"})
"""The placeholders that need no value from the file or the user."""

Values = dict[Annotated[str, Meta(pattern=r"^\w+\Z")], str]


class ScenarioEvent(TomlTable, frozen=True):
    """The template of one event in a scenario."""

    at: Annotated[float, Meta(ge=0, le=1e9)] = 0
    """Seconds after the start at which it happens."""
    set: Values = {}
    body: str | None = None
    headers: dict[HeaderName, HeaderText] = {}
    repeats: Annotated[int, Meta(ge=1)] | None = None
    """The place, from 1, of an earlier event to send again."""
    query: Annotated[str, Meta(pattern=r"^[!-~]*\Z")] = ""
    """It is added to the URL's own."""


class ScenarioDefinition(TomlTable, frozen=True):
    """One scenario as its file writes it, before the file's defaults are applied."""

    events: Annotated[list[ScenarioEvent], Meta(min_length=1, max_length=MAX_EVENTS)]
    about: str = ""


class ScenarioFile(TomlTable, frozen=True):
    """A file of one vendor's scenarios, with the body, headers and values that they share."""

    vendor: str
    scenarios: dict[str, ScenarioDefinition]
    body: str | None = None
    headers: dict[HeaderName, HeaderText] = {}
    values: Values = {}


class Scenario(Struct, frozen=True):
    """A named sequence of events, ready to be filled in and sent."""

    name: str
    vendor: str
    about: str
    values: dict[str, str]
    """What the user may change, with the defaults."""
    events: list[ScenarioEvent]
    """Each with its whole body and headers."""


def read_scenarios(path: Path) -> list[Scenario]:
    return scenarios_of(convert_table(read_toml(path), ScenarioFile, path), path)


def scenarios_of(file: ScenarioFile, path: Path) -> list[Scenario]:
    scenarios = []
    for name, sequence in file.scenarios.items():
        events = []
        for place, event in enumerate(sequence.events):
            key = f"scenarios.{name}.events[{place}]"
            if event.repeats:
                if event.repeats > place:
                    raise toml_error(
                        path, key, _("Expected `repeats` to give the place of an earlier event.")
                    )
                events.append(event)
                continue
            body, headers = file.body if event.body is None else event.body, file.headers | event.headers
            if body is None:
                raise toml_error(path, key, _("Expected a `body`, here or at the top of the file."))
            used = set(PLACEHOLDER.findall(" ".join([body, event.query, *headers.values()])))
            if unknown := sorted(used - FILLED_IN - file.values.keys() - event.set.keys()):
                problem = _("Expected a value for `{name}`, in `set` or `values`.").format(name=unknown[0])
                raise toml_error(path, key, problem)
            events.append(ScenarioEvent(event.at, event.set, body, headers, query=event.query))
        scenarios.append(Scenario(name, file.vendor, sequence.about, file.values, events))
    return scenarios


def build_requests(scenario: Scenario, values: Mapping[str, str], ending_at: int) -> list[Request]:
    """Builds a scenario's unsigned requests, in order, about a new document.

    The last event happened at `ending_at`.
    """
    if unknown := sorted(values.keys() - scenario.values.keys() - {"document"}):
        raise HookscopeError(
            _("This scenario has no value named {name}. It has: {known}.").format(
                name=unknown[0], known=", ".join(["document", *scenario.values])
            )
        )
    document, length = uuid.uuid4(), max(event.at for event in scenario.events)
    shared = {"document": str(document), "document_number": str(document.int % 10**13), **scenario.values}
    serial = str(document.int % 10**9 + 1)
    shared = {name: serial if value == NEW_NUMBER else value for name, value in {**shared, **values}.items()}
    requests: list[Request] = []
    for number, event in enumerate(scenario.events, start=1):
        if event.repeats:
            requests.append(requests[event.repeats - 1])
            continue
        moment = ending_at - round((length - event.at) * 1000)
        own = {"event": str(uuid.uuid4()), "time": rfc3339(moment), "unix": str(moment // 1000)}
        known = {**own, "number": str(number), **shared, **event.set}
        headers = {"Content-Type": "application/json", **event.headers}
        pairs = tuple((name.encode(), _filled(text, known)) for name, text in headers.items())
        query = _filled(event.query, known, _for_form)
        request = Request("POST", b"/" + b"?" * bool(query) + query, pairs, b"")
        body = event.body or ""
        in_form = is_form(request) and not re.match(r"\s*(\[|\{(?!\{))", body)
        requests.append(replace(request, body=_filled(body, known, _for_form if in_form else _for_json)))
    return requests


def _for_json(value: str) -> str:
    return json.dumps(value, ensure_ascii=False)[1:-1]


def _for_form(value: str) -> str:
    return quote_plus(value, errors="replace")


def _filled(template: str, values: Mapping[str, str], escape: Callable[[str], str] = _for_json) -> bytes:
    """Fills in a template's placeholders. Values are escaped, so a quote or an & in one breaks nothing."""
    return PLACEHOLDER.sub(lambda match: escape(values[match[1]]), template).encode("utf-8", "replace")
