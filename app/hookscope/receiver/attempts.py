"""Counts the attempts at each event, for a reply rule that holds only for the first few."""

from collections import Counter

from hookscope.model.delivery import Verification
from hookscope.model.reply_rule import ReplyRule
from hookscope.store.attempts import EventIdentity, attempts_so_far
from hookscope.store.database import Log


class AttemptCounter:
    """Adds the attempts of one transaction, which the log does not hold yet, to those that it does."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._unstored: Counter[EventIdentity] = Counter()

    def rule_applies(self, rule: ReplyRule, source: str, verification: Verification) -> bool:
        """Counts an arrival, and says whether any event in it is still on the rule's first attempts."""
        if (limit := rule.first_attempts) is None:
            return True
        batch = verification.envelope.batch
        envelopes = [member.envelope for member in batch.members] if batch else [verification.envelope]
        events = {
            EventIdentity(
                each.event_id, source, verification.verdict, each.event_type if each.id_per_type else None
            )
            for each in envelopes
            if each.event_id is not None
        }
        self._unstored.update(events)
        return not events or any(
            self._unstored[each] + attempts_so_far(self._log, each, limit, batched=batch is not None) <= limit
            for each in events
        )
