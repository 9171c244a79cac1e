"""Hashes guesses within a budget, and notes which were tried."""

import hmac
from collections.abc import Iterable
from typing import NamedTuple

from hookscope.model.cause import CauseCode
from hookscope.model.progress import Progress
from hookscope.vendors.signing.causes.bodies import BodyGuess
from hookscope.vendors.signing.causes.schemes import HASH_OF_SIZE, SchemeGuess
from hookscope.vendors.signing.causes.secrets import (
    KeyGuess,
)

_COST_OF_A_TRIAL = 2 << 10


class DigestMatch(NamedTuple):
    """The body, scheme and key that gave a digest of the request."""

    body: BodyGuess
    scheme_guess: SchemeGuess
    key: KeyGuess
    digest: bytes


class TrialBudget:
    """Runs trials of one kind until they have hashed a given number of bytes, and notes what they tried."""

    def __init__(self, size: int, progress: Progress) -> None:
        self._left, self._progress = size, progress
        self.exceeded = False
        self.keys: dict[bytes, KeyGuess] = {}
        self.body_changes: set[str] = set()
        self.recipes: set[str] = set()
        self.indented = False

    def attempt(
        self, body: BodyGuess, scheme_guess: SchemeGuess, keys: Iterable[KeyGuess]
    ) -> DigestMatch | None:
        if self.exceeded:
            return None
        self._progress(0, 0)
        digests, signed = scheme_guess.candidates.digests, scheme_guess.signed_bytes(body.body)
        hashes = {HASH_OF_SIZE[len(digest)] for digest in digests}
        for key in keys:
            self._left -= (len(signed) + _COST_OF_A_TRIAL) * len(hashes)
            if self._left < 0:
                self.exceeded = True
                break
            self.keys[key.material] = key
            self.body_changes.update(cause.code for cause in body.causes)
            self.indented = self.indented or _is_indented_json(body)
            self.recipes.add(scheme_guess.scheme.signed)
            for name in hashes:
                if (digest := hmac.digest(key.material, signed, name)) in digests:
                    return DigestMatch(body, scheme_guess, key, digest)
        return None


def _is_indented_json(guess: BodyGuess) -> bool:
    return any(cause.code == CauseCode.RESERIALIZED for cause in guess.causes) and b"\n " in guess.body
