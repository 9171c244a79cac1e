"""The `source` commands, which add, change, list and remove sources."""

from typing import Any

import click
import msgspec
from msgspec.structs import replace

from hookscope.cli.common import (
    confirm,
    given,
    json_option,
    open_workspace,
    print_json,
    print_table,
    say,
    typed_secret,
    yes_option,
)
from hookscope.i18n import _
from hookscope.model.source import NO_VENDOR, Source
from hookscope.usecases.sources.manage import (
    all_sources,
    remove_source,
    reverify_source,
    source_named,
)
from hookscope.usecases.sources.secret_input import trimmed_secret
from hookscope.usecases.sources.setup import Credentials, set_up_source

_SETTINGS: list[click.Parameter] = [
    click.Option(["--company-id"], metavar="ID", help="Refuse events for any other company."),
    click.Option(["--environment"], metavar="E", help="Refuse events from any other environment."),
    click.Option(["--api-url"], metavar="ORIGIN", help="Where the vendor's API is."),
    click.Option(["--api-key-env"], metavar="VAR", help="The environment variable that holds the API key."),
    click.Option(["--forward", "forward_url"], metavar="URL", help="Forward verified deliveries here."),
    click.Option(["--forward-repeats/--no-forward-repeats"], default=None, help="Forward repeats too."),
    click.Option(["--forward-unverified/--no-forward-unverified"], default=None, help="And unverified ones."),
    click.Option(["--event-field"], metavar="FIELD", help="The event's id, by which repeats are found."),
    click.Option(["--document-field"], metavar="FIELD", help="The body's document id, such as data.id."),
    click.Option(["--order-field"], metavar="FIELD", help="The time or number that orders events."),
    click.Option(["--signed-url"], metavar="URL", help="The URL that the vendor calls, if it signs that."),
    click.Option(
        ["--set", "values"],
        metavar="KEY=VALUE",
        multiple=True,
        help="A setting of this vendor. For a secret one, give only KEY, and the value on standard input.",
    ),
    click.Option(
        ["--set-env", "variables"], metavar="KEY=VAR", multiple=True, help="A secret setting's variable."
    ),
]


@click.group("source")
def source_command() -> None:
    """Add, change and remove sources."""


@source_command.command(params=[*_SETTINGS])
@click.argument("name")
@click.option(
    "--vendor", required=True, metavar="V", help="One of those that `hookscope vendors` lists, or none."
)
@click.option("--adopt", is_flag=True, help="Take over what the inbox holds for /NAME.")
def add(name: str, adopt: bool, **settings: Any) -> None:
    """Add a source, which receives at /NAME."""
    credentials = _take_credentials(settings)
    source = Source(name, **given(settings))
    set_up_source(open_workspace(), source, credentials, new=True, adopt=adopt)
    say(_("Added {name}. It receives at /{name}.").format(name=source.name))


@source_command.command(params=[*_SETTINGS])
@click.argument("name")
@click.option("--vendor", metavar="V")
def edit(name: str, **settings: Any) -> None:
    """Change a source. An empty value clears a setting."""
    workspace, credentials = open_workspace(), _take_credentials(settings)
    source = replace(source_named(workspace, name), **given(settings))
    set_up_source(workspace, source, credentials, new=False)
    say(_("Changed {name}.").format(name=name))


@source_command.command("judge")
@click.argument("name")
def reverify(name: str) -> None:
    """Judge a source's deliveries again, as after a change to its vendor's profile."""
    reverify_source(open_workspace(), name)
    say(_("Judged the deliveries of {name} again.").format(name=name))


@source_command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the sources."""
    found = all_sources(open_workspace())
    if as_json:
        print_json(map(msgspec.to_builtins, found))
    else:
        rows = (
            [
                each.name,
                f"{each.vendor} (sandbox)" if each.sandbox else each.vendor or NO_VENDOR,
                each.company_id,
                each.environment,
                each.forward_url,
            ]
            for each in found
        )
        print_table(["NAME", "VENDOR", "COMPANY", "ENVIRONMENT", "FORWARDS TO"], rows)


@source_command.command()
@click.argument("name")
@click.option("--with-deliveries", is_flag=True, help="Delete its deliveries too.")
@yes_option
def remove(name: str, with_deliveries: bool, yes: bool) -> None:
    """Remove a source and its secrets."""
    workspace = open_workspace()
    source_named(workspace, name)
    if with_deliveries:
        question = _("Remove {name}, its secrets and its deliveries for good?")
    else:
        question = _("Remove {name} and its secrets for good?")
    confirm(question.format(name=name), yes)
    remove_source(workspace, name, with_deliveries=with_deliveries)
    say(_("Removed {name}.").format(name=name))


def _take_credentials(options: dict[str, Any]) -> Credentials:
    """Removes the options that are no field of a source, and returns what they give."""
    values = [each.partition("=") for each in options.pop("values")]
    variables = [each.partition("=") for each in options.pop("variables")]
    return Credentials(
        api_key_variable=options.pop("api_key_env"),
        settings={
            name: value if equals else trimmed_secret(typed_secret()) for name, equals, value in values
        },
        setting_variables={name: variable for name, _equals, variable in variables},
    )
