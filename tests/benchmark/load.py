"""Flooding a loopback port with wrk."""

import hmac
import json
import os
import random
import subprocess
import time
from typing import NamedTuple

from tests.benchmark.logs import events, random_id
from tests.support.traffic import SECRET, signature_headers, wire

SECONDS = 6
_MAX_A_SECOND = 40_000

_SCRIPT = """
function init(arguments)
  local file = io.open(arguments[1], "rb")
  requests, size, sent = file:read("*a"), tonumber(arguments[2]), 0
end
function request()
  sent = sent + 1
  return requests:sub((sent - 1) * size + 1, sent * size)
end
function done(summary, latency)
  local errors = summary.errors
  io.stderr:write(string.format("[%d, %f, %f, %d]", summary.requests, summary.duration / 1e6,
    latency:percentile(99) / 1e3, errors.status + errors.connect + errors.read + errors.write))
end
"""


class Flood(NamedTuple):
    answered: int
    rate: float
    p99_ms: float


def prepare(folder, new_id=random_id):
    """Writes the requests, and returns the function that sends them. Every server gets the same kind."""
    (folder / "flood.lua").write_text(_SCRIPT)
    with (folder / "requests").open("wb") as file:
        for body in events(SECONDS * _MAX_A_SECOND, random.Random(), int(time.time() * 1000), new_id):
            body = body.ljust(310)
            # The second signature is for adnanh/webhook, which cannot check one that covers a timestamp.
            plain = ("X-Signature", hmac.digest(SECRET.encode(), body, "sha256").hex())
            size = file.write(
                wire(
                    "/notta",
                    body,
                    [("Content-Type", "application/json"), *signature_headers("notta", body), plain],
                )
            )
    assert (folder / "requests").stat().st_size == size * SECONDS * _MAX_A_SECOND

    def flood(port):
        os.sync()  # Or the server's commits would wait for what the last one left unwritten.
        options = ["-t1", "-c64", f"-d{SECONDS}s", "--timeout", "10s", "-s", folder / "flood.lua"]
        command = ["wrk", *options, f"http://127.0.0.1:{port}", "--", folder / "requests", str(size)]
        answered, seconds, p99, errors = json.loads(
            subprocess.run(command, capture_output=True, check=True).stderr
        )
        assert not errors, f"{errors} requests failed"
        assert answered < SECONDS * _MAX_A_SECOND, "It ran out of distinct requests."
        return Flood(answered, answered / seconds, p99)

    return flood
