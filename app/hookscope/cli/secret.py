"""The `secret` commands, which manage a source's signing secrets and API key."""

import os

import click

from hookscope.cli.common import (
    confirm,
    json_option,
    print_json,
    print_table,
    say,
    typed_secret,
    warn,
    yes_option,
)
from hookscope.cli.source_argument import open_source, source_argument
from hookscope.i18n import _
from hookscope.model.source import Secret
from hookscope.text import rfc3339
from hookscope.usecases.sources.key_pairs import handler_key, make_test_key_pair
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.sources.secret_problems import dismiss_interruptions, gone_secrets, unreadable_text
from hookscope.usecases.sources.secrets import (
    add_secret,
    add_secret_variable,
    last_verified_at,
    remove_secret,
    retire_secret,
    revive_secret,
    secret_numbered,
    secrets_of,
    set_api_key,
)
from hookscope.usecases.workspace import Workspace

_number = click.argument("number", metavar="ID", type=int)


@click.group("secret")
def secret_command() -> None:
    """Manage a source's signing secrets."""


@secret_command.command()
@source_argument
@click.option("--key-id", metavar="ID", help="Use it only for deliveries that name this key.")
@click.option("--env", "variable", metavar="VAR", help="Read it from this environment variable when needed.")
@click.option("--label", help="What to call it.")
def add(name: str, key_id: str | None, variable: str | None, label: str | None) -> None:
    """Add a secret, public key or certificate. Without --env it is read from standard input."""
    workspace, source = open_source(name)
    if variable is None:
        secret = add_secret(workspace, source, typed_secret(), key_id=key_id, label=label)
    else:
        secret = add_secret_variable(workspace, source, variable, key_id=key_id, label=label)
        if not os.getenv(secret.entry):
            warn(_("That variable is not set here. Set it where the receiver runs."))
    say(_("Added secret #{id} to {name}.").format(id=secret.id, name=name))


@secret_command.command("test-key")
@source_argument
def make_test_key(name: str) -> None:
    """Make a test key pair to sign with, and print its public key for your handler."""
    workspace, source = open_source(name)
    secret = make_test_key_pair(workspace, source)
    warn(
        _("Added secret #{id} to {name}. Give your handler this public key:").format(id=secret.id, name=name)
    )
    click.echo(handler_key(workspace, source, secret))


@secret_command.command("api-key")
@source_argument
def api_key(name: str) -> None:
    """Read the vendor's API key from standard input into the keyring."""
    workspace, source = open_source(name)
    set_api_key(workspace, source, typed_secret())
    say(_("Stored the API key of {name}.").format(name=name))


@secret_command.command("list")
@source_argument
@json_option
def list_(name: str, as_json: bool) -> None:
    """List a source's secrets, without their values."""
    workspace, source = open_source(name)
    secrets = secrets_of(workspace, source)
    records = [_json_record(workspace, secret) for secret in secrets]
    if as_json:
        print_json(records)
    else:
        headings = ["ID", "LABEL", "KEY ID", "KEPT IN", "ADDED", "RETIRED", "LAST VERIFIED"]
        print_table(headings, (list(record.values()) for record in records))
    gone = gone_secrets(workspace, secrets)
    for secret in secrets:
        if secret in gone or workspace.vault.is_locked(secret):
            warn(unreadable_text(workspace, secret))


@secret_command.command()
@source_argument
@_number
def reveal(name: str, number: int) -> None:
    """Print a secret's value, for your own handler. Of a test key pair, it prints the public key."""
    workspace, secret = _open_secret(name, number)
    click.echo(handler_key(workspace, source_named(workspace, name), secret))


@secret_command.command()
@source_argument
@_number
def retire(name: str, number: int) -> None:
    """From now on, let it verify only what was signed before."""
    retire_secret(*_open_secret(name, number))


@secret_command.command()
@source_argument
@_number
def revive(name: str, number: int) -> None:
    """Make a retired secret live again."""
    revive_secret(*_open_secret(name, number))


@secret_command.command()
@source_argument
@_number
@yes_option
def remove(name: str, number: int, yes: bool) -> None:
    """Delete a secret from the keyring."""
    workspace, secret = _open_secret(name, number)
    confirm(
        _("Delete “{label}” for good? The vendor will not show it again.").format(label=secret.label), yes
    )
    remove_secret(workspace, secret)


@secret_command.command()
@source_argument
def dismiss(name: str) -> None:
    """Stop warning that a rotation or a new subscription was interrupted."""
    workspace, source = open_source(name)
    dismiss_interruptions(workspace, source.name)
    say(_("Dismissed the warnings about {name}.").format(name=name))


def _open_secret(name: str, number: int) -> tuple[Workspace, Secret]:
    workspace, source = open_source(name)
    return workspace, secret_numbered(workspace, source, number)


def _json_record(workspace: Workspace, secret: Secret) -> dict[str, object]:
    times = {
        "created_at": secret.created_at,
        "retired_at": secret.retired_at,
        "last_verified_at": last_verified_at(workspace, secret),
    }
    known = {"id": secret.id, "label": secret.label, "key_id": secret.key_id, "storage": secret.storage}
    return {**known, **{name: time and rfc3339(time) for name, time in times.items()}}
