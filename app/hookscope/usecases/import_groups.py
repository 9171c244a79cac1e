"""Imports that are in the log: how they came out, judging them again, and removing them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hookscope.errors import HookscopeError
from hookscope.language import _, ngettext
from hookscope.model.cause import Explanation
from hookscope.model.delivery import Judgement
from hookscope.model.progress import Progress, unwatched
from hookscope.model.source import IMPORT_PREFIX
from hookscope.model.verdict import ACCEPTED, Verdict
from hookscope.store import deliveries, explanations, flags, imports, search, tallies
from hookscope.store.log import among, in_chunks
from hookscope.text import counted
from hookscope.usecases import typed_secrets
from hookscope.usecases.import_checks import Check, Examiner, held_at
from hookscope.usecases.overview import overview
from hookscope.usecases.remarks import name_of
from hookscope.usecases.workspace import Workspace


class Imported(Struct, frozen=True):
    group: str
    ids: Sequence[int]
    failed: Sequence[int]
    verdicts: dict[Verdict, int]

    @property
    def summary(self) -> str:
        counts = ", ".join(f"{name_of(verdict)} {counted(count)}" for verdict, count in self.verdicts.items())
        text = ngettext(
            "{count} delivery in {group}: {verdicts}.",
            "{count} deliveries in {group}: {verdicts}.",
            len(self.ids),
        )
        return text.format(count=counted(len(self.ids)), group=self.group, verdicts=counts)


def summed_up(workspace: Workspace, group: str) -> Imported:
    log = workspace.log
    verdicts: Counter[Verdict] = Counter()
    for tally in tallies.tallies(log):
        if tally.source == group:
            verdicts[tally.verdict] += tally.count
    failed = search.of_source(log, group, sorted(set(Verdict) - ACCEPTED))
    return Imported(group, search.of_source(log, group), failed, dict(verdicts.most_common()))


def group_named(workspace: Workspace, name: str) -> str:
    """With its prefix or without."""
    group, known = IMPORT_PREFIX + name.removeprefix(IMPORT_PREFIX), overview(workspace).imports
    if group in known:
        return group
    if known:
        message = _("There is no import named {name}. The imports are: {known}.")
    else:
        message = _("There is no import named {name}.")
    raise HookscopeError(message.format(name=name, known=", ".join(known)))


def remove(workspace: Workspace, name: str, progress: Progress = unwatched) -> None:
    group = group_named(workspace, name)
    deliveries.delete(workspace.log, search.of_source(workspace.log, group), progress)
    typed_secrets.forget(workspace, group)


def judge_again(
    workspace: Workspace, name: str, check: Check, progress: Progress = unwatched, *, focus: int | None = None
) -> Imported:
    """Checks every signature anew. With a typed secret, the causes of `focus` are searched for first."""
    log, group, examiner = workspace.log, group_named(workspace, name), Examiner(workspace, check)
    if not examiner.has_secret:
        raise HookscopeError(
            _("There is no secret to check with. Type one, or choose a source that has one.")
        )
    ids = sorted(search.of_source(log, group), key=lambda each: each != focus)
    try:
        for places in in_chunks(range(len(ids)), progress):
            chunk = [ids[place] for place in places]
            judged = list(_judgements(workspace, examiner, chunk, held_at(progress, places[0], len(ids))))
            changed = [delivery_id for delivery_id, _judgement, _causes in judged]
            examiner.hold_typed_secret(group)
            with log.writing():
                deliveries.revise(log, group, [each[:2] for each in judged])
                explanations.forget(log, changed)
                for delivery_id, _judgement, explanation in judged:
                    origin = imports.provenance_of(log, delivery_id).origin
                    imports.note_provenance(log, delivery_id, examiner.provenance(origin))
                    explanations.record(log, delivery_id, explanation)
                flags.flag_again(log, f"id IN {among(changed)}")  # A case file's flags go with its verdicts.
    finally:
        flags.settle(log)
    return summed_up(workspace, group)


def _judgements(
    workspace: Workspace, examiner: Examiner, ids: Sequence[int], progress: Progress
) -> Iterator[tuple[int, Judgement, Explanation]]:
    for delivery, arrival in deliveries.with_arrivals(workspace.log, ids):
        judgement, recognised = examiner.judge(arrival), workspace.vendors.recognise(arrival.request)
        settled = delivery.verdict not in (Verdict.UNVERIFIED, Verdict.MALFORMED)
        # A file may mix vendors. Checking one of them must not undo what is known of the others.
        if not (settled and recognised and delivery.vendor == recognised.name != judgement.vendor):
            yield delivery.id, judgement, examiner.causes_to_keep(arrival, judgement, progress)
