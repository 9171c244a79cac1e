import subprocess
import sys

import pytest

from hookscope.errors import HookscopeError
from hookscope.model.public_url import PublicUrlPhase, PublicUrlState, TunnelTimings
from hookscope.tunnel.agents import Cloudflared, installed
from hookscope.usecases.receiver.public_url import PublicUrlMonitor, probe_public_url
from tests.support.logs import logged
from tests.support.traffic import eventually

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="The mocks are scripts with a #! line.")


@pytest.fixture
def expose(workspace, receiver, tunnels):
    """Returns a way to wait for a phase."""
    started = []

    def start(agent, **timings):
        reports = []
        first, quick = (
            PublicUrlState(PublicUrlPhase.STARTING, agent=agent),
            TunnelTimings(tick=0.02, retry_every=0.05, **timings),
        )
        started.append(PublicUrlMonitor(workspace, first, receiver.url, reports.append, quick))
        return lambda phase: eventually(lambda: [each for each in reports if each.phase is phase])[0]

    yield start
    for each in started:
        each.stop()
    assert tunnels.alive() == []


def test_ngrok_is_proved_and_its_death_noticed(expose, tunnels, receiver, workspace):
    tunnels.install("ngrok")
    reached = expose("ngrok")
    assert reached(PublicUrlPhase.READY).temporary
    assert tunnels.runs()[0]["arguments"] == [
        "http",
        f"127.0.0.1:{receiver.port}",
        "--log=stdout",
        "--log-format=json",
    ]
    assert logged(workspace) == []
    tunnels.end()
    assert reached(PublicUrlPhase.DEAD).problem.startswith("ngrok has stopped.")


def test_a_url_that_stops_leading_here_is_noticed(expose, tunnels, receiver):
    tunnels.install("ngrok")
    reached = expose("ngrok", probe_every=0.05)
    url = reached(PublicUrlPhase.READY).url
    receiver.stop()
    assert reached(PublicUrlPhase.UNREACHABLE).url == url


def test_cloudflared_is_proved_over_https_and_its_death_noticed(expose, tunnels, workspace):
    tunnels.install("cloudflared")
    reached = expose("cloudflared")
    assert reached(PublicUrlPhase.READY).url.startswith("https://127.0.0.1:")
    assert logged(workspace) == []
    tunnels.end()
    assert reached(PublicUrlPhase.DEAD).problem.startswith("cloudflared has stopped.")


def test_cloudflared_is_asked_on_its_metrics_port(tunnels, receiver):
    tunnels.install("cloudflared")
    assert installed() == ["cloudflared"]
    tunnel = Cloudflared(receiver.url)
    try:
        assert eventually(tunnel.url).startswith("https://127.0.0.1:")
        assert tunnel.connected()
        tunnels.disconnect()
        assert not tunnel.connected()
    finally:
        tunnel.stop()
    arguments = tunnels.runs()[0]["arguments"]
    assert arguments[:3] + arguments[4:] == ["tunnel", "--no-autoupdate", "--metrics", "--url", receiver.url]
    assert tunnels.alive() == []


@pytest.mark.parametrize(
    ("agent", "behaviour", "timings", "words"),
    [
        ("cloudflared", "fails", {}, "failed to request quick Tunnel"),
        ("ngrok", "fails", {}, "Your authtoken: … ERR_NGROK_107"),
        ("ngrok", "hangs", {"start_timeout": 0.1}, "did not connect in time"),
        ("ngrok", None, {}, "Install cloudflared"),
    ],
)
def test_a_tunnel_that_does_not_start_says_why(expose, tunnels, agent, behaviour, timings, words):
    if behaviour:
        tunnels.install(agent, behaviour)
    dead = expose(agent, **timings)(PublicUrlPhase.DEAD)
    assert words in dead.problem
    assert dead.url is None


def test_a_tunnel_ends_when_hookscope_is_killed(tunnels, receiver):
    tunnels.install("ngrok")
    program = f"from hookscope.tunnel.agents import Ngrok; tunnel = Ngrok({receiver.url!r}); input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as process:
        eventually(tunnels.alive)
        process.kill()
    assert eventually(lambda: not tunnels.alive())


def test_only_arrival_proves_a_url(workspace, receiver, handler):
    with pytest.raises(HookscopeError, match="answered 204 there, but it was not this receiver"):
        probe_public_url(workspace, handler.url)
    handler.answer = lambda request: (404, b"", {"Ngrok-Error-Code": "ERR_NGROK_3200"})
    with pytest.raises(HookscopeError, match="ERR_NGROK_3200"):
        probe_public_url(workspace, handler.url)
    with pytest.raises(HookscopeError, match="Leave the path out"):
        probe_public_url(workspace, f"{receiver.url}/hooks")
    assert logged(workspace) == []
