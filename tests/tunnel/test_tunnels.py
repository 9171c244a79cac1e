import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from hookscope.errors import HookscopeError
from hookscope.model.public_url import PublicUrlPhase, PublicUrlState, TunnelTimings
from hookscope.tunnel.agents import Cloudflared, Ngrok, installed
from hookscope.usecases.receiver.public_url import PublicUrlMonitor, probe_public_url
from tests.support.logs import logged
from tests.support.platforms import only_on_windows
from tests.support.traffic import eventually


@pytest.fixture
def expose(workspace, receiver, tunnels):
    """Returns a way to wait for a phase."""
    started = []

    def start(agent, **timings):
        reports = []
        first, quick = (
            PublicUrlState(PublicUrlPhase.STARTING, agent=agent),
            TunnelTimings(tick=0.02, retry_every=0.05, **{"first_lookup_after": 0, **timings}),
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


def test_cloudflared_gets_our_settings_and_is_asked_on_its_metrics_port(tunnels, receiver, monkeypatch):
    monkeypatch.setenv("TUNNEL_NAME", "the-users-own")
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
    assert arguments[-2:] == ["--url", receiver.url]
    configuration = Path(arguments[arguments.index("--config") + 1]).read_text().splitlines()
    assert [line for line in configuration if not line.startswith("#")] == ["no-autoupdate: true"]
    assert tunnels.runs()[0]["settings"] == []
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


def test_cloudflared_falls_back_to_http2_where_udp_is_blocked(expose, tunnels):
    tunnels.install("cloudflared", "no udp")
    expose("cloudflared")(PublicUrlPhase.READY)
    first, second = tunnels.runs()
    assert "--protocol" not in first["arguments"] and second["arguments"][-2:] == ["--protocol", "http2"]
    assert tunnels.alive() == [second["pid"]]


def test_a_new_name_is_not_looked_up_early_nor_withheld_if_unknown_here(expose, tunnels, monkeypatch):
    lookups, real = [], socket.getaddrinfo

    def resolve(host, *arguments, **options):
        if host == "127.0.0.1":
            return real(host, *arguments, **options)
        lookups.append(time.monotonic())
        raise socket.gaierror(socket.EAI_NONAME, "Name or service not known")

    for name in ("https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    named = []
    monkeypatch.setattr(
        Cloudflared, "url", lambda _self: named.append(time.monotonic()) or "https://new.invalid"
    )
    tunnels.install("cloudflared")
    state = expose("cloudflared", first_lookup_after=0.3)(PublicUrlPhase.UNCONFIRMED)
    assert (state.url, state.usable) == ("https://new.invalid", True)
    assert lookups[0] >= named[-1] + 0.3


def test_a_connected_agent_is_probed_seldom_and_a_lost_one_at_once(expose, tunnels, workspace):
    assert 31 * 86_400 / TunnelTimings().probe_every < 20_000 / 10
    tunnels.install("cloudflared")
    expose("cloudflared", ask_agent_every=0.02, probe_without_agent_every=0.02)(PublicUrlPhase.READY)

    def probes():
        return workspace.log.value("SELECT seq FROM sqlite_sequence WHERE name = 'deliveries'")

    time.sleep(0.3)
    assert probes() == 1
    tunnels.disconnect()
    eventually(lambda: probes() > 2)


def test_a_tunnel_ends_when_hookscope_is_killed(tunnels, receiver):
    tunnels.install("ngrok")
    program = f"from hookscope.tunnel.agents import Ngrok; tunnel = Ngrok({receiver.url!r}); input()"
    with subprocess.Popen([sys.executable, "-c", program], stdin=subprocess.PIPE) as process:
        eventually(tunnels.alive)
        process.kill()
    assert eventually(lambda: not tunnels.alive())


@only_on_windows("Elsewhere a closed terminal sends a signal that the watchdog can act on.")
def test_a_tunnel_ends_when_its_watchdog_is_killed(tunnels, receiver):
    tunnels.install("ngrok")
    before = set(psutil.Process(os.getpid()).children())
    tunnel = Ngrok(receiver.url)
    eventually(tunnels.alive)
    [watchdog] = set(psutil.Process(os.getpid()).children()) - before
    watchdog.kill()
    assert eventually(lambda: not tunnels.alive() and not tunnel.alive)


def test_a_url_is_proved_although_the_inbox_is_full(workspace, start_receiver):
    url = start_receiver(unsigned_bytes=0).url
    probe_public_url(workspace, url)
    assert workspace.log.value("SELECT url FROM public_urls") == url


def test_only_arrival_proves_a_url(workspace, receiver, handler):
    with pytest.raises(HookscopeError, match="answered 204 there, but it was not this receiver"):
        probe_public_url(workspace, handler.url)
    handler.answer = lambda request: (404, b"", {"Ngrok-Error-Code": "ERR_NGROK_3200"})
    with pytest.raises(HookscopeError, match="ERR_NGROK_3200"):
        probe_public_url(workspace, handler.url)
    with pytest.raises(HookscopeError, match="Leave the path out"):
        probe_public_url(workspace, f"{receiver.url}/hooks")
    assert logged(workspace) == []
