"""Imports the modules that need `cryptography` on first use: it is slow, and most runs need none."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hookscope.vendors.signing.key_pairs import KeyPair
    from hookscope.vendors.signing.message_signatures import MessageSignatures


def key_pairs() -> "type[KeyPair]":
    from hookscope.vendors.signing.key_pairs import KeyPair

    return KeyPair


def rfc9421() -> "type[MessageSignatures]":
    from hookscope.vendors.signing.message_signatures import MessageSignatures

    return MessageSignatures
