"""Decides for which sources the listener may answer a stream from the spool."""

import pickle
from collections.abc import Container, Iterable, Sequence

from hookscope.receiver.budget import Budget
from hookscope.receiver.observer import Observer
from hookscope.receiver.route import Routes


def permit_for(
    sources: Iterable[str],
    routes: Routes,
    budget: Budget,
    ruled: Container[str],
    observers: Sequence[Observer],
) -> bytes | None:
    """Returns the pickled routes of those sources whose verified deliveries get the usual response."""
    permitted = {
        source.lower(): route
        for source in sorted(sources)
        if (route := routes.by_name.get(source.lower()))
        and not route.locked
        and source not in ruled
        and not any(observer.proxies(source) for observer in observers)
        and budget.could_admit_spool(route)
    }
    return pickle.dumps(routes._replace(by_name=permitted)) if permitted else None
