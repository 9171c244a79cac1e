"""Incidents: like failures of one source, one after another, told in a sentence."""

from msgspec import Struct

from hookscope.i18n import N_, _, ngettext
from hookscope.model.clock import now_ms
from hookscope.model.filter_text import filter_term
from hookscope.model.progress import Progress, no_progress
from hookscope.model.source import IMPORT_PREFIX
from hookscope.model.traffic import FailureKind
from hookscope.model.verdict import Verdict
from hookscope.store import failure_streaks, filters, search, traffic_index
from hookscope.store.failure_streaks import Streak
from hookscope.store.filters import Filter
from hookscope.store.traffic_counts import SplitFilter
from hookscope.text import format_count, rfc3339, visible
from hookscope.usecases.diagnosis.verdict_text import state_label
from hookscope.usecases.timeline.wording import Span
from hookscope.usecases.traffic.chart import prepare_traffic
from hookscope.usecases.traffic.period import clock_times
from hookscope.usecases.workspace import Workspace

_OF_EVERY = {
    FailureKind.REFUSED: N_("Every {source} delivery was refused from {start} to {end} ({count})"),
    FailureKind.INVALID: N_("Every {source} delivery failed verification from {start} to {end} ({count})"),
    FailureKind.UNANSWERED: N_("Every {source} delivery went without a 2xx from {start} to {end} ({count})"),
}
_OF_SOME = {
    FailureKind.REFUSED: N_("{count} of {total} {source} deliveries were refused from {start} to {end}"),
    FailureKind.INVALID: N_(
        "{count} of {total} {source} deliveries failed verification from {start} to {end}"
    ),
    FailureKind.UNANSWERED: N_(
        "{count} of {total} {source} deliveries went without a 2xx from {start} to {end}"
    ),
}


class Incident(Struct, frozen=True):
    """A streak of failures that is long enough to tell of."""

    streak: Streak
    source_title: str
    ended_by_secret: bool
    """A secret that verifies them was added before the source's next delivery."""

    @property
    def total(self) -> int:
        """How many deliveries the source had from the first failure to the last."""
        return self.streak.last_place - self.streak.first_place + 1

    @property
    def mended(self) -> bool:
        return self.streak.verified == self.streak.count

    @property
    def filter(self) -> str:
        """The filter that lists the source's deliveries from the first failure to the last."""
        return f"{filter_term('source', self.streak.source)} id:{self.streak.first_id}..{self.streak.last_id}"

    def sentence(self, *, dated: bool = False) -> str:
        """Says what happened. Unless `dated` is set, today's date is left out."""
        streak = self.streak
        start, end = clock_times(streak.first_at, streak.last_at, None if dated else now_ms())
        what = _((_OF_EVERY if streak.count == self.total else _OF_SOME)[streak.kind]).format(
            source=visible(self.source_title),
            start=start,
            end=end,
            count=format_count(streak.count),
            total=format_count(self.total),
        )
        return (
            _("{what}, until a secret was added.").format(what=what) if self.ended_by_secret else f"{what}."
        )

    def span(self, *, dated: bool = False) -> Span:
        """Returns the sentence with an icon. It is quiet once every delivery has verified."""
        sentence = self.sentence(dated=dated)
        return Span(sentence, "muted", "info") if self.mended else Span(sentence, "bad", "warning")

    @property
    def detail(self) -> str:
        """Says why they failed, and how many have verified since."""
        reason, verified = self.streak.reason, self.streak.verified
        if isinstance(reason, str):
            why = f"{state_label(Verdict(reason))}."
        elif reason is None or 200 <= reason < 300:
            why = _("The sender got no answer in time.")
        else:
            why = _("The answer was {status}.").format(status=reason)
        if self.mended:
            return f"{why} " + _("All have verified since.")
        since = ngettext("{count} has verified since.", "{count} have verified since.", verified)
        return f"{why} {since.format(count=format_count(verified))}" if verified else why

    def summary(self) -> dict[str, object]:
        """Returns the incident as `incidents --json` prints it."""
        streak = self.streak
        return {
            "source": streak.source,
            "kind": streak.kind.value,
            "reason": streak.reason,
            "first_at": rfc3339(streak.first_at),
            "last_at": rfc3339(streak.last_at),
            "count": streak.count,
            "total": self.total,
            "verified_since": streak.verified,
            "ended_by_secret": self.ended_by_secret,
            "filter": self.filter,
            "message": f"{self.sentence(dated=True)} {self.detail}",
        }


def find_incidents(
    workspace: Workspace, text: str = "", progress: Progress = no_progress, limit: int | None = None
) -> list[Incident]:
    """Returns the incidents during which a delivery of their source matches the filter, the latest first."""
    wanted, found = prepare_traffic(workspace, text, progress), []
    streaks = traffic_index.streaks(workspace.log, progress)
    for streak in sorted(streaks, key=lambda each: (each.last_at, each.last_id), reverse=True):
        progress(0, 0)
        if _matches(workspace, streak, wanted, progress):
            found.append(_incident(workspace, streak))
        if len(found) == limit:
            break
    return found


def _matches(workspace: Workspace, streak: Streak, wanted: SplitFilter, progress: Progress) -> bool:
    if streak.last_at < wanted.period.since or streak.first_at >= wanted.period.until:
        return False
    if not wanted.rest.clauses:
        return True
    own = Filter((*filters.parse(filter_term("source", streak.source), 0).clauses, *wanted.whole.clauses))
    with workspace.log.cancellable(progress):
        after, up_to = streak.first_id - 1, streak.last_id
        return bool(search.matching(workspace.log, own, limit=1, after=after, up_to=up_to, progress=progress))


def _incident(workspace: Workspace, streak: Streak) -> Incident:
    profile, added_at = workspace.vendors.get(streak.source), streak.secret_added_at
    ended = (
        added_at is not None and (failure_streaks.next_arrival(workspace.log, streak) or added_at) >= added_at
    )
    return Incident(streak, profile.title if profile else streak.source.removeprefix(IMPORT_PREFIX), ended)
