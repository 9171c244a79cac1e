"""The terms that look inside a request: free text, `body.NAME:` and `header.NAME:`."""

import re

from hookscope.content.search_text import fold
from hookscope.i18n import N_
from hookscope.store import index_entry
from hookscope.store.filter_field import Condition, FilterField, FilterValue, IndexKeys, like_literal
from hookscope.store.search_index import KNOWN_TO_BE_PLAIN
from hookscope.vendors.request_fields import MAX_DEPTH, as_number, steps_of

_COMPARISON = re.compile(r"([<>]=?)(.*)")
_GROUPED_THOUSANDS = re.compile(r"[<>]=?[0-9.]+,[0-9]")
_HOLDS_TEXT = rf"""
    CASE WHEN {KNOWN_TO_BE_PLAIN}
    THEN iif(CAST(body AS TEXT) LIKE ? ESCAPE '\' OR CAST(headers AS TEXT) LIKE ? ESCAPE '\'
        OR CAST(target AS TEXT) LIKE ? ESCAPE '\', 1, 0)
    ELSE request_holds(?, target, headers, body) END
    OR (note > '' AND instr(fold(note), ?))"""
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}")


def _free_text(value: FilterValue) -> Condition:
    """Notes stay out of the search index, so one that is edited is found at once."""
    folded = fold(value.text)
    pattern = None if "\0" in folded else f"%{like_literal(folded)}%"  # LIKE would stop at the NUL.
    keys = IndexKeys(text=index_entry.text_query([folded]))
    parameters = [*[index_entry.VERSION] * 2, *[pattern] * 3, folded, folded]
    return Condition(_HOLDS_TEXT, parameters, False, keys, literal=folded)


def _named_field(value: FilterValue) -> Condition:
    field, folded, literal = value.term.field, fold(value.text), ""
    if not value.term.quoted and (comparison := _COMPARISON.fullmatch(folded)):
        relation, wanted = comparison.groups()
        keys = _comparison_keys(value, relation, wanted)
    elif value.has_wildcard:
        relation, wanted, literal = "*", folded, max(folded.split("*"), key=len)
        keys = IndexKeys(index_entry.text_query(folded.split("*")), index_entry.presence_query(field))
    else:
        relation, wanted = "=", folded
        literal = folded if as_number(folded) is None else ""  # A number has many spellings.
        keys = IndexKeys(fields=index_entry.value_query(field, folded))
    if len(steps_of(field)) >= MAX_DEPTH:
        keys = IndexKeys()
    body = "body" if value.term.key == "body" else "x''"  # Or SQLite would copy each body for nothing.
    sql = f"field_matches(?, ?, ?, headers, {body})"
    return Condition(sql, [field, relation, wanted], False, keys, literal=literal)


def _comparison_keys(value: FilterValue, relation: str, bound: str) -> IndexKeys:
    typed, number = ",".join(value.term.values), as_number(bound)
    if _GROUPED_THOUSANDS.match(typed) or (number is None and not _DATE.match(bound)):
        raise value._replace(text=typed).refused(">1000, <=11.80, >2026-08-25")
    if number is None:
        return IndexKeys(fields=index_entry.presence_query(value.term.field))
    return IndexKeys(fields=index_entry.range_query(value.term.field, float(number), above=">" in relation))


FREE_TEXT = FilterField("", "", _free_text, reads_request=True)
BODY_FILTER = FilterField("body", N_("A field of the body"), _named_field, reads_request=True, named=True)
HEADER_FILTER = FilterField("header", N_("A header"), _named_field, reads_request=True, named=True)
