"""For test modules to name in `pytest_plugins`."""

import pytest

from hookscope.usecases import sandboxing
from tests.support.tunnels import Tunnels
from tests.support.vendor_apis import Vendor


@pytest.fixture
def vendor(handler, workspace, add_source):
    return Vendor(handler, workspace, add_source)


@pytest.fixture
def sandbox(workspace):
    """Its sources, by vendor."""
    running = sandboxing.start(workspace, speed=100_000)
    yield sandboxing.sandbox_sources(workspace)
    sandboxing.stop(workspace, running)


@pytest.fixture
def tunnels(tmp_path, monkeypatch):
    return Tunnels(tmp_path / "bin", monkeypatch)
