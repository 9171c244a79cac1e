"""Periods as a filter holds them, and as people read them."""

from datetime import datetime

from hookscope.i18n import _
from hookscope.model.filter_text import read_terms
from hookscope.model.traffic import Period
from hookscope.store.traffic_counts import bounds_period
from hookscope.text import local_instant, local_time


def typed_time(epoch_ms: int) -> str:
    """Writes a time as `since:` takes it. It has an offset only in the hour that the clocks repeat."""
    local = local_instant(epoch_ms)
    precision = "milliseconds" if epoch_ms % 1000 else "seconds"
    plain = local.replace(tzinfo=None).isoformat(timespec=precision)
    unambiguous = round(datetime.fromisoformat(plain).timestamp() * 1000) == epoch_ms
    return plain if unambiguous else local.isoformat(timespec=precision)


def has_period(text: str) -> bool:
    return any(map(bounds_period, read_terms(text)))


def with_period(text: str, period: Period | None) -> str:
    """Returns the filter with this period in the place of its own, or with none."""
    terms = [text[term.start : term.end] for term in read_terms(text) if not bounds_period(term)]
    if period:
        terms += [f"since:{typed_time(period.since)}", f"until:{typed_time(period.until)}"]
    return " ".join(terms)


def clock_times(first: int, last: int, today: int | None = None) -> tuple[str, str]:
    """Writes two times, and leaves out each date that goes without saying."""
    precision = "milliseconds" if 0 < last - first < 1000 and today is None else "seconds"
    start, end = (local_time(each, precision=precision) for each in (first, last))
    if start[:10] != end[:10]:
        return start, end
    return start[11:] if today and local_time(today)[:10] == start[:10] else start, end[11:]


def period_text(period: Period) -> str:
    start, end = clock_times(*period)
    return _("{start} to {end}").format(start=start, end=end)
