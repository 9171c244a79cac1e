"""The --data-dir option, which every command and subcommand takes."""

from pathlib import Path

import click

_KEY = "hookscope.data_dir"


def _remember_data_dir(context: click.Context, _option: click.Parameter, folder: Path | None) -> None:
    if folder:
        context.meta[_KEY] = folder


data_dir_option = click.Option(
    ["--data-dir"],
    type=click.Path(file_okay=False, path_type=Path),
    callback=_remember_data_dir,
    expose_value=False,
    help="The folder that holds the log. Also HOOKSCOPE_DATA_DIR.",
)


def take_data_dir_anywhere(command: click.Command) -> click.Command:
    if data_dir_option not in command.params:
        command.params.append(data_dir_option)
        for subcommand in getattr(command, "commands", {}).values():
            take_data_dir_anywhere(subcommand)
    return command


def given_data_dir() -> Path | None:
    return click.get_current_context().meta.get(_KEY)
