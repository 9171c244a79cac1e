"""The SOURCE argument of the commands that act on one source."""

import click

from hookscope.cli.common import open_workspace
from hookscope.model.source import Source
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.workspace import Workspace

source_argument = click.argument("name", metavar="SOURCE")


def open_source(name: str) -> tuple[Workspace, Source]:
    workspace = open_workspace()
    return workspace, source_named(workspace, name)
