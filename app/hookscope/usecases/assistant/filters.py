"""Keeps an assistant's filters from asking about masked values.

Whether `header.authorization:*a` matches tells one letter of a token, and a few hundred filters tell all.
"""

from hookscope.i18n import _
from hookscope.model.filter_text import FilterError, Term, parse_terms
from hookscope.usecases.deliveries.query import check_filter

_CONTENT_KEYS = ("", "body", "header")
_CAPTURED_IDS = ("doc", "event", "name")


def split_filter(text: str) -> tuple[str, str]:
    """Returns the terms that the log may answer, and those that only a masked copy of a request may."""
    check_filter(text)
    terms = parse_terms(text)
    plain, content = (
        " ".join(text[term.start : term.end] for term in terms if _reads_content(term) is wanted)
        for wanted in (False, True)
    )
    return checked_plain_filter(plain), content  # Read again, since stray quotes could pair up anew.


def checked_plain_filter(text: str) -> str:
    """Returns a filter, and raises unless it is safe to give to the log as it is."""
    for term in parse_terms(text):
        if _reads_content(term):
            problem = _(
                "Here a filter cannot look inside requests, as {term} does. Find the deliveries with "
                "list_deliveries, and name their documents with doc:."
            )
            raise FilterError(problem.format(term=text[term.start : term.end]))
        has_pattern = not term.quoted and any("*" in each and each != "*" for each in term.values)
        if term.key in _CAPTURED_IDS and has_pattern:
            problem = _("Here {key}: takes a whole value and no *, since the value could be a masked one.")
            raise FilterError(problem.format(key=term.key))
    return text


def _reads_content(term: Term) -> bool:
    return term.key in _CONTENT_KEYS
