"""The chart and its incidents, on a log of a million deliveries."""

import time

from hookscope.usecases.indexing import update_derived_tables
from hookscope.usecases.runs.manage import add_run
from hookscope.usecases.traffic.chart import overview_chart, traffic_chart
from hookscope.usecases.traffic.incidents import find_incidents
from hookscope.usecases.traffic.period import with_period
from hookscope.usecases.workspace import Folders, Workspace
from tests.benchmark import logs
from tests.benchmark.figures import Figure, median_ms


def measure(folder):
    workspace = Workspace(Folders.chosen(logs.million_log(folder / "million")))
    started = time.perf_counter()
    traffic_chart(workspace)
    yield Figure("summarising a million deliveries for the chart", time.perf_counter() - started, "s")
    update_derived_tables(workspace)
    yield from chart_figures(workspace)


def chart_figures(workspace):
    """Each is all that the window reads before it shows the strip."""

    def show(text):
        overview_chart(workspace, text)
        find_incidents(workspace, text, limit=2)

    chart = traffic_chart(workspace)
    assert sum(chart.totals.values()) == logs.MILLION
    period = with_period("", chart.buckets.period(len(chart.bars) // 4, len(chart.bars) * 3 // 4))
    add_run(workspace, "half", f"{period} source:notta", replacing="half")
    filters = ["source:notta", "type:dte.*", "verdict:verified", "is:refused", "is:repeat", "is:starred"]
    filters += ["-is:starred", "-is:forward_failed", "doc:*", "event:evt_*"]
    for name, texts in {
        "the chart with its incidents": [""],
        "the chart of a period or a run": [period, "run:half"],
        f"the chart, by the slowest of {len(filters)} filters": filters,
    }.items():
        yield Figure(name, max(median_ms(lambda text=text: show(text)) for text in texts), "ms", at_most=200)
    slow = median_ms(lambda: show("header.user-agent:Notta-*"), 1) / 1000
    yield Figure("the chart, by a header that every delivery has", slow, "s")
