"""Reply rules, which provoke a vendor's retries, and when those retries are due."""

from hookscope.errors import HookscopeError
from hookscope.i18n import _, ngettext
from hookscope.model.clock import now_ms
from hookscope.model.delivery import Delivery
from hookscope.model.reply_rule import ReplyRule
from hookscope.text import format_duration, local_time
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.vendors.profile import Profile
from hookscope.vendors.timeline_events import attempt_number

MAX_DELAY = 300


def checked_rule(rule: ReplyRule) -> ReplyRule:
    """Returns the rule, or raises if it does nothing or a value is out of range."""
    if rule.status is None and not rule.delay:
        raise HookscopeError(_("A rule needs a status to answer, or a time to wait."))
    if not 200 <= (rule.status or 200) <= 599 or rule.status == 0:
        raise HookscopeError(_("A rule's status is from 200 to 599."))
    if not 0 <= rule.delay <= MAX_DELAY:
        raise HookscopeError(_("A rule waits for up to {seconds} seconds.").format(seconds=MAX_DELAY))
    if rule.first_attempts is not None and not 1 <= rule.first_attempts <= 1000:
        raise HookscopeError(_("A rule applies to the first 1 to 1,000 attempts, or to all."))
    return rule


def describe_rule(source: str, rule: ReplyRule, profile: Profile | None) -> str:
    if rule.status and rule.delay:
        what = _("{source} waits {delay} and answers {status}.")
    else:
        what = (
            _("{source} answers {status}.") if rule.status else _("{source} waits {delay} before it answers.")
        )
    sentences = [what.format(source=source, status=rule.status, delay=format_duration(rule.delay))]
    if count := rule.first_attempts:
        which = ngettext(
            "This holds for the first attempt of each event.",
            "This holds for the first {count} attempts of each event.",
            count,
        )
        sentences.append(which.format(count=count))
    return " ".join(filter(None, [*sentences, disabling_warning(profile)]))


def disabling_warning(profile: Profile | None) -> str | None:
    """Returns a warning if the vendor disables endpoints that keep failing."""
    if profile is None or profile.transport.disables_after is None:
        return None
    return _("{vendor} disables an endpoint for good after {count} exhausted deliveries in a row.").format(
        vendor=profile.title, count=profile.transport.disables_after
    )


def next_try_after(inspection: Inspection) -> str | None:
    """Describes the retry that follows a delivery, if the vendor numbers its attempts."""
    profile = inspection.profile
    attempt = profile and attempt_number(profile.transport, inspection.arrival.request, 0)
    return next_try(profile, inspection.delivery, attempt) if attempt else None


def next_try(profile: Profile | None, delivery: Delivery, attempt: int) -> str | None:
    """Describes what the vendor's retry schedule says follows a delivery that was not accepted."""
    if profile is None or delivery.answered or delivery.status is None:
        return None
    transport = profile.transport
    if transport.attempts and attempt >= transport.attempts:
        return _("That was the last of {count} attempts.").format(count=transport.attempts)
    if wait := transport.wait_after(attempt):
        timed_out = transport.timeout if delivery.status < 300 else 0
        due = delivery.received_at + (timed_out + wait) * 1000
        if due > now_ms():
            sentence = _("Attempt {number} is due at about {time}.")
        else:
            sentence = _("Attempt {number} was due at about {time}.")
        return sentence.format(number=attempt + 1, time=local_time(due, dated=False, precision="seconds"))
    if transport.attempts:
        return _("{vendor} tries {count} times in all, and does not say when.").format(
            vendor=profile.title, count=transport.attempts
        )
    return None
