"""The scenarios on offer for a source: the built-in ones, and the user's own."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from hookscope.bundled import RESOURCES
from hookscope.errors import HookscopeError
from hookscope.i18n import N_, _
from hookscope.model.source import Source
from hookscope.scenarios.generic import generic_scenarios
from hookscope.scenarios.templates import Scenario, read_scenarios
from hookscope.text import visible
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.toml_files import toml_error, toml_files

_BUILT_IN_NAMES = frozenset(
    {N_("accepted"), N_("rejected"), N_("observed"), N_("ambiguous"), N_("failed"), N_("stuck"), N_("test")}
)


class ScenarioCatalog(Struct, frozen=True):
    scenarios: dict[str, Scenario]
    problems: list[str]
    """Why each of the user's files that is not in use was refused."""


def scenarios_for(workspace: Workspace, source: Source) -> ScenarioCatalog:
    """Returns the scenarios for a source's vendor, with its company and environment as defaults."""
    profile = workspace.vendors.require(source.vendor)
    found, problems = built_in_scenarios(profile), []
    for path in toml_files(workspace.folders.scenarios):
        try:
            own = read_scenarios(path)
            for vendor in {scenario.vendor for scenario in own}:
                _require_vendor(workspace, path, vendor)
            found += [scenario for scenario in own if scenario.vendor.lower() == profile.name]
        except HookscopeError as error:
            problems.append(str(error))
    return ScenarioCatalog(
        {scenario.name: _with_source_values(scenario, source) for scenario in found}, problems
    )


def built_in_scenarios(profile: Profile) -> list[Scenario]:
    path = RESOURCES / "scenarios" / f"{profile.name}.toml"
    return read_scenarios(path) if path.exists() else generic_scenarios(profile)


def scenario_label(name: str) -> str:
    """Returns a scenario's name in the user's language. A name that the user made up stays as it is."""
    return _(name) if name in _BUILT_IN_NAMES else visible(name)


def scenario_named(workspace: Workspace, source: Source, name: str) -> Scenario:
    catalog = scenarios_for(workspace, source)
    if name in catalog.scenarios:
        return catalog.scenarios[name]
    unknown = _("There is no scenario named {name}. For {source} there are: {known}.")
    known = ", ".join(catalog.scenarios)
    raise HookscopeError(
        " ".join([unknown.format(name=name, source=source.name, known=known), *catalog.problems])
    )


def _require_vendor(workspace: Workspace, path: Path, vendor: str) -> None:
    """Raises if a scenario file names an unknown vendor, so that a typo does not hide the file."""
    try:
        workspace.vendors.require(vendor.lower())
    except HookscopeError as error:
        raise toml_error(path, "vendor", str(error)) from None


def _with_source_values(scenario: Scenario, source: Source) -> Scenario:
    own = {"company_id": source.company_id, "environment": source.environment}
    return replace(scenario, values={name: own.get(name) or value for name, value in scenario.values.items()})
