"""Summarising, verifying again and removing the imports that are in the log."""

from collections import Counter
from collections.abc import Sequence
from functools import partial

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _, ngettext
from hookscope.model.delivery import Delivery
from hookscope.model.progress import Progress, no_progress
from hookscope.model.request import Arrival
from hookscope.model.restoration import Paste, Reading, Restoration
from hookscope.model.source import IMPORT_PREFIX
from hookscope.model.verdict import PASSING, Verdict
from hookscope.store import counts as count_store
from hookscope.store import deletion, deliveries, explanations, flags, imports, pastes, search
from hookscope.store.database import Log, sql_in
from hookscope.text import format_count
from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.deliveries.overview import overview
from hookscope.usecases.deliveries.reverify import reverify_each
from hookscope.usecases.diagnosis.verdict_text import state_label
from hookscope.usecases.import_export.import_verify import CheckedImport, ImportVerifier, VerifyWith
from hookscope.usecases.import_export.signed_reading import ImportedRequest
from hookscope.usecases.sources.tokens import TokenUnavailable, with_tokens
from hookscope.usecases.sources.typed_secrets import forget_typed_secrets
from hookscope.usecases.workspace import Workspace

_MAX_LISTED = 10


class ImportSummary(Struct, frozen=True):
    group: str
    ids: Sequence[int]
    failed: Sequence[int]
    verdicts: dict[Verdict, int]
    with_another_body: Sequence[int] = ()

    @property
    def summary(self) -> str:
        counts = ", ".join(
            state_label(verdict) + f" {format_count(count)}" * (len(self.ids) > 1)
            for verdict, count in self.verdicts.items()
        )
        text = ngettext(
            "{count} delivery in {group}: {verdicts}.",
            "{count} deliveries in {group}: {verdicts}.",
            len(self.ids),
        )
        text = text.format(count=format_count(len(self.ids)), group=self.group, verdicts=counts)
        if (
            self.with_another_body and len(self.ids) > 1
        ):  # A lone delivery is shown whole, and says so itself.
            more = _("The text holds a second body, which the signature does not fit, for: {deliveries}.")
            listed = ", ".join(f"#{each}" for each in self.with_another_body[:_MAX_LISTED])
            text += " " + more.format(deliveries=listed + "…" * (len(self.with_another_body) > _MAX_LISTED))
        return text


def import_summary(workspace: Workspace, group: str) -> ImportSummary:
    log = workspace.log
    verdicts: Counter[Verdict] = Counter()
    for total in count_store.all_counts(log):
        if total.source == group:
            verdicts[total.verdict] += total.count
    failed = search.of_source(log, group, sorted(set(Verdict) - PASSING))
    ids, doubled = search.of_source(log, group), imports.with_another_body(log, group)
    return ImportSummary(group, ids, failed, dict(verdicts.most_common()), doubled)


def import_named(workspace: Workspace, name: str) -> str:
    """Returns the full name of an import, given with or without its prefix. Raises if there is none."""
    group, known = IMPORT_PREFIX + name.removeprefix(IMPORT_PREFIX), overview(workspace).imports
    if group in known:
        return group
    if known:
        message = _("There is no import named {name}. The imports are: {known}.")
    else:
        message = _("There is no import named {name}.")
    raise HookscopeError(message.format(name=name, known=", ".join(known)))


def remove_import(workspace: Workspace, name: str, progress: Progress = no_progress) -> None:
    group = import_named(workspace, name)
    delete_deliveries(workspace, search.of_source(workspace.log, group), progress)
    forget_typed_secrets(workspace, group)


def reverify_import(
    workspace: Workspace,
    name: str,
    verify_with: VerifyWith,
    progress: Progress = no_progress,
    *,
    focus: int | None = None,
) -> ImportSummary:
    """Checks every signature anew. With a typed secret, the causes of `focus` are searched for first."""
    log, group, verifier = (
        workspace.log,
        import_named(workspace, name),
        ImportVerifier(workspace, verify_with),
    )
    if not verifier.has_secret:
        raise HookscopeError(
            _("There is no secret to check with. Type one, or choose a source that has one.")
        )
    ids = sorted(search.of_source(log, group), key=lambda each: each != focus)
    withheld: list[int] = []

    def save(results: dict[int, tuple[CheckedImport, Arrival]]) -> None:
        changed = list(results)
        verifier.hold_typed_secret(group)
        with log.writing():
            explanations.forget(log, changed)
            pastes.forget(log, changed)
            for delivery_id, (checked, before) in results.items():
                if checked.arrival != before:
                    spans = verifier.secret_search.spans(checked.arrival.request)
                    pastes.replace_request(log, delivery_id, checked.arrival, spans)
                    withheld.extend([delivery_id] * bool(checked.arrival.withheld))
                save_findings(log, delivery_id, checked)
            deliveries.update_verifications(
                log, group, {each: results[each][0].verification for each in changed}
            )
            flags.flag_again(log, f"id IN {sql_in(changed)}")  # A case file's flags go with its verdicts.

    reverify_each(log, ids, partial(_verify_imported, workspace, verifier), save, progress)
    deletion.erase_old_copies(log, withheld)
    return import_summary(workspace, group)


def save_findings(log: Log, delivery_id: int, checked: CheckedImport) -> None:
    """Saves an imported delivery's provenance, causes and pasted text, in the caller's transaction."""
    imports.save_provenance(log, delivery_id, checked.provenance)
    explanations.record(log, delivery_id, checked.explanation)
    if checked.paste:
        pastes.save(log, delivery_id, checked.paste)


def _verify_imported(
    workspace: Workspace, verifier: ImportVerifier, delivery: Delivery, arrival: Arrival, progress: Progress
) -> tuple[CheckedImport, Arrival] | None:
    """Checks one delivery again, and returns it as it is now read and as it was."""
    recognised, profile = workspace.vendors.recognise(arrival.request), verifier.profile_for(arrival.request)
    settled = delivery.verdict not in (Verdict.UNVERIFIED, Verdict.MALFORMED)
    # A file may mix vendors. Checking one of them must not undo what is known of the others.
    if settled and recognised and profile and delivery.vendor == recognised.name != profile.name:
        return None
    provenance = imports.provenance_of(workspace.log, delivery.id)
    paste = pastes.of_delivery(workspace.log, delivery.id) or Paste(b"")
    try:
        as_sent = replace(arrival, request=with_tokens(workspace, arrival), withheld="")
    except TokenUnavailable:
        return None
    restored = tuple(each for each in Restoration if each in provenance.restored)
    readings = paste.readings or (Reading(as_sent.request.body, restored),)
    imported = ImportedRequest(as_sent, readings, provenance.restored, provenance.copied, paste.lookalikes)
    checked = verifier.check(imported, paste.text, provenance.origin, progress)
    if arrival.withheld and not checked.arrival.withheld:  # Another secret must not bring the token back.
        checked = checked._replace(arrival=arrival, paste=None)
    return checked, arrival
