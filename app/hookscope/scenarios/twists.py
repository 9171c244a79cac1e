"""Adds faults to a scenario, repeatably: shuffled, repeated, lost, late, altered or stale deliveries."""

import random
from collections.abc import Collection, Iterable
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from hookscope.model.request import Request

DELAY_SECONDS = 2.0


class Twist(StrEnum):
    """A fault to add to a scenario's deliveries."""

    SHUFFLE = "shuffle"
    DUPLICATE = "duplicate"
    DROP = "drop"
    DELAY = "delay"
    TAMPER = "tamper"
    STALE = "stale"


class PlannedDelivery(Struct, frozen=True):
    """One delivery to make."""

    request: Request
    number: int
    """Its event's place in the scenario, from 1."""
    twist: Twist | None = None
    attempt: int = 1


def plan_deliveries(
    requests: Iterable[Request], twists: Collection[Twist] = (), seed: int = 0
) -> list[PlannedDelivery]:
    """Returns the deliveries to make, in order, with the twists applied.

    Each twist strikes one event, and where it can, one that no other twist has struck.
    """
    rng = random.Random(seed)
    plan = [PlannedDelivery(request, number) for number, request in enumerate(requests, start=1)]

    def untouched(end: int | None = None) -> list[int]:
        return [place for place, planned in enumerate(plan[:end]) if planned.twist is None]

    if Twist.DROP in twists:
        plan.pop(rng.randrange(len(plan)))
    if Twist.SHUFFLE in twists and len(plan) > 1:
        first = plan[0]
        while plan[0] is first:  # Later events may share one instant, and swapping those shows nothing.
            rng.shuffle(plan)
    if Twist.DELAY in twists and plan:
        plan.append(replace(plan.pop(rng.choice(untouched(-1) or [0])), twist=Twist.DELAY))
    for twist in (Twist.TAMPER, Twist.STALE):
        if twist in twists and untouched():
            place = rng.choice(untouched())
            plan[place] = replace(plan[place], twist=twist)
    if Twist.DUPLICATE in twists and plan:
        place = rng.choice(untouched() or [0])
        plan.insert(rng.randint(place + 1, len(plan)), replace(plan[place], twist=Twist.DUPLICATE, attempt=2))
    return plan
