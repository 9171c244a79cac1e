"""Traffic over time: the chart, its periods, and incidents."""
