"""Documents, each with its timeline, its state and its problems."""

import hashlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache, lru_cache

from msgspec import Struct
from msgspec.structs import replace

from hookscope.model.clock import now_ms
from hookscope.model.document import DocumentState, Problem
from hookscope.model.progress import Progress, no_progress
from hookscope.model.send_attempt import SendStatus
from hookscope.model.source import IMPORT_PREFIX
from hookscope.model.verdict import REPEAT, Flag
from hookscope.store import document_deliveries, document_index, send_attempts
from hookscope.store import subscriptions as subscription_store
from hookscope.store.document_deliveries import DocumentRef, Trait
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.expected_events import DocumentOutcome
from hookscope.vendors.profile import Profile
from hookscope.vendors.timeline import Certainty, Timeline, build_timeline
from hookscope.vendors.timeline_events import EventReader

_DOCUMENTS_AT_ONCE = 100
_ABSENT = {
    Certainty.MISSING: Problem.MISSING,
    Certainty.AWAITED: Problem.AWAITED,
    Certainty.NOT_SEEN: Problem.NOT_SEEN,
}
_CONFLICT, _LATE, _REPEAT = Flag.CONFLICT.value, Flag.OUT_OF_ORDER.value, REPEAT.value


class Unmet(Struct, frozen=True):
    """An expectation that a document fails: in a few words, and in a sentence that names it."""

    brief: str
    sentence: str


class Document(Struct, frozen=True):
    """All that one source has received about one invoice, order or other thing."""

    key: int
    """The `event_key` of its first delivery that counts."""
    source: str
    id: str
    vendor: str | None
    profile: Profile | None
    timeline: Timeline
    total: int
    """How many deliveries it has. The timeline holds a limited number of them."""
    partial: bool
    """It has too many events for the timeline to hold them all."""
    first_at: int
    last_at: int
    problems: dict[Problem, int]
    """How often it has each of its problems."""
    traits: frozenset[Trait]
    """The kinds of delivery that it has, for filters."""
    fragment: bool = False
    """It is from an import that holds too little to prove that anything is absent."""
    name_label: str = ""
    """The word for its name, such as "Folio", where the profile names it."""
    unmet: tuple[Unmet, ...] = ()
    sent_on: dict[int, SendStatus] = {}
    """What became of each delivery that was forwarded, by its id."""

    @property
    def name(self) -> str:
        """What people call it: its name if it has one, or else its id."""
        return self.timeline.name or self.id

    @property
    def outcome(self) -> DocumentOutcome:
        """The outcome of its latest state, by the vendor's order and not by arrival."""
        state = self.timeline.state
        return state.outcome if state else "open"

    @property
    def state(self) -> DocumentState:
        if not self.timeline.events:
            return DocumentState.UNVERIFIED
        if Problem.CONTRADICTORY in self.problems:
            return DocumentState.IN_DOUBT
        return DocumentState.UNFINISHED if self.timeline.unfinished else DocumentState(self.outcome)

    @property
    def took(self) -> int | None:
        """Milliseconds from its first event to its last."""
        times = self.timeline.times
        return max(times) - min(times) if times else None

    def elapsed(self, now: int) -> int | None:
        """Returns `took`, or for an unfinished document the time since its first event."""
        return now - min(self.timeline.times) if self.state is DocumentState.UNFINISHED else self.took

    @property
    def steps(self) -> tuple[tuple[str, ...], ...]:
        """Its event types, instant by instant. Those of one instant are in alphabetical order."""
        return tuple(tuple(sorted([each.type or "" for each in same])) for same in self.timeline.instants)

    @property
    def sequence(self) -> int:
        """A number that documents share if they went the same way."""
        return 0 if self.partial else _hashed(self.steps, self.timeline.verified)

    @property
    def claim(self) -> str | None:
        """What no other document may have. Only a verified event can claim it."""
        events = self.timeline.events if self.timeline.verified else ()
        return next((each.claim for each in events if each.claim), None)


