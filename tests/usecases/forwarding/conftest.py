import pytest

from hookscope.usecases.forwarding import outage, worker
from hookscope.usecases.forwarding.worker import run_forwarder
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    monkeypatch.setattr(worker, "_POLL_SECONDS", 0.01)
    monkeypatch.setattr(outage, "_BUSY_SECONDS", 0.02)
    monkeypatch.setattr(outage, "_UNREACHABLE_SECONDS", 0.02)


@pytest.fixture
def forwarder(workspace):
    """Forwards with no receiver. It yields the reports that `listen` would print."""
    reports = []
    with run_forwarder(workspace, reports.append):
        yield reports


@pytest.fixture
def arrive(workspace):
    """Logs a signed delivery of each of these events, as another process would."""

    def log_each(*events, kind="dte.emitted", **signing):
        for event in events:
            put(workspace, signed_request(notta_body(event, kind), **signing))

    return log_each
