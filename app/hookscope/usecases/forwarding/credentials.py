"""A destination's own secret and its extra headers, whose credentials are kept as secrets."""

import re
from collections.abc import Iterable, Sequence
from contextlib import ExitStack

from msgspec import Struct
from msgspec.structs import replace

from hookscope.content.editable_request import parse_header_line
from hookscope.errors import HookscopeError
from hookscope.http_client.wire import CONNECTION_HEADERS
from hookscope.i18n import _
from hookscope.masking.names import is_credential
from hookscope.model.clock import now_ms
from hookscope.model.destination import Destination, ExtraHeader
from hookscope.model.message import Headers
from hookscope.model.source import Key, Purpose, Secret, Source, Storage
from hookscope.store import sources as source_store
from hookscope.usecases.sources.secret_input import checked_variable
from hookscope.usecases.sources.secrets import (
    checked_secret,
    remove_secret,
    reveal_secret,
    secrets_of,
    store_value,
)
from hookscope.usecases.workspace import Workspace

KEPT_VALUE = "••••••"
"""Stands for a credential's value. Given back as a header's value, it keeps the one that is stored."""


class DestinationSecrets(Struct, frozen=True):
    """What is typed along with a destination, and may be secret. Whatever is None stays as it is."""

    header_lines: Sequence[str] | None = None
    """All its headers, each as `Name: value`."""
    secret: str | None = None
    variable: str | None = None
    """The variable that holds its secret. If this or `secret` is empty, it stops having a secret."""

    def __repr__(self) -> str:
        return "DestinationSecrets()"


def header_lines(destination: Destination) -> list[str]:
    """Returns a destination's headers as they may be shown."""
    return [
        f"{each.name}: {KEPT_VALUE if each.secret_id else each.value}".rstrip()
        for each in destination.headers
    ]


def secret_of(workspace: Workspace, destination: Destination) -> Secret | None:
    return next(iter(_secrets(workspace, [destination.secret_id])), None)


def own_key(workspace: Workspace, destination: Destination) -> Key | None:
    """Returns a destination's own signing key if it has one, and raises if that cannot be read."""
    if destination.secret_id is None:
        return None
    key = _key(workspace, destination.secret_id)
    return replace(key, secret=replace(key.secret, key_id=destination.key_id))


def extra_headers(workspace: Workspace, destination: Destination) -> Headers:
    """Returns a destination's headers with their values, and raises if a credential cannot be read."""
    return tuple(
        (
            each.name.encode(),
            ((each.secret_id and _key(workspace, each.secret_id).value) or each.value).encode(),
        )
        for each in destination.headers
    )


def _key(workspace: Workspace, secret_id: int) -> Key:
    for secret in _secrets(workspace, [secret_id]):
        return Key(secret, reveal_secret(workspace, secret))
    raise HookscopeError(_("A secret of this destination has been removed. Edit it, and enter that again."))


def with_secret(
    workspace: Workspace, source: Source, destination: Destination, typed: DestinationSecrets, undo: ExitStack
) -> Destination:
    """Stores or drops the typed signing secret. `undo` is given what takes a stored one out again."""
    if typed.secret:
        where = store_value(workspace, checked_secret(workspace, source, typed.secret))
    elif typed.variable:
        where = Storage.ENVIRONMENT, checked_variable(typed.variable)
    elif "" in (typed.secret, typed.variable):
        return replace(destination, secret_id=None, key_id=None)
    else:
        return destination
    secret_id = _keep(workspace, destination, destination.name, Purpose.DESTINATION, where, undo)
    # The vendor's key id changes with each rotation, so the handler keeps seeing today's.
    todays = [each.key_id for each in secrets_of(workspace, source) if not each.retired_at]
    return replace(destination, secret_id=secret_id, key_id=destination.key_id or (todays or [None])[-1])


def extra_header(workspace: Workspace, destination: Destination, line: str, undo: ExitStack) -> ExtraHeader:
    """Reads a typed header, and stores its value as a secret if it is a credential."""
    name, value = (part.decode() for part in parse_header_line(line.strip().encode("utf-8", "replace")))
    if name.lower().encode() in CONNECTION_HEADERS - {b"host"}:
        raise HookscopeError(_("{name} belongs to the connection, so it cannot be set.").format(name=name))
    if not value.replace("\t", " ").isprintable():
        raise HookscopeError(
            _("The value of {name} holds a character that cannot be seen.").format(name=name)
        )
    if value == KEPT_VALUE:
        for kept in destination.headers:
            if kept.secret_id and kept.name.lower() == name.lower():
                return replace(kept, name=name)
        raise HookscopeError(_("Type the value of {name} again.").format(name=name))
    if not value or not (is_credential(name) or re.match(r"(?i)(bearer|basic) ", value)):
        return ExtraHeader(name, value)
    label, where = f"{destination.name}: {name}", store_value(workspace, value)
    return ExtraHeader(name, secret_id=_keep(workspace, destination, label, Purpose.HEADER, where, undo))


def _keep(
    workspace: Workspace,
    destination: Destination,
    label: str,
    purpose: Purpose,
    where: tuple[Storage, str],
    undo: ExitStack,
) -> int:
    """Records a stored value as a secret of the destination's source, and returns its id."""
    undo.callback(workspace.vault.forget, *where)
    secret = source_store.add_secret(
        workspace.log, Secret(0, destination.source, label, *where, now_ms(), purpose)
    )
    undo.callback(source_store.delete_secret, workspace.log, secret.id)
    return secret.id


def _secrets(workspace: Workspace, ids: Iterable[int | None]) -> list[Secret]:
    wanted = set(ids)
    return [each for each in source_store.all_secrets(workspace.log) if each.id in wanted]


def remove_secrets(workspace: Workspace, ids: Iterable[int]) -> None:
    for secret in _secrets(workspace, ids):
        remove_secret(workspace, secret)
