"""Writing terms of the filter language. store/filters.py reads them."""

import re


def filter_term(key: str, value: str) -> str:
    """A term that matches exactly this value."""
    if re.fullmatch(r"\w[\w./-]*", value):
        return f"{key}:{value}"
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return f'{key}:"{escaped}"'
