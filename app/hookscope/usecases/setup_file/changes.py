"""Lists the differences between two set-ups, in words."""

import json
from collections.abc import Iterator

from msgspec import Struct

from hookscope.i18n import N_, _, ngettext
from hookscope.text import shortened
from hookscope.usecases.setup_file.schema import Table, leaves

_MAX_VALUE = 300
_MAX_SCENARIO_LINES = 12
_TITLES = {
    "source": (N_("Add the source {name}"), N_("Change the source {name}")),
    "destination": (N_("Add the destination {name}"), N_("Change the destination {name}")),
    "filter": (N_("Add the filter {name}"), N_("Change the filter {name}")),
    "expectation": (N_("Add the expectation {name}"), N_("Change the expectation {name}")),
    "profile": (N_("Add the profile {name}"), N_("Replace the profile {name}, keeping a copy")),
    "scenario": (N_("Add the scenario file {name}"), N_("Change the scenario file {name}, keeping a copy")),
    "columns": (N_("Change the list's columns"), N_("Change the list's columns")),
}


class SetupChange(Struct, frozen=True):
    """One thing that a set-up adds or changes, with a line for each of its keys that differs."""

    title: str
    details: list[str]


def changes_between(before: Table, after: Table, before_redacted: Table) -> Iterator[SetupChange]:
    """Yields what `after` adds to `before`, or changes in it. Former values are shown redacted."""
    old_items, shown_items = _items(before), _items(before_redacted)
    for (kind, name), item in _items(after).items():
        is_new = (kind, name) not in old_items
        old, shown = (dict(leaves(each.get((kind, name), {}))) for each in (old_items, shown_items))
        new = dict(leaves(item))
        details = [
            _detail(key, new.get(key), shown.get(key))
            for key in new | old
            if new.get(key) != old.get(key) and not (is_new and kind != "profile" and new[key] is False)
        ]
        if kind == "scenario" and (more := len(details[_MAX_SCENARIO_LINES:])):
            rest = ngettext("and {count} more line", "and {count} more lines", more).format(count=more)
            details[_MAX_SCENARIO_LINES:] = [rest]
        if details or is_new:
            yield SetupChange(_(_TITLES[kind][not is_new]).format(name=name), details)


def _items(table: Table) -> dict[tuple[str, str], Table]:
    items: dict[tuple[str, str], Table] = {}
    for source, entry in table.get("sources", {}).items():
        items["source", source] = _without(entry, "destinations", "supply")
        for name, each in entry.get("destinations", {}).items():
            items["destination", f"{source}/{name}"] = _without(each, "supply")
    items |= {("profile", name): each for name, each in table["profiles"].items()}
    items |= {("scenario", name): each for name, each in table["scenarios"].items()}
    items |= {("filter", name): {"filter": text} for name, text in table.get("filters", {}).items()}
    items |= {("expectation", each["name"]): _without(each, "name") for each in table.get("expect", ())}
    return items | {("columns", ""): {key: table.get(key) for key in ("columns", "hidden_columns")}}


def _without(table: Table, *keys: str) -> Table:
    return {key: value for key, value in table.items() if key not in keys}


def _detail(key: str, new: object, old: object) -> str:
    now, was = (
        shortened(json.dumps(each, ensure_ascii=False, default=str), _MAX_VALUE) for each in (new, old)
    )
    if old is None:
        return f"{key} = {now}"
    if new is None:
        return _("{key} is no longer set (it was {old})").format(key=key, old=was)
    return _("{key} = {new} (it was {old})").format(key=key, new=now, old=was)
