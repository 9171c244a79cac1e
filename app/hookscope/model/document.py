"""What Hookscope concludes about a document: its state and its problems."""

from collections.abc import Iterable
from enum import StrEnum


class DocumentState(StrEnum):
    """Where a document stands, from the least alarming state to the most."""

    ACCEPTED = "accepted"
    OPEN = "open"
    REJECTED = "rejected"
    NEEDS_PERSON = "needs_person"
    UNVERIFIED = "unverified"
    UNFINISHED = "unfinished"
    IN_DOUBT = "in_doubt"


STATE_NUMBERS = {state: number for number, state in enumerate(DocumentState)}


class Problem(StrEnum):
    """What can be wrong with a document, the worst first. `timeline --json` prints these codes."""

    CONTRADICTORY = "contradictory"
    CONFLICT = "conflict"
    NAME_REUSED = "name_reused"
    TOO_OFTEN = "too_often"
    MISSING = "missing"
    UNFINISHED = "unfinished"
    UNVERIFIED = "unverified"
    NOT_SEEN = "not_seen"
    UNANSWERED = "unanswered"
    STRAY = "stray"
    OUT_OF_ORDER = "out_of_order"
    REPEAT = "repeat"
    AWAITED = "awaited"
    UNORDERED = "unordered"


SERIOUS = tuple(Problem)[: tuple(Problem).index(Problem.STRAY)]
"""The problems that a sound handler cannot absorb."""

_BITS = {problem: 1 << place for place, problem in enumerate(reversed(Problem))}


def problem_bits(problems: Iterable[Problem]) -> int:
    """Packs distinct problems into one number. A worse problem outweighs all lesser ones together."""
    return sum(map(_BITS.__getitem__, problems))


def problems_in(bits: int) -> list[Problem]:
    return [problem for problem in Problem if bits & _BITS[problem]]


class DocumentSort(StrEnum):
    """What a list of documents can be sorted by."""

    WORST = "worst"
    NEWEST = "newest"
    NAME = "name"
    SOURCE = "source"
    STATE = "state"
    EVENTS = "events"
    TOOK = "took"
    LAST_ARRIVAL = "last_arrival"
