"""What vendors only do by accident, done on purpose and repeatably."""

import random
from collections.abc import Collection, Iterable
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from hookscope.model.request import Request

DELAY_SECONDS = 2.0


class Twist(StrEnum):
    SHUFFLE = "shuffle"
    DUPLICATE = "duplicate"
    DROP = "drop"
    DELAY = "delay"
    TAMPER = "tamper"
    STALE = "stale"


class Move(Struct, frozen=True):
    """One delivery to make."""

    request: Request
    number: int
    """Its event's place in the scenario, from 1."""
    twist: Twist | None = None
    attempt: int = 1


def moves_for(requests: Iterable[Request], twists: Collection[Twist] = (), seed: int = 0) -> list[Move]:
    """Each twist strikes one event, and where it can, one that no other twist has struck."""
    chance = random.Random(seed)
    moves = [Move(request, number) for number, request in enumerate(requests, start=1)]

    def untouched(end: int | None = None) -> list[int]:
        return [place for place, move in enumerate(moves[:end]) if move.twist is None]

    if Twist.DROP in twists:
        moves.pop(chance.randrange(len(moves)))
    if Twist.SHUFFLE in twists and len(moves) > 1:
        first = moves[0]
        while moves[0] is first:  # Later events may share one instant, and swapping those shows nothing.
            chance.shuffle(moves)
    if Twist.DELAY in twists and moves:
        moves.append(replace(moves.pop(chance.choice(untouched(-1) or [0])), twist=Twist.DELAY))
    for twist in (Twist.TAMPER, Twist.STALE):
        if twist in twists and untouched():
            place = chance.choice(untouched())
            moves[place] = replace(moves[place], twist=twist)
    if Twist.DUPLICATE in twists and moves:
        place = chance.choice(untouched() or [0])
        moves.insert(
            chance.randint(place + 1, len(moves)), replace(moves[place], twist=Twist.DUPLICATE, attempt=2)
        )
    return moves
