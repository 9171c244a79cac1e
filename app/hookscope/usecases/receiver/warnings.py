"""Says why a receiver is answering 503 or 429: at once, and then now and again while that goes on."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from hookscope.i18n import N_, _
from hookscope.model.verdict import TRY_AGAIN
from hookscope.receiver.observer import Committed, Observer, Refusal, RefusalReason
from hookscope.text import format_count

_REPEAT_INTERVAL = 10

_TEXTS = {
    RefusalReason.UNSIGNED_FULL: N_(
        "Answering 429: {source} has no room for more requests that do not verify. Delete some to make room."
    ),
    RefusalReason.COPIES_FULL: N_(
        "Answering 429: {source} has no room for more copies of signed deliveries. "
        "Delete some duplicates to make room."
    ),
    RefusalReason.OVERLOADED: N_("Answering 503: more is arriving at once than the receiver can hold."),
    RefusalReason.LOG_FAILED: N_("Answering 503: the log cannot be written."),
    RefusalReason.SECRET_UNREADABLE: N_(
        "Answering 503: a secret of {source} cannot be read. `hookscope secret list` says why."
    ),
}


class WarningFeed(Observer):
    """Yields warnings to a reader that may be slow, without ever holding the receiver up."""

    def __init__(self) -> None:
        self._changed, self._closed = threading.Condition(), False
        self._messages: list[str] = []
        self._totals: Counter[Refusal] = Counter()
        self._unsaid: set[Refusal] = set()
        self._quiet_until: dict[Refusal, float] = {}

    def committed(self, deliveries: Sequence[Committed]) -> None:
        if locked := [each.source for each in deliveries if each.verification.response.status == TRY_AGAIN]:
            self.refused(Counter(Refusal(RefusalReason.SECRET_UNREADABLE, source) for source in locked))

    def refused(self, counts: Mapping[Refusal, int]) -> None:
        with self._changed:
            self._totals.update(counts)
            if not self._unsaid.issuperset(counts):
                self._unsaid.update(counts)
                self._changed.notify()

    def say(self, message: str) -> None:
        """Adds a warning of the caller's own."""
        with self._changed:
            self._messages = [*self._messages[-100:], message]
            self._changed.notify()

    def close(self) -> None:
        """Ends the iteration, after all that has not been said yet."""
        with self._changed:
            self._closed = True
            self._changed.notify()

    def __iter__(self) -> Iterator[str]:
        closed = False
        while not closed:
            with self._changed:
                if not (texts := self._take_due()) and not self._closed:
                    self._changed.wait(1 if self._unsaid else None)
                    continue
                closed = self._closed
            yield from texts

    def _take_due(self) -> list[str]:
        texts, self._messages, now = self._messages, [], time.monotonic()
        for refusal in [
            each for each in self._unsaid if self._closed or now >= self._quiet_until.get(each, 0)
        ]:
            self._unsaid.remove(refusal)
            self._quiet_until[refusal] = now + _REPEAT_INTERVAL
            cause = _(_TEXTS[refusal.reason]).format(source=refusal.source)
            count = format_count(self._totals[refusal])
            texts.append(_("{cause} Requests so far: {count}.").format(cause=cause, count=count))
        return texts
