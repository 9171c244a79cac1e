"""A request that has been read, on its way to the log."""

import asyncio

from hookscope.model.delivery import Judgement
from hookscope.model.request import Arrival
from hookscope.receiver.response import Response
from hookscope.receiver.roster import Route, Routes
from hookscope.vendors.judge import judge


class Pending:
    __slots__ = ("arrival", "judged_by", "judgement", "response", "route")

    route: Route
    judgement: Judgement

    def __init__(self, arrival: Arrival, response: asyncio.Future[Response]) -> None:
        self.arrival, self.response = arrival, response
        self.judged_by: Routes | None = None


def judge_all(batch: list[Pending], routes: Routes) -> None:
    """Skips those that these very routes have judged."""
    for each in batch:
        if each.judged_by is not routes:
            each.route = route = routes.of(each.arrival.request)
            each.judgement = judge(each.arrival, route.source, route.profile, route.keys)
            each.judged_by = routes
