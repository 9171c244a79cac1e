"""The shape of an event type's bodies: which fields they have, and of which types."""

from collections import Counter
from collections.abc import Iterator
from itertools import repeat
from typing import Literal, NamedTuple

from hookscope.vendors.payload import Number, join_field
from hookscope.vendors.request_fields import ANY_STEP, MAX_DEPTH

MAX_FIELDS = 2000

Change = Literal["added", "dropped", "type", "presence"]
FieldPath = tuple[str | None, ...]
"""The keys that lead to a value. None stands for the items of an array."""

_TYPES: dict[type, str] = {dict: "object", list: "array", Number: "number", str: "string", bool: "boolean"}


class FieldShape(NamedTuple):
    """The JSON types that a field had, and how many of the objects that could hold it did."""

    types: tuple[str, ...]
    present: int
    possible: int


class ShapeChange(NamedTuple):
    """A field that differs between two runs. It has no shape in a run that lacks it."""

    event_type: str
    field: str
    change: Change
    before: FieldShape | None
    after: FieldShape | None


class BodyShape:
    """Gathers the fields of many bodies."""

    def __init__(self) -> None:
        self.fields: dict[FieldPath, Counter[str]] = {}
        self.partial = False
        """The bodies had too many fields, or too deep ones, to keep them all."""

    def add(self, body: object) -> None:
        waiting: list[tuple[FieldPath, object]] = [((), body)]
        for path, value in waiting:
            if path not in self.fields:
                if len(self.fields) == MAX_FIELDS or len(path) > MAX_DEPTH:
                    self.partial = True
                    continue
                self.fields[path] = Counter()
            self.fields[path][_TYPES.get(type(value), "null")] += 1
            if isinstance(value, dict | list):
                children = value.items() if isinstance(value, dict) else zip(repeat(None), value)
                waiting += [((*path, key), child) for key, child in children]

    def of(self, path: FieldPath) -> FieldShape | None:
        if not (types := self.fields.get(path)):
            return None
        possible = types.total() if not path or path[-1] is None else self.fields[path[:-1]]["object"]
        return FieldShape(tuple(sorted(types)), types.total(), possible)

    def lacks(self, path: FieldPath) -> bool:
        """Says whether a field was proved absent. An empty array proves nothing of its items."""
        could_hold_it = bool(path) and path[-1] is not None and "object" in self.fields.get(path[:-1], ())
        return could_hold_it and path not in self.fields and not self.partial


def shape_changes(event_type: str, before: BodyShape, after: BodyShape) -> Iterator[ShapeChange]:
    """Yields the fields that differ, by name. What lies inside an added or dropped field is not listed."""
    named = {
        path: join_field(ANY_STEP if step is None else step for step in path)
        for path in {*before.fields, *after.fields}
    }
    for path in sorted(named, key=named.__getitem__):
        old, new = before.of(path), after.of(path)
        change: Change
        if before.lacks(path):
            change = "added"
        elif after.lacks(path):
            change = "dropped"
        elif old and new and old.types != new.types:
            change = "type"
        elif old and new and (old.present == old.possible) != (new.present == new.possible):
            change = "presence"
        else:
            continue
        yield ShapeChange(event_type, named[path], change, old, new)
