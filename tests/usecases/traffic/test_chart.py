import random
import time
from collections import Counter

import pytest

from hookscope.model.traffic import DeliveryOutcome, Period
from hookscope.store import deletion, deliveries, search, traffic_index
from hookscope.store.traffic_counts import split_filter
from hookscope.text import rfc3339
from hookscope.usecases.deliveries.query import Query, find_deliveries
from hookscope.usecases.traffic.chart import overview_chart, traffic_chart
from hookscope.usecases.traffic.period import with_period
from tests.support.outcomes import START, deliver


def counted_one_by_one(workspace, text, buckets):
    bars = [Counter() for _bucket in range(buckets.length)]
    for each in deliveries.stream(workspace.log, find_deliveries(workspace, Query(text))):
        outcome = {401: "refused", 500: "unanswered"}.get(each.status)
        outcome = outcome or ("repeat" if each.repeat_of else "verified")
        bars[(each.received_at - buckets.start) // buckets.step][outcome] += 1
    return bars


def test_the_summaries_count_as_the_rows_do_through_edits_and_deletions(workspace, add_source, monkeypatch):
    monkeypatch.setattr(search, "FEW", 400)
    add_source(), add_source("notta", "other")
    chance = random.Random(1)
    for part, source in enumerate(["notta", "other", "notta"]):  # The clock goes back between them.
        letters = "".join(chance.choices("vrxd", [20, 2, 1, 1], k=700))
        deliver(workspace, letters, source=source, at=START + part * 5000, gap=[10, 900, 1][part])
    period = f"since:{rfc3339(START + 3333)} until:{rfc3339(START + 500_001)}"
    filters = ["", "source:other", "-source:other is:refused", period, f"{period} status:2xx", "id:5..900"]
    filters += [
        "-is:starred",
        "-id:1..300,1000 -id:2100 source:notta",
        f"{period} -id:400 -nowhere",
        "-id:7 dte",
        "doc:* id:100..2000",
    ]

    def check():
        for text in filters:
            for most in (2, 120):
                chart = traffic_chart(workspace, text, bars=most)
                assert chart.bars == counted_one_by_one(workspace, text, chart.buckets), text
                assert chart.bars[0] and chart.bars[-1] and len(chart.bars) <= most

    check()
    assert len(traffic_index.unsummarised(workspace.log)) == 1
    deletion.delete_rows(workspace.log, [*range(200, 800), *range(1900, 2101)])
    check()
    deliver(workspace, "v" * 300, at=START + 9000)
    check()


def test_nothing_of_a_deleted_delivery_stays_in_the_summaries(workspace, add_source):
    add_source()
    deliver(workspace, "r" * 600)
    traffic_chart(workspace)
    deletion.delete_rows(workspace.log, range(1, 601))
    assert workspace.log.rows("SELECT 1 FROM traffic_counts UNION SELECT 1 FROM traffic_blocks") == []
    assert traffic_chart(workspace).bars == []


def test_one_failure_among_many_still_shows_and_no_bar_overflows(workspace, add_source):
    add_source()
    deliver(workspace, "r" + "v" * 200, gap=0)
    assert list(traffic_chart(workspace).segments(25, 3)) == [
        (0, DeliveryOutcome.REFUSED, 0, 3),
        (0, DeliveryOutcome.VERIFIED, 3, pytest.approx(22)),
    ]


def test_a_straggler_is_counted_but_does_not_squeeze_the_rest(workspace, add_source):
    add_source()
    deliver(workspace, "r", at=START - 3 * 86_400_000)
    deliver(workspace, "v" * 100)
    chart = overview_chart(workspace, "")
    assert (chart.buckets.step, chart.earlier_note) == (1000, "1 came earlier")
    assert chart.totals == {"refused": 1, "verified": 100}


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="Windows has no tzset.")
def test_a_chosen_period_survives_the_hour_that_the_clocks_repeat(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
        time.tzset()
        period = Period(1_792_888_200_000, 1_792_891_800_250)
        text = with_period('since:1h "a  b" -until:1d', period)
        found = split_filter(text, 0).period
    time.tzset()
    assert text == '"a  b" -until:1d since:2026-10-25T02:30:00 until:2026-10-25T02:30:00.250+01:00'
    assert found == period


def test_the_command_prints_bars_and_incidents(workspace, add_source, cli):
    add_source()
    assert "No delivery matches" in cli("traffic").stderr
    deliver(workspace, "vvrrr", gap=400)
    first, second = cli.json("traffic", "--bars", 3)
    assert (first["verified"], first["refused"], second["refused"]) == (2, 1, 2)
    assert first["since"] == rfc3339(START) and first["until"] == second["since"]
    assert "###" in cli("traffic").stdout and "Every Notta delivery was refused" in cli("traffic").stdout
