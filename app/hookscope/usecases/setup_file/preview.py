"""What a user is told before a set-up file is applied: above all, where deliveries and keys would go."""

import os
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Struct

from hookscope.http_client.urls import checked_url, is_loopback, whole_url
from hookscope.i18n import _
from hookscope.masking.marker import MASK
from hookscope.model.source import Source
from hookscope.text import visible
from hookscope.usecases.forwarding.destinations import all_destinations
from hookscope.usecases.setup_file.changes import SetupChange, changes_between
from hookscope.usecases.setup_file.merge_destinations import host_header, missing_from
from hookscope.usecases.setup_file.merge_sources import key_origin
from hookscope.usecases.setup_file.own_files import OwnFiles
from hookscope.usecases.setup_file.redaction import Redactor
from hookscope.usecases.setup_file.schema import Table, leaves
from hookscope.usecases.setup_file.snapshot import log_settings
from hookscope.usecases.sources.manage import all_sources
from hookscope.usecases.sources.secrets import api_key_of, secrets_of
from hookscope.usecases.sources.settings import held_secret_settings
from hookscope.usecases.workspace import Workspace


class SetupPreview(Struct, frozen=True):
    """All that applying a set-up file does. With no `changes`, it does nothing."""

    urls: list[SetupChange]
    variables: list[SetupChange]
    notes: list[str]
    changes: list[SetupChange]
    to_supply: list[str]

    def sections(self) -> list[tuple[str, list[SetupChange]]]:
        """Returns the headings and their entries, in order. Each text is one visible line."""
        sections = [
            (_("Deliveries or keys would go to"), self.urls),
            (_("Environment variables that would be read"), self.variables),
            (_("Take note"), [SetupChange(each, []) for each in self.notes]),
            (_("Changes"), self.changes),
            (_("To supply afterwards"), [SetupChange(each, []) for each in self.to_supply]),
        ]
        return [
            (heading, [SetupChange(visible(each.title), [*map(visible, each.details)]) for each in entries])
            for heading, entries in sections
            if entries
        ]


