"""The URLs that may have been signed in place of the one that a request was checked with."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, product
from typing import NamedTuple
from urllib.parse import unquote

from hookscope.i18n import N_
from hookscope.model.request import Request
from hookscope.model.sentence import Sentence
from hookscope.text import shortened, visible
from hookscope.vendors.signing.signed_bytes import DEFAULT_PORTS

_URL = re.compile(
    r"(?:(?P<scheme>https?)://(?P<host>\[[^]/]*\]|[^:/?]*)(?P<port>:[0-9]*)?)?(?P<path>[^?]*)(?P<query>.*)",
    re.IGNORECASE | re.DOTALL,
)
_HOST_HEADERS = (b"x-forwarded-host", b"x-original-host", b"host")
_HOST = re.compile(r"[A-Za-z0-9.:\[\]_-]{1,260}")
_OTHER_NAMES = {"127.0.0.1": "localhost", "localhost": "127.0.0.1"}
_MAX_KNOWN = 8
_MAX_COMBINED = 200
_MAX_SHOWN = 200


class _Parts(NamedTuple):
    scheme: str
    host: str
    port: str
    path: str
    query: str

    @classmethod
    def of(cls, url: str) -> "_Parts":
        match = _URL.fullmatch(url)
        assert match  # Every part is optional.
        return cls(*match.groups(""))

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}{self.port}{self.path}{self.query}"


_PART_NAMES = (N_("scheme"), N_("host"), N_("port"), N_("path"), N_("query"))


def other_urls(url: str, request: Request, known: Iterable[str] = ()) -> list[str]:
    """Returns the URLs that are often taken for `url`, the likeliest first.

    `known` are other URLs of the same endpoint, such as its public one. One with no path gives only a host.
    """
    own = _Parts.of(url)
    named = (
        (request.header(name) or b"").partition(b",")[0].strip().decode("latin-1") for name in _HOST_HEADERS
    )
    servers = [*islice(known, _MAX_KNOWN), *(f"https://{host}" for host in named if _HOST.fullmatch(host))]
    bases = [own] + [
        each._replace(path=each.path or own.path, query=each.query or own.query)
        for each in map(_Parts.of, servers)
    ]
    bases = [each for each in bases if each.host]
    if own.host:
        other_name = own.host.removeprefix("www.") if own.host.startswith("www.") else f"www.{own.host}"
        bases.append(own._replace(host=_OTHER_NAMES.get(own.host, other_name)))
    ranked = sorted(
        ((_distance(base, each), place, each) for place, base in enumerate(bases) for each in _near(base)),
        key=lambda entry: (entry[0] + bool(entry[1]), entry[0]),
    )
    urls = dict.fromkeys(str(each) for _changes, _place, each in ranked)
    return [each for each in urls if each != url][:_MAX_COMBINED]


def _near(base: _Parts) -> Iterator[_Parts]:
    slash = base.path.removesuffix("/") if base.path.endswith("/") else f"{base.path}/"
    queries = dict.fromkeys((base.query, "", unquote(base.query)))
    for scheme, path, query in product(DEFAULT_PORTS, (base.path, slash), queries):
        for port in dict.fromkeys((base.port, "", f":{DEFAULT_PORTS[scheme]}")):
            yield _Parts(scheme, base.host, port, path, query)


def _distance(one: _Parts, other: _Parts) -> int:
    return sum(mine != theirs for mine, theirs in zip(one, other, strict=True))


def differences(url: str, other: str) -> list[Sentence]:
    """Names the parts in which two URLs differ."""
    one, two = _Parts.of(url), _Parts.of(other)
    only_slash = one.path.rstrip("/") == two.path.rstrip("/")
    return [
        Sentence(N_("final slash") if name == "path" and only_slash else name)
        for name, mine, theirs in zip(_PART_NAMES, one, two, strict=True)
        if mine != theirs
    ]


def shown_url(url: str) -> str:
    """Returns a URL without the text of its query, which may hold a credential."""
    base, mark, _query = url.partition("?")
    return visible(shortened(base, _MAX_SHOWN)) + "?…" * bool(mark)
