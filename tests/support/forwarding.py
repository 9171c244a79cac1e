"""What the tests of forwarding share."""

from hookscope.model.destination import Destination
from hookscope.usecases.forwarding.credentials import DestinationSecrets
from hookscope.usecases.forwarding.destinations import save_destination
from hookscope.usecases.replay.responses import send_history
from tests.support.logs import logged
from tests.support.traffic import eventually


def add_destination(workspace, url, name="app", source="notta", lines=None, secret=None, **settings):
    return save_destination(
        workspace, Destination(source, name, url, **settings), DestinationSecrets(lines, secret)
    )


def states(workspace):
    """The most pressing forwarding state of each delivery."""
    return [send_history(workspace, each.id).forward for each in logged(workspace)]


def settle(workspace, *expected):
    try:
        eventually(lambda: states(workspace) == list(expected), 8)
    except AssertionError:
        assert states(workspace) == list(expected)


def events(handler):
    """The ids of the events that reached a handler, in order."""
    return [each.body.split(b'"')[3].decode() for each in handler.received]
