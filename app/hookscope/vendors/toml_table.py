"""What the tables of a profile are made of."""

from typing import Annotated

from msgspec import Meta, Struct

from hookscope.vendors.payload import JsonFields

Fields = tuple[Annotated[str, Meta(pattern=r"^[^.]")], ...]
"""Places to look for one value. The first that holds one counts."""


class TomlTable(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A table of a profile. A key that it does not know is a mistake, and is reported."""


class FieldCondition(TomlTable, frozen=True):
    """A test that one field of a delivery holds a given value."""

    field: str
    equals: str | bool

    def holds(self, payload: JsonFields) -> bool:
        return payload.value(self.field) == self.equals
