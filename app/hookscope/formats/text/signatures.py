"""Finds the signature headers in a text, and the other headers of each one's request."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from hookscope.formats.text import headers
from hookscope.formats.text.headers import DIGEST, FoundHeader, HeaderSyntax
from hookscope.formats.text.known_headers import KnownHeaders, Mention, mentions, search_form

_REACH = 3000
_HIDDEN_VALUE = re.compile(r"(?i)[=*.…]|xxx|redacted|filtered").search


class FoundSignature(NamedTuple):
    """A signature header in a text, and how it is written."""

    header: FoundHeader
    syntax: HeaderSyntax


class SignatureFinder:
    """Searches one text, whose quotes are plain, for the headers that the vendors' profiles name."""

    def __init__(self, straight: str, known: KnownHeaders) -> None:
        self._straight, self._searched, self._known = straight, search_form(straight), known

    def signatures(self) -> list[FoundSignature]:
        """Returns the signature headers that have a digest, or else those whose value is hidden or cut short.

        For a vendor that sends no such header, Content-Type shows where the headers are.
        """
        text = self._straight
        found = list(self._with_values(self._known.signature_mentions(text, self._searched)))
        if whole := [each for each in found if DIGEST.search(each.header.value)]:
            return whole
        if hidden := [
            each for each in found if each.syntax.separator != " " and _HIDDEN_VALUE(each.header.value[:-1])
        ]:
            return hidden[:1]
        types = self._with_values(list(mentions(text, self._searched, ["Content-Type"], 0, len(text))))
        return [each for each in types if re.match(r"application/(?:json|x-www|xml)", each.header.value)]

    def _with_values(self, named: list[Mention]) -> Iterator[FoundSignature]:
        end = 0
        for mention in named:
            again = self._searched.find(
                search_form(mention.name), mention.end, mention.end + len(mention.name) + 24
            )
            if again >= 0:
                continue  # The name is only the key of a record that holds the header.
            if mention.start >= end and (found := headers.header_at(self._straight, mention)):
                yield FoundSignature(*found)
                end = found[0].end if DIGEST.search(found[0].value) else end

    def headers_of(
        self, signature: FoundSignature, adjacent: tuple[int, int], nearby: tuple[int, int]
    ) -> list[FoundHeader]:
        """Returns the run of headers around a signature, and those that it needs from elsewhere.

        `adjacent` and `nearby` are the offsets between which each is looked for.
        """
        header, text = signature.header, self._straight
        run = headers.plain_names(headers.headers_around(text, header, signature.syntax, *adjacent))
        found = [each for each in run if each.end != header.end]
        own = next((each for each in run if each.end == header.end), header)
        found.append(own if own.name.lower() == header.name.lower() else header)
        start, end = max(nearby[0], header.start - _REACH), min(nearby[1], header.end + _REACH)
        for name in (*self._known.companions(header.name), "Content-Type"):
            if all(each.name.lower() != name.lower() for each in found):
                named = mentions(text, self._searched, [name], start, end)
                nearest = sorted(named, key=lambda each: abs(each.start - header.start))
                found += [each.header for each in self._with_values(nearest[:1])]
        return sorted(found)
