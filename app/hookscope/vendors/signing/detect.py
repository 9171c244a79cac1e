"""Detects an unknown vendor's signature scheme from one request and its secret, by trying common ones."""

import hashlib
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice, permutations, product
from typing import NamedTuple, get_args

import msgspec
from msgspec.structs import replace

from hookscope.model.progress import Progress, no_progress
from hookscope.model.request import Request
from hookscope.vendors.payload import Payload
from hookscope.vendors.signing.causes.urls import other_urls
from hookscope.vendors.signing.parse_header import MAX_PARSED_FOR_SIGNATURE, parse_signature
from hookscope.vendors.signing.scheme import Hash, KeyEncoding, Scheme
from hookscope.vendors.signing.signature import signature_matches
from hookscope.vendors.signing.signed_bytes import SigningContext

_SEPARATORS = (".", ":", "", "\n", "|", ",", ";", " ", "\0", "-", "_")
_TIMESTAMP = re.compile(r"(?<![0-9A-Za-z])[12][0-9]{9}(?:[0-9]{3})?(?![0-9A-Za-z])")
_ID_HEADER = re.compile(r"(\b|_)(id|delivery|nonce)$", re.IGNORECASE)
_MAX_OF_EACH = 4
_MAX_URLS = 8
_COST_OF_PARSING = 10
_MAX_HASHED = 2 << 30

_DIGEST_ENCODINGS = ("hex", "HEX", "base64", "base64url")


class _HeaderMatch(NamedTuple):
    header: str
    value: str
    """The header's whole value."""
    text: str


_Templates = Callable[[_HeaderMatch, _HeaderMatch | None, list[str]], Iterator[dict[str, object]]]


def detect_scheme(request: Request, secret: str, progress: Progress = no_progress) -> Scheme | None:
    """Returns a scheme that signs no URL, under which this request verifies with the secret, or None."""
    found = _first_match(request, secret, _signed_templates, [""], progress)
    return found[0] if found else None


def detect_url_scheme(
    request: Request, secret: str, url: str, progress: Progress = no_progress
) -> tuple[Scheme, str] | None:
    """Returns a scheme that signs the URL, and the URL that fits: `url`, or one like it."""
    templates = partial(_url_templates, in_form=bool(Payload(request, MAX_PARSED_FOR_SIGNATURE).form))
    return _first_match(request, secret, templates, [url, *other_urls(url, request)[:_MAX_URLS]], progress)


def _first_match(
    request: Request, secret: str, templates: _Templates, urls: list[str], progress: Progress
) -> tuple[Scheme, str] | None:
    headers = [(name.decode(), value.decode()) for name, value in request.headers if (name + value).isascii()]
    headers.sort(key=lambda pair: not re.search("sig|hmac|hash|digest", pair[0], re.IGNORECASE))
    left = _MAX_HASHED
    for table in _candidate_schemes(headers, secret, templates):
        progress(0, 0)
        left -= (len(request.body) * (_COST_OF_PARSING if "joined" in table else 1) + 20_000) * len(urls)
        if left < 0:
            break
        try:
            scheme = msgspec.convert(table, Scheme)
        except msgspec.ValidationError:  # The header holds something that a profile cannot say.
            continue
        signature, key = parse_signature(scheme, request), scheme.key_bytes(secret)
        for url in urls:
            if signature and key and signature_matches(scheme, request, signature, key, SigningContext(url)):
                return scheme, url
    return None


def _candidate_schemes(
    headers: list[tuple[str, str]], secret: str, templates: _Templates
) -> Iterator[dict[str, object]]:
    timestamps = [
        _HeaderMatch(name, value, text) for name, value in headers for text in _TIMESTAMP.findall(value)
    ]
    ids = [name for name, _value in headers if _ID_HEADER.search(name)][:_MAX_OF_EACH]
    for found, hash_name, encoding in islice(_digests(headers), 8 * _MAX_OF_EACH):
        usable = [each for each in timestamps if each.header == found.header or each.text == each.value]
        for timestamp in [*usable[:_MAX_OF_EACH], None]:
            for layout, key in product(templates(found, timestamp, ids), _key_encodings(secret)):
                table = {"header": [found.header], "hash": hash_name, "digest": encoding}
                yield {**table, **_header_format(found, timestamp), **layout, **key}


def _digests(headers: list[tuple[str, str]]) -> Iterator[tuple[_HeaderMatch, str, str]]:
    model = Scheme(("",))
    for (name, value), hash_name, encoding in product(headers, get_args(Hash), _DIGEST_ENCODINGS):
        if len(value) >= hashlib.new(hash_name).digest_size:
            pattern = replace(model, hash=hash_name, digest=encoding).digest_pattern
            for text in re.findall(rf"(?<![A-Za-z0-9]){pattern}(?![A-Za-z0-9])", value)[:_MAX_OF_EACH]:
                yield _HeaderMatch(name, value, text), hash_name, encoding


def _header_format(digest: _HeaderMatch, timestamp: _HeaderMatch | None) -> dict[str, object]:
    form: dict[str, object] = {}
    written = digest.value.replace(digest.text, "{digest}", 1)
    if timestamp:
        form["timestamp_unit"] = "ms" if len(timestamp.text) == 13 else "s"
        if timestamp.header == digest.header:
            written = written.replace(timestamp.text, "{timestamp}", 1)
        else:
            form["timestamp_header"] = [timestamp.header]
    for separator in " ;,":  # Labelled items may come in any order, and a rotation adds digests.
        items = [item for item in written.split(separator) if "{" in item]
        if separator in written and all(re.fullmatch(r"[^{ ]+\{\w+\}", item) for item in items):
            return {**form, "format": separator.join(items), "grammar": "list", "separator": separator}
    return {**form, "format": written}


def _signed_templates(
    digest: _HeaderMatch, timestamp: _HeaderMatch | None, ids: list[str]
) -> Iterator[dict[str, object]]:
    if timestamp is None:
        yield {"signed": "{body}"}
    parts = ["{timestamp}"] if timestamp else []
    versions = dict.fromkeys([*re.findall(r"\bv[0-9]\b", digest.value)[:1], "v0", "v1"])
    for separator in _SEPARATORS:
        if timestamp:
            yield {"signed": separator.join(["{timestamp}", "{body}"])}
            yield {"signed": separator.join(["{body}", "{timestamp}"])}
        for version in versions:
            yield {"signed": separator.join([version, *parts, "{body}"])}
        for header in ids:
            for order in dict.fromkeys([("{id}", *parts), (*parts, "{id}")]):
                yield {"signed": separator.join([*order, "{body}"]), "id_header": [header]}


def _url_templates(
    _digest: _HeaderMatch, timestamp: _HeaderMatch | None, _ids: list[str], *, in_form: bool
) -> Iterator[dict[str, object]]:
    if in_form and not timestamp:
        yield {"signed": "{url}{joined:form}", "joined": {"form": {"of": ["form"]}}}
    parts = ["{url}", "{body}", *["{timestamp}"] * bool(timestamp)]
    for separator, order in product(("", ".", "\n", "|", ":"), permutations(parts)):
        signed = separator.join(order)
        yield {"signed": signed}
        yield {"signed": signed.replace("{url}", f"{{method}}{separator}{{url}}")}


def _key_encodings(secret: str) -> list[dict[str, object]]:
    prefixes = dict.fromkeys(["", *re.findall(r"^[A-Za-z]+(?:_[a-z]+)*_", secret)])
    return [
        {"key": encoding, "key_prefix": prefix} for prefix in prefixes for encoding in get_args(KeyEncoding)
    ]
