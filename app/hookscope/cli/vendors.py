"""The `vendors` commands, which list vendor profiles and detect a new one from a delivery."""

import click

from hookscope.cli.common import delivery_id, open_workspace, print_table, say, typed_secret
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.sources.detect_vendor import detect_profile, save_vendor
from hookscope.vendors.payload import split_field
from hookscope.vendors.signing.scheme import Scheme


@click.group("vendors", invoke_without_command=True)
@click.pass_context
def vendors_command(context: click.Context) -> None:
    """List the vendors. Exits with 1 if a profile of yours is bad."""
    if context.invoked_subcommand:
        return
    workspace = open_workspace()
    profiles = workspace.vendors.by_title()
    print_table(
        ["NAME", "TITLE", "SIGNATURE", "CONFIRMED"],
        ([name, each.title, _place(each.signature), each.confirmed] for name, each in profiles),
    )
    legend = _(
        "sdk: checked against the vendor's own SDK. library: against another party's library. "
        "docs: only read in its docs or source. None was compared with a live delivery."
    )
    say("\n" + legend)
    say(_("Your own profiles go in {path}.").format(path=workspace.folders.vendors))
    if workspace.vendors.problems:
        raise HookscopeError(" ".join(workspace.vendors.problems.values()))


def _place(scheme: Scheme) -> str:
    """Names the signature's header, or its field without the path that leads to it."""
    return (
        scheme.header[0]
        if scheme.header
        else _("{name} (a field)").format(name=split_field(scheme.place)[-1])
    )


@vendors_command.command()
@click.argument("number", metavar="ID", type=delivery_id)
@click.argument("name")
@click.option("--event-id", metavar="FIELD")
@click.option("--event-type", metavar="FIELD")
@click.option("--document-id", metavar="FIELD")
@click.option("--order", metavar="FIELD")
def learn(number: int, name: str, **fields: str | None) -> None:
    """Write the profile that reproduces a delivery's signature. The secret is read from standard input."""
    workspace = open_workspace()
    detected = detect_profile(
        inspect(workspace, number), typed_secret(), profiles=workspace.vendors.profiles.values()
    )
    chosen = detected.guesses | {role: field for role, field in fields.items() if field is not None}
    path = save_vendor(workspace, name, detected.scheme, chosen)
    say(detected.recipe)
    if detected.known:
        names = ", ".join(each.name for each in detected.known)
        say(_("Hookscope knows vendors that sign this way: {names}.").format(names=names))
    for role, field in chosen.items():
        say(f"{role}: {field}")
    say(_("Saved {path}.").format(path=path))
