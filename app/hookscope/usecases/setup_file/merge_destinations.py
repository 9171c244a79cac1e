"""Lays a set-up's destinations over a source's, inside the caller's transaction."""

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.masking.marker import MASK
from hookscope.model.destination import Destination
from hookscope.store import destinations as destination_store
from hookscope.usecases.forwarding.credentials import DestinationSecrets, header_lines, secret_of
from hookscope.usecases.forwarding.destinations import all_destinations, save_destination
from hookscope.usecases.setup_file.merge_sources import is_stored
from hookscope.usecases.setup_file.redaction import is_credential_header
from hookscope.usecases.setup_file.schema import DESTINATION_FIELDS, Table
from hookscope.usecases.setup_file.snapshot import header_values
from hookscope.usecases.sources.secret_input import checked_variable
from hookscope.usecases.workspace import Workspace


def merge_destination(
    workspace: Workspace, source: str, name: str, entry: Table, own_redacted: Table
) -> list[str]:
    """Adds or changes a destination, and returns what the user must be told of it.

    It is paused where it would send with a credential missing, or would take one to another URL.
    """
    own = next((each for each in all_destinations(workspace, source) if each.name == name), None)
    if not name or name != name.strip():
        raise HookscopeError(
            _("A destination's name has up to 64 letters, digits, dots, dashes and underscores.")
        )
    given = {key: value for key, value in entry.items() if key in DESTINATION_FIELDS}
    wanted, notes = replace(own or Destination(source, name, ""), **given), []
    secret = secret_of(workspace, wanted)
    variable = entry.get("secret_env") and checked_variable(entry["secret_env"])
    if variable and is_stored(secret):
        notes.append(stored_secret_stays(wanted.title, variable))
    if not variable or is_stored(secret) or (secret and secret.entry == variable):
        variable = None
    typed = DestinationSecrets(_merged_headers(wanted, entry.get("headers", {})), variable=variable)
    saved = save_destination(workspace, wanted, typed)

    moved = own is not None and (own.url, host_header(own)) != (saved.url, host_header(saved))
    if moved and (is_stored(secret) or MASK in str(own_redacted.get("headers"))):
        reason = _("{name} will be paused: once you resume it, the credentials it holds go to its new URL.")
    elif (own is None or (own.url, own.filter) != (saved.url, saved.filter)) and missing_from(saved, entry):
        reason = _("{name} will be paused. Resume it once you have supplied what it lacks.")
    else:
        return notes
    destination_store.update(workspace.log, replace(saved, paused=True, steps=0))
    return [*notes, reason.format(name=saved.title)]


def stored_secret_stays(name: str, variable: str) -> str:
    note = _("{name} keeps the secret that is stored for it, and does not read {variable}.")
    return note.format(name=name, variable=variable)


def missing_from(destination: Destination, entry: Table) -> list[str]:
    """Says what the file left out of a destination, and the destination still lacks."""
    held, name = {each.name.lower() for each in destination.headers}, destination.title
    missing = [
        _("Give {name} the value of its header {header}.").format(name=name, header=header)
        for header, value in entry.get("headers", {}).items()
        if MASK in value and header.strip().lower() not in held
    ]
    if MASK in destination.url:
        missing.append(_("Give {name} its whole URL: REDACTED stands for a credential.").format(name=name))
    if MASK in destination.filter:
        missing.append(_("Give {name} its whole filter: REDACTED stands for a credential.").format(name=name))
    if entry.get("supply") and destination.secret_id is None:
        missing.append(_("Give {name} the secret that it signs with.").format(name=name))
    return missing


def _merged_headers(destination: Destination, given: dict[str, str]) -> list[str]:
    """Returns a destination's header lines with the file's laid over them. A stored credential stays."""
    lines: dict[str, list[str]] = {}
    for header, line in zip(destination.headers, header_lines(destination), strict=True):
        lines.setdefault(header.name.lower(), []).append(line)
    stored = {each.name.lower() for each in destination.headers if each.secret_id}
    for name, value in given.items():
        if MASK in value or header_values(destination).get(name) == value:
            continue
        if is_credential_header(name, value):
            problem = _(
                'A set-up file holds no secret. Write {header} = "REDACTED", and enter it afterwards.'
            )
            raise HookscopeError(problem.format(header=name))
        if ":" in name:
            raise HookscopeError(_("A header's name holds no colon."))
        if name.strip().lower() not in stored:
            lines[name.strip().lower()] = [f"{name}: {value}"]
    return [line for each in lines.values() for line in each]


def host_header(destination: Destination) -> str:
    """Returns the Host header that a destination sets, which may choose another site at the same address."""
    return next((each.value for each in destination.headers if each.name.lower() == "host"), "")
