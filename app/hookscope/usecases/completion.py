"""The names that a shell offers while a command is typed. Nothing here calls a vendor."""

from hookscope.usecases.deliveries.completion import complete_filter
from hookscope.usecases.deliveries.saved_filters import saved_filters
from hookscope.usecases.forwarding.destinations import all_destinations
from hookscope.usecases.runs.manage import all_runs
from hookscope.usecases.scenarios.catalog import scenarios_for
from hookscope.usecases.sources.manage import all_sources, source_named
from hookscope.usecases.subscriptions.manage import cached_subscriptions
from hookscope.usecases.workspace import Workspace
from hookscope.usecases.workspaces.manage import has_log


def known_names(workspace: Workspace, kind: str, source: str | None, typed: str) -> list[str]:
    """Returns the names of one kind of thing: of `source`, where they belong to one. It creates no log."""
    if kind == "vendor":
        return list(workspace.vendors.profiles)
    if not has_log(workspace.folders):
        return []
    match kind:
        case "source":
            return [each.name for each in all_sources(workspace)]
        case "saved filter":
            return [each.name for each in saved_filters(workspace)]
        case "run":
            return [each.name for each in all_runs(workspace)]
        case "destination":
            return [each.name for each in all_destinations(workspace, source)]
        case "filter":
            return _filter_terms(workspace, typed)
        case "scenario" if source:
            return list(scenarios_for(workspace, source_named(workspace, source)).scenarios)
        case "subscription" if source:
            return [each.id for each in cached_subscriptions(workspace, source_named(workspace, source))]
    return []


def _filter_terms(workspace: Workspace, typed: str) -> list[str]:
    """A shell puts a space after a lone offer, so a lone `source:` gives way to its values."""
    terms = [each.text for each in complete_filter(workspace, typed, len(typed))]
    if len(terms) == 1 and terms[0].endswith((":", ".")):
        return [each.text for each in complete_filter(workspace, terms[0], len(terms[0]))]
    return terms
