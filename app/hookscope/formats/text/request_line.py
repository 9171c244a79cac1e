"""Finds the method and URL of a request in the text around it."""

import re

_METHODS = "POST|PUT|PATCH|DELETE|GET"
_ADDRESS = r"""(?:https?:\\?/\\?/|\\?/(?!/))[^\s"'`<>^]*+"""
_WHOLE_URL = r"""https?://[^\s"'`<>^]++"""
_BETWEEN = r"""[\s"'`:=>\[\](,]{1,12}+"""
_METHOD_WORDS = _METHODS.lower().split("|")
# Each pattern is slow, and is tried only on a text that holds one of its words.
_URL_PATTERNS = (
    (_METHOD_WORDS, re.compile(rf"""\b(?:{_METHODS})\b(?: to)?[ \t"',]++({_ADDRESS})""")),
    (
        ["uri", "url", "endpoint"],
        re.compile(rf"(?i)(?:ur[il]|endpoint){_BETWEEN}(?:\{{\s*+.raw{_BETWEEN})?({_ADDRESS})"),
    ),
    (
        ["://"],
        re.compile(
            rf"(?i)\b(?:curl\b[^\n]{{0,200}}?|(?:fetch|post|create|invoke-\w++){_BETWEEN})({_WHOLE_URL})"
        ),
    ),
    (["path"], re.compile(rf"(?i)path(?:_info)?{_BETWEEN}({_ADDRESS})")),
    (["://"], re.compile(rf"""(?m)^[ \t"']*+({_WHOLE_URL})""")),
)
_METHOD = re.compile(
    rf"(?:(?i:method)\W{{1,12}}+|-X ?['\"]?|--request ['\"]?)((?i:{_METHODS}))\b|\b({_METHODS}) ['\"]?[/h]"
)
_MAY_HOLD_A_URL = re.compile(r"/(?<![A-Za-z0-9]/)").search
_QUERY = re.compile(rf"""(?i)query_?string{_BETWEEN}\??([\w.%-]++=[^\s"']*+)""")


def method_and_url(text: str) -> tuple[str, str]:
    """Returns the method and the URL or path that the text names, or else POST and /."""
    lowered, url = text.lower(), ""
    stated = _METHOD.search(text) if any(each in lowered for each in _METHOD_WORDS) else None
    for words, pattern in _URL_PATTERNS if _MAY_HOLD_A_URL(text) else ():
        if any(map(lowered.__contains__, words)) and (found := pattern.search(text)):
            address = found[1].replace("\\/", "/").rstrip("\\,;)]}")
            if not url or (address.startswith("http") and address.endswith(url)):
                url = address
            if url.startswith("http"):
                break
    if "?" not in url and "query" in lowered and (query := _QUERY.search(text)):
        url = f"{url or '/'}?{query[1]}"
    return (stated[1] or stated[2]).upper() if stated else "POST", url or "/"