def read_documents(
    workspace: Workspace, keys: Sequence[int], progress: Progress = no_progress
) -> Iterator[Document]:
    """Yields each document with its timeline. The `event_key` of any delivery of it serves as its key."""
    log = workspace.log
    for document in DocumentReader(workspace).by_keys(keys, progress):
        claim = document.claim
        if claim and document_index.has_rival(log, DocumentRef(document.id, document.source), claim):
            document.problems[Problem.NAME_REUSED] = 1
        ids = [each.delivery.id for event in document.timeline.events for each in event.attempts]
        document.sent_on.update(send_attempts.statuses(log, ids))
        yield document


class DocumentReader:
    """Derives documents from their own deliveries, by the settings and the time at which it was made.

    It does not compare one document with another. If `keep` gives fields for some event types, events hold
    those values in place of what the profile would read, which is much quicker.
    """

    def __init__(self, workspace: Workspace, keep: Mapping[str, Collection[str]] | None = None) -> None:
        log, vendors = workspace.log, workspace.vendors
        self._log, self._profile, self._now, self._keep = log, cache(vendors.get), now_ms(), keep or None
        self._name_fields = document_index.name_fields(log)
        self._subscribed = cache(lambda source: subscription_store.subscribed_events(log, source))
        self._known_until = cache(
            lambda source: (
                document_index.import_extent(log, source) if source.startswith(IMPORT_PREFIX) else self._now
            )
        )
        self._reader = cache(
            lambda vendor, name_field: (
                EventReader(None, None, keep) if keep else EventReader(vendors.get(vendor), name_field)
            )
        )

    def by_keys(self, keys: Sequence[int], progress: Progress = no_progress) -> Iterator[Document]:
        for start in range(0, len(keys), _DOCUMENTS_AT_ONCE):
            progress(start, len(keys))
            chunk = keys[start : start + _DOCUMENTS_AT_ONCE]
            refs = document_deliveries.refs_of(self._log, chunk)
            yield from self.by_refs([refs[key] for key in chunk if key in refs])

    def by_refs(self, refs: Sequence[DocumentRef]) -> Iterator[Document]:
        """Yields those of these documents that have a delivery."""
        for ref, summary, deliveries, captured in document_deliveries.read(self._log, refs, self._keep):
            opening = document_deliveries.opening(deliveries)
            name_field = self._name_fields.get(ref.source)
            reader = self._reader(opening.vendor, name_field)
            known_until = self._known_until(ref.source)
            timeline = build_timeline(reader, captured, self._subscribed(ref.source), known_until)
            if known_until != self._now:  # An import does not grow with time.
                timeline = replace(timeline, changes_at=None)
            if summary.partial:  # What seems absent may be among those left out.
                timeline = replace(timeline, absences=[])
            yield Document(
                opening.event_key,
                ref.source,
                ref.document_id,
                opening.vendor,
                self._profile(opening.vendor),
                timeline,
                summary.total,
                summary.partial,
                summary.first_at,
                summary.last_at,
                _count_problems(timeline),
                summary.traits,
                known_until is None,
                "" if name_field else reader.promises.name_label,
            )


def _count_problems(timeline: Timeline) -> dict[Problem, int]:
    if not timeline.events:
        return {Problem.UNVERIFIED: len(timeline.strays)}
    found = [_ABSENT[each.certainty] for each in timeline.absences]
    found += [Problem.STRAY] * len(timeline.strays) + [Problem.TOO_OFTEN] * len(timeline.too_often)
    for event in timeline.events:
        if not event.delivery.answered:
            found.append(Problem.UNANSWERED)
        if event.delivery.flag_bits & _LATE:
            found.append(Problem.OUT_OF_ORDER)
        for attempt in event.attempts:
            if attempt.delivery.flag_bits & _REPEAT:
                found.append(Problem.REPEAT)
            if attempt.delivery.flag_bits & _CONFLICT:
                found.append(Problem.CONFLICT)
    if timeline.contradiction:
        found.append(Problem.CONTRADICTORY)
    if timeline.unfinished:
        found.append(Problem.UNFINISHED)
    if not timeline.ordered:
        found.append(Problem.UNORDERED)
    return {problem: found.count(problem) for problem in set(found)}


@lru_cache(maxsize=256)
def _hashed(steps: tuple[tuple[str, ...], ...], verified: bool) -> int:
    return int.from_bytes(hashlib.sha256(ascii((steps, verified)).encode()).digest()[:6])
