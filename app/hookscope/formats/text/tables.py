"""Rewrites the records that keep a body apart from its label, so that the general reader can pair them."""

import csv
import io
import json
import re
from contextlib import suppress

_CSV_HEADING = re.compile(
    r'(?i)(?=[^\n]*\bheaders\b)(?=[^\n]*\b(?:content|body)\b)"?\w++"?([,;\t])[\w",;\t ]++\r?\n'
)
_ADDED_MEMBER = re.compile(r"__\w+__").fullmatch
_MAX_BUNDLES = 1 << 20


def as_records(text: str) -> str:
    """Returns a table of requests, or Make's bundles, as one JSON object a line, and other text as it is."""
    with suppress(csv.Error, ValueError, RecursionError):
        if heading := _CSV_HEADING.match(text[:2000]):
            rows = csv.DictReader(io.StringIO(text, newline=""), delimiter=heading[1])
            return "\n".join(_line(_csv_record(row)) for row in rows)
        if len(text) <= _MAX_BUNDLES and '"__' in text:
            bundles = json.loads(text)
            return "\n".join(
                _line(_unbundled(each)) for each in (bundles if isinstance(bundles, list) else [bundles])
            )
    return text


def _line(record: object) -> str:
    return json.dumps(record, ensure_ascii=False)


def _csv_record(row: dict[str, str | None]) -> dict[str, object]:
    record: dict[str, object] = {name.lower(): value for name, value in row.items() if name}
    with suppress(ValueError):
        record["headers"] = json.loads(str(record.get("headers")))
    return record


def _unbundled(bundle: object) -> object:
    """Make adds the headers and method to the parsed body, as members such as __IMTHEADERS__."""
    if not isinstance(bundle, dict) or not any(map(_ADDED_MEMBER, bundle)):
        return bundle
    added = {key: bundle.pop(key) for key in list(bundle) if _ADDED_MEMBER(key)}
    return {**added, "body": bundle["value"] if list(bundle) == ["value"] else bundle}
