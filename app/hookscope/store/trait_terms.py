"""Tells the filter terms that ask about a column with few values, which a summary can answer."""

from hookscope.model.filter_text import Term
from hookscope.model.verdict import Flag

_KEYS = {"type", "method", "status", "verdict"}
_STATES = {"repeat", "refused", "rejected", *(flag.codes[0] for flag in Flag)}


def is_trait(term: Term) -> bool:
    """Says whether a term's SQL reads only the event type, method, status, verdict or flags."""
    return term.key in _KEYS or (term.key == "is" and _STATES.issuperset(term.values))
