"""Forwarding to a fast Node handler, beside mitmproxy as a reverse proxy to the same handler."""

import json
import random
import socket
import time
from collections import defaultdict
from statistics import median
from urllib.request import ProxyHandler, build_opener

from hookscope.usecases.deliveries.query import Query, find_deliveries
from hookscope.usecases.workspace import Folders, Workspace
from tests.benchmark import logs, peers
from tests.benchmark.figures import Figure
from tests.support.traffic import Client, eventually, signature_headers, wire

ROUNDS = 9
_WARM_UP, _SPACED, _IN_TURN = 50, 200, 2000
_GAP_SECONDS = 0.01


def measure(folder):
    peers.require_debian_programs()
    delays, rates = defaultdict(list), defaultdict(list)
    with peers.node_handler() as handler:
        for _round in range(ROUNDS):
            data = logs.empty_log(folder / "log", forward_url=f"http://127.0.0.1:{handler}/notta")
            for name, peer in (
                ("mitmproxy", peers.mitmproxy_before(folder, handler)),
                ("bare", peers.bare_relay(folder, handler)),
                ("own", peers.hookscope(data)),
            ):
                with peer as port:
                    delay, rate = _run(port, handler)
                    if name == "own":
                        _check_all_are_recorded(data)
                delays[name].append(delay)
                rates[name].append(rate)
    delay, rate = ({name: median(each) for name, each in found.items()} for found in (delays, rates))
    yield Figure("Median delay from the vendor's send to the handler, commit included", delay["own"], "ms")
    yield Figure("the same through mitmproxy", delay["mitmproxy"], "ms")
    yield Figure("Forwarding delay beside mitmproxy's", delay["own"] / delay["mitmproxy"], "×", at_most=2)
    yield Figure("2,000 deliveries sent in turn, until the last reaches the handler", rate["own"], "/s")
    yield Figure("the same through mitmproxy", rate["mitmproxy"], "/s")
    yield Figure("Forwarding rate beside mitmproxy's", rate["own"] / rate["mitmproxy"], "×", at_least=2)
    yield Figure("the same for a bare relay that only commits one row", rate["bare"] / rate["mitmproxy"], "×")


def _run(port, handler):
    """Returns the median delay in milliseconds of spaced deliveries, and the rate of those sent in turn."""
    bodies = logs.events(_WARM_UP + _SPACED + _IN_TURN, random.Random(1), int(time.time() * 1000))
    requests = iter([wire("/notta", body, signature_headers("notta", body)) for body in bodies])
    with Client(port).connect() as connection:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)

        def send(count, gap):
            sent = []
            for _number in range(count):
                if gap:
                    time.sleep(gap)
                sent.append(time.monotonic_ns())
                connection.sendall(next(requests))
                reply = b""
                while not reply.endswith(b"\r\n\r\n"):
                    reply += (piece := connection.recv(4096))
                    assert piece, "It closed the connection."
                assert reply.startswith(b"HTTP/1.1 204"), reply
            arrived = eventually(lambda: _arrivals(handler, count), 60)
            assert len(arrived) == count
            return sent, arrived

        send(_WARM_UP, _GAP_SECONDS)
        delay = median(end - start for start, end in zip(*send(_SPACED, _GAP_SECONDS), strict=True)) / 1e6
        sent, arrived = send(_IN_TURN, 0)
    return delay, _IN_TURN / (arrived[-1] - sent[0]) * 1e9


def _arrivals(handler, count):
    with build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{handler}/{count}") as response:
        return json.load(response)


def _check_all_are_recorded(data):
    workspace, sent = Workspace(Folders.chosen(data)), _WARM_UP + _SPACED + _IN_TURN
    eventually(lambda: len(find_deliveries(workspace, Query("is:forwarded"))) == sent)
    workspace.log.disconnect()
