"""What a part of the benchmark reports. Each part is a module with `measure(folder) -> Iterator[Figure]`."""

import statistics
import time
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    unit: str
    at_most: float | None = None
    at_least: float | None = None


def median_ms(work, runs=5):
    times = []
    for _run in range(runs):
        started = time.perf_counter()
        work()
        times.append((time.perf_counter() - started) * 1000)
    return statistics.median(times)
