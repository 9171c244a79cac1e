"""Sample traffic, for a first look with no account anywhere. It is signed, and sent over real HTTP."""

from hookscope.errors import HookscopeError
from hookscope.model.source import Source, source_url
from hookscope.scenarios.twists import Twist
from hookscope.usecases.demo_run import add_sample_run
from hookscope.usecases.scenarios.catalog import scenario_named
from hookscope.usecases.scenarios.play import plan_scenario, play_scenario
from hookscope.usecases.sources.manage import add_source, free_source_name
from hookscope.usecases.sources.secrets import add_secret
from hookscope.usecases.subscriptions.api_access import api_of
from hookscope.usecases.subscriptions.create_rotate import UnsavedSecret, create_subscription
from hookscope.usecases.subscriptions.sandbox import issue_document, make_sandbox_key, sandbox_sources
from hookscope.usecases.subscriptions.send_test import send_test
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.signing.signature import random_secret

# Vendor, scenario, and the deliveries to make: each an event's number, with a twist or without.
_DEMO: list[tuple[str, str, list[int | tuple[int, Twist]]]] = [
    ("apifact", "accepted", [1, 2, 3, 4]),
    ("cufy", "accepted", [1, (2, Twist.TAMPER), 2, 3]),
    ("notta", "test", []),
    ("apifact", "ambiguous", [(1, Twist.STALE), 1, 2]),
    ("notta", "accepted", [2, 4, 1, (4, Twist.DUPLICATE), 3]),
]


def send_first_sample(workspace: Workspace, receiver_url: str) -> Source:
    """Adds a source with a made-up secret, and sends it the events of one accepted invoice."""
    source = add_source(workspace, Source(free_source_name(workspace, "sample"), "notta"))
    add_secret(workspace, source, random_secret(workspace.vendors.require(source.vendor).signature))
    plan = plan_scenario(scenario_named(workspace, source, "accepted"))
    for sent in play_scenario(workspace, source, plan, source_url(receiver_url, source.name)):
        if sent.response.error:
            raise HookscopeError(sent.response.error)
    return source


def play_demo(workspace: Workspace, receiver_url: str) -> None:
    """Subscribes at the running sandbox as a user would, and has it deliver with every kind of mishap.

    A finished QA run goes into the log first.
    """
    by_vendor = sandbox_sources(workspace)
    subscribed = {vendor: _subscribe(workspace, source, receiver_url) for vendor, source in by_vendor.items()}
    add_sample_run(workspace, by_vendor["notta"])
    for vendor, scenario, picks in _DEMO:
        source = by_vendor[vendor]
        if scenario == "test":
            send_test(workspace, source, subscribed[vendor])
        else:
            script = [(pick, None) if isinstance(pick, int) else pick for pick in picks]
            issue_document(workspace, source, scenario, script)
    workspace.drain_spool()


def _subscribe(workspace: Workspace, source: Source, receiver_url: str) -> str | None:
    api, url = api_of(workspace, source), source_url(receiver_url, source.name)
    if not api.calls.create:
        return make_sandbox_key(workspace, source, url).subscription_id
    return create_subscription(workspace, source, url, api.events, _raise_unsaved).subscription_id


def _raise_unsaved(unsaved: UnsavedSecret) -> None:
    raise HookscopeError(unsaved.reason)
