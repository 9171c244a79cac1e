"""Sentences that can be stored in one language, and shown later in another."""

import re
from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta, Struct

from hookscope.i18n import _

_PLACEHOLDER = re.compile(r"\{(\w+)\}")
StorableText = Annotated[str, Meta(pattern="\\A[^\ud800-\udfff]*+\\Z")]  # A lone surrogate cannot be stored.


class Phrase(Struct, frozen=True, omit_defaults=True):
    """The stored form of a sentence that is part of another."""

    template: StorableText
    values: dict[StorableText, StorableText] = {}


class Wording(Struct, frozen=True, omit_defaults=True):
    """The stored form of a sentence: its English template, and the values that fill it."""

    template: StorableText
    values: dict[StorableText, StorableText | list[Phrase]] = {}


class Sentence(str):
    """Text in the current language that remembers its English template and its values.

    Mark the template with `N_`. A value is plain text, or sentences, which are joined with commas.
    """

    template: str
    values: dict[str, str | Sequence["Sentence"]]

    def __new__(cls, template: str, /, **values: str | Sequence["Sentence"]) -> "Sentence":
        text = _(template)
        if values:
            texts = {
                name: each if isinstance(each, str) else ", ".join(each) for name, each in values.items()
            }
            # A template may come from a file: `format` would obey it, and repeats could make the text huge.
            text = _PLACEHOLDER.sub(lambda found: texts.pop(found[1], found[0]), text)
        sentence = super().__new__(cls, text)
        sentence.template = template
        sentence.values = {name: [each] if isinstance(each, cls) else each for name, each in values.items()}
        return sentence

    @classmethod
    def from_wording(cls, wording: Wording) -> "Sentence":
        values = {
            name: value if isinstance(value, str) else [cls(part.template, **part.values) for part in value]
            for name, value in wording.values.items()
        }
        return cls(wording.template, **values)

    def wording(self) -> Wording:
        values = {
            name: value if isinstance(value, str) else [part.phrase() for part in value]
            for name, value in self.values.items()
        }
        return Wording(self.template, values)

    def phrase(self) -> Phrase:
        return Phrase(
            self.template, {name: each for name, each in self.values.items() if isinstance(each, str)}
        )
