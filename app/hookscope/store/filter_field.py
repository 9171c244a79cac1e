"""What a field of the filter language is made of. store/filter_registry.py lists the fields."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from msgspec import Struct

from hookscope.i18n import _
from hookscope.model.filter_text import FilterError, Term
from hookscope.store.database import Log


class FilterValue(NamedTuple):
    """One of a term's values, and the time at which the filter is read."""

    term: Term
    text: str
    now: int

    @property
    def code(self) -> str:
        """The value as a code such as `out_of_order`, however it was typed."""
        return self.text.lower().replace("-", "_")

    @property
    def has_wildcard(self) -> bool:
        return "*" in self.text and not self.term.quoted

    def refused(self, examples: str) -> FilterError:
        problem = _("{key}: takes a value such as {examples}; not {value}.")
        return FilterError(problem.format(key=self.term.field, examples=examples, value=self.text))


class IndexKeys(NamedTuple):
    """The FTS5 queries that find every block with a match. store/index_entry.py writes them."""

    text: str = ""
    fields: str = ""


class Condition(NamedTuple):
    """SQL that tests one row of `deliveries`. What the user typed only ever travels as a parameter."""

    sql: str
    parameters: Sequence[object] = ()
    indexed: bool = True
    """SQLite can list its matches without reading every delivery."""
    keys: IndexKeys = IndexKeys()
    opposite: tuple[str, Sequence[object]] | None = None
    """SQL and parameters by which an index can list all the deliveries that do not match, if one can."""
    literal: str = ""
    """Folded text that a match holds as it is, if its request has nothing to decode."""


class FilterField(Struct, frozen=True):
    """A word that may stand before the colon in a term."""

    key: str
    description: str
    """A few words for the list of completions, marked with `N_`."""
    condition: Callable[[FilterValue], Condition]
    """Compiles one value, or raises `FilterError`. Commas and the minus are dealt with elsewhere."""
    choices: Callable[[Log], Sequence[str]] = lambda log: ()
    """Lists the values to offer as completions."""
    column: str | None = None
    """The one column that it tests, if that has an index and few distinct values."""
    reads_request: bool = False
    """Its SQL uses the columns of `requests`."""
    named: bool = False
    """A dot and a name follow the key, as in `body.data.folio`."""
    volatile: bool = False
    """A new delivery can change whether an older one matches."""

    @property
    def usage(self) -> str:
        return f"{self.key}.NAME" if self.named else self.key


def like_literal(text: str) -> str:
    """Escapes text for a LIKE whose escape character is the backslash."""
    return re.sub(r"[%_\\]", r"\\\g<0>", text)


def coded_condition(sql: Mapping[str, str], value: FilterValue) -> Condition:
    """Returns the SQL of the code that a value names, or raises `FilterError`."""
    if value.code not in sql:
        raise value.refused(", ".join(sql))
    return Condition(sql[value.code])


def coded_field(
    key: str, description: str, sql: Mapping[str, str], *, column: str | None = None, volatile: bool = False
) -> FilterField:
    """Builds a field that takes one of a fixed set of codes, each with its own SQL."""
    condition = partial(coded_condition, sql)
    return FilterField(key, description, condition, lambda log: list(sql), column, volatile=volatile)