class SetupComparison:
    """Compares a workspace, into which a file has been merged, with what it was before."""

    def __init__(
        self,
        workspace: Workspace,
        given: Table,
        before: Table,
        origins: dict[str, str | None],
        files: OwnFiles,
    ) -> None:
        self._workspace, self._given, self._before = workspace, given, before
        self._origins, self._files = origins, files
        self._after = log_settings(workspace) | {
            "profiles": before["profiles"] | files.profiles,
            "scenarios": before["scenarios"] | files.scenarios,
        }
        self._sources = [each for each in all_sources(workspace) if each.name in given["sources"]]

    def preview(self, notes: list[str]) -> SetupPreview:
        changes = list(changes_between(self._before, self._after, Redactor().setup(self._before)))
        variables = _grouped(self._variables())
        unset = [
            _("Set {variable} before starting Hookscope.").format(variable=each.title)
            for each in variables
            if not os.environ.get(each.title)
        ]
        notes = [*notes, *self._profile_notes()]
        return SetupPreview(_grouped(self._urls()), variables, notes, changes, [*self._missing(), *unset])

    def _urls(self) -> Iterator[tuple[str, str]]:
        for source in self._sources:
            own = self._before.get("sources", {}).get(source.name, {}).get("destinations", {})
            entry = self._given["sources"][source.name]
            for each in all_destinations(self._workspace, source.name):
                written = entry["destinations"].get(each.name, {}).get("url", "")
                use = _("deliveries of {source}, by its destination {name}")
                if self._sends_secret(source):
                    use = _("deliveries of {source} and the secret in them, by its destination {name}")
                use = use.format(source=source.name, name=each.name)
                use += f" (Host: {host})" if (host := host_header(each)) else ""
                yield _shown(each.url, written), _marked(use, own.get(each.name, {}).get("url") != each.url)
            if not source.sandbox and (origin := key_origin(self._workspace, source)):
                use = _("the API key of {source}").format(source=source.name)
                written = entry.get("api_url") or self._files.api_urls.get(source.vendor or "", "")
                yield _shown(origin, written), _marked(use, self._origins.get(source.name) != origin)
            if source.signed_url:
                use = _("the public URL that the vendor of {source} calls").format(source=source.name)
                yield _shown(source.signed_url, entry.get("signed_url", "")), use
        for name, table in self._given["profiles"].items():
            if url := self._files.api_urls.get(name.lower()):
                use = _("API keys, by the profile {name}").format(name=name)
                yield _shown(url, table.get("api", {}).get("url", url)), use

    def _variables(self) -> Iterator[tuple[str, str]]:
        for source in self._sources:
            name, entry = source.name, self._after["sources"][source.name]
            for each in entry.get("secrets", ()):
                if "env" in each:
                    yield each["env"], _("a signing secret of {source}").format(source=name)
            if variable := entry.get("api_key_env"):
                origin = key_origin(self._workspace, source)
                use = _("the API key of {source}, sent to {host}") if origin else _("the API key of {source}")
                yield variable, use.format(source=name, host=origin and _host(origin))
            for setting, variable in entry.get("settings_env", {}).items():
                yield variable, _("the setting {name} of {source}").format(name=setting, source=name)
            for destination, each in entry.get("destinations", {}).items():
                if variable := each.get("secret_env"):
                    use = _("the secret with which {name} signs for {host}")
                    if self._sends_secret(source):
                        use = _("the secret of {name}, sent as it is to {host}")
                    yield variable, use.format(name=f"{name}/{destination}", host=_host(each["url"]))

    def _sends_secret(self, source: Source) -> bool:
        """Returns whether a source's deliveries carry the secret itself, in place of a signature."""
        profile = self._workspace.vendors.get(source.vendor)
        return profile is not None and any(each.algorithm == "token" for each in profile.schemes)

    def _profile_notes(self) -> Iterator[str]:
        if any(self._before[kind] != self._after[kind] for kind in ("profiles", "scenarios")):
            yield _("Profiles and scenarios are shared by all your workspaces.")
        for vendor in sorted(self._files.withheld & self._files.api_urls.keys()):
            yield _(
                "The API URL in the profile {name} is given only to this file's sources, so that no other "
                "source's key goes to it."
            ).format(name=vendor)

    def _missing(self) -> Iterator[str]:
        workspace = self._workspace
        for source in self._sources:
            name, entry = source.name, self._given["sources"][source.name]
            supply, had = entry.get("supply", ()), self._before.get("sources", {}).get(name, {})
            if "secret" in supply and all(each.retired_at for each in secrets_of(workspace, source)):
                yield _("Add the signing secret of {source}.").format(source=name)
            wants_key = "api_key" in (*supply, *had.get("supply", ())) or "api_key_env" in had
            if wants_key and api_key_of(workspace, source) is None:
                yield _("Enter the API key of {source}.").format(source=name)
            own = dict(leaves(self._after["sources"][name]))
            held = {f"settings.{each}" for each in held_secret_settings(workspace, name)}
            redacted = [key for key, value in leaves(entry | {"destinations": {}}) if MASK in str(value)]
            for key in (*redacted, *(each for each in supply if each.startswith("settings."))):
                if key not in own and key not in held:
                    yield _("Give {source} its {key}.").format(source=name, key=key.removeprefix("settings."))
            for each in all_destinations(workspace, name):
                yield from missing_from(each, entry["destinations"].get(each.name, {}))
        for kind in ("filters", "profiles", "scenarios"):
            for name in self._given[kind]:
                if MASK in str(self._after.get(kind, {}).get(name)):
                    yield _("REDACTED stands for a credential in {key}.").format(key=f"{kind}.{name}")
        for each in self._after.get("expect", ()):
            if MASK in str(each):
                yield _("REDACTED stands for a credential in {key}.").format(key=each["name"])


def _grouped(uses: Iterator[tuple[str, str]]) -> list[SetupChange]:
    grouped: dict[str, list[str]] = {}
    for subject, use in uses:
        grouped.setdefault(subject, []).append(use)
    return [SetupChange(subject, each) for subject, each in grouped.items()]


def _marked(use: str, is_new: bool) -> str:
    return (_("new: {use}") if is_new else _("as now: {use}")).format(use=use)


def _shown(url: str, written: str) -> str:
    """Returns a URL whole if the file spells it out, and else without the user's own credentials."""
    text = url
    if url.rstrip("/") != whole_url(written).rstrip("/"):
        text = whole_url(written) if MASK in written else Redactor().url(url)
    return (
        text if is_loopback(url) else _("{url}  (not this machine: {host})").format(url=text, host=_host(url))
    )


def _host(url: str) -> str:
    """Returns a URL's host as DNS has it, which gives away letters that only look like others."""
    host = checked_url(url).hostname or ""
    with suppress(UnicodeError):
        return host.encode("idna").decode()
    return ascii(host)
