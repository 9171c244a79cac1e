"""Recognises the kinds of handshake that a handler can answer in a few lines."""

import json
import re
from typing import NamedTuple

from hookscope.vendors.payload import QUERY_FIELD
from hookscope.vendors.profile import Handshake

_QUERY = re.compile(r"\{query:([^{}]+)\}")
_VALUE = re.compile(r"\{(field|mac):([^{}]+)\}")


class QueryChallenge(NamedTuple):
    """An unsigned GET that wants one of its parameters back."""

    echoed: str
    token: str | None
    """The parameter that must hold the user's verify token."""


class ReplyValue(NamedTuple):
    """A field of a signed handshake that goes into the reply, as it is or as its HMAC."""

    key: str | None
    """Its key in a JSON reply. Without one, it is the whole reply."""
    field: str
    is_mac: bool


def query_challenge(handshake: Handshake) -> QueryChallenge | None:
    echoed, token = _QUERY.fullmatch(handshake.body), handshake.token_field
    is_plain = handshake.method == "GET" and not (handshake.signed or handshake.json or handshake.headers)
    if not (echoed and is_plain) or (
        token and not (token.startswith(QUERY_FIELD) and handshake.token_setting)
    ):
        return None
    return QueryChallenge(echoed[1], token and token.removeprefix(QUERY_FIELD))


def reply_values(handshake: Handshake) -> list[ReplyValue]:
    """Returns the reply to a signed POST that one field tells apart, or nothing if it needs more."""
    is_plain = handshake.signed and handshake.method in (None, "POST") and len(handshake.when) == 1
    if not is_plain or handshake.headers or handshake.present or handshake.token_field:
        return []
    try:
        layout = json.loads(handshake.body) if handshake.json else {None: handshake.body}
    except ValueError:
        return []
    plain_mac = (handshake.mac_key, handshake.mac_key_label, handshake.mac_digest) == ("{key}", None, "hex")
    values = []
    for key, text in layout.items() if isinstance(layout, dict) else ():
        value = _VALUE.fullmatch(text) if isinstance(text, str) else None
        if not value or value[2].startswith(QUERY_FIELD) or (value[1] == "mac" and not plain_mac):
            return []
        values.append(ReplyValue(key, value[2], value[1] == "mac"))
    return values
