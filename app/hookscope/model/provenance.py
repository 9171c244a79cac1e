"""What is known of an imported delivery, beyond its bytes."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from hookscope.model.source import Source


class VerdictBasis(StrEnum):
    """What an import's verdict rests on. The log stores these values."""

    NOTHING = "nothing"
    SOURCE = "source"
    TYPED = "typed"
    """A secret that was typed for this once."""
    FILE = "file"
    """The word of a case file. Nothing was checked here."""


class OtherBody(Struct, frozen=True):
    """A second version of the body in a pasted text, which the signature does not fit."""

    follows: bool
    """It comes after the signed one in the text."""
    offset: int
    """Where in the signed body the two first differ."""


class Provenance(Struct, frozen=True, omit_defaults=True):
    """Where an imported delivery came from, and what it was verified with."""

    basis: VerdictBasis = VerdictBasis.NOTHING
    source: Source | None = None
    """The name and expectations of the source that verified it, here or where the case file was made."""
    secret_label: str | None = None
    """The label of the secret that gave the digest, where the case file was made."""
    origin: str | None = None
    """The scheme and host that it was sent to."""
    restored: tuple[str, ...] = ()
    """The `Restoration` codes of what was undone to get its bytes from the text that was pasted."""
    copied: bool = False
    """It came as text that a person may have copied, and not in a tool's own file."""
    changed_by_either: bool = False
    """Its body changed, and the text cannot tell whether the copy or the customer's system changed it."""
    has_pasted_text: bool = False
    test_key: bool = False
    """A test key pair signed it, so it is not the vendor's."""
    other_body: OtherBody | None = None


def verification_settings(source: Source) -> Source:
    """Returns a copy of the source with only the settings that affect verdicts and flags."""
    return replace(
        source, api_url=None, forward_url=None, forward_repeats=False, forward_unverified=False, sandbox=False
    )
