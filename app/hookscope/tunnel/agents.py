"""The tunnel programs: how each is started, and how it tells its public URL."""

import json
import re
import shutil
import socket
import threading
from contextlib import suppress

from hookscope.bundled import RESOURCES
from hookscope.errors import HookscopeError
from hookscope.http_client.client import new_client
from hookscope.i18n import _
from hookscope.model.request import Request
from hookscope.text import shortened
from hookscope.tunnel.watchdog import WatchedProgram

_ERROR_LINE = re.compile(r"\b(ERR|error|failed|incorrect|unknown)\b", re.IGNORECASE)
_QUIC_FAILURE = re.compile(r"failed to (dial|create new|dial a)( to edge with)? quic", re.IGNORECASE)
_NGROK_TOKEN = re.compile(r"\b\w{20,}_\w{15,}\b")


class Tunnel:
    """A tunnel program, which starts when this object is made."""

    name: str
    has_new_name = False
    """Its URL's name is made for this run, and takes a while to reach DNS."""
    blocked = False
    """Its output has shown that the network does not let it connect in this way."""
    _settings_prefixes: tuple[str, ...] = ()
    """Start the names of the environment variables that could make it publish something else."""

    def __init__(self, local_url: str) -> None:
        executable = shutil.which(self.name)
        if executable is None:
            raise HookscopeError(how_to_get_one())
        self._error = ""
        self._program = WatchedProgram([executable, *self._arguments(local_url)], self._settings_prefixes)
        self._reader = threading.Thread(target=self._read_output, name="tunnel", daemon=True)
        self._reader.start()

    @property
    def alive(self) -> bool:
        return self._reader.is_alive()

    @property
    def last_error(self) -> str:
        """The output that best explains a failure, without the auth token that ngrok may quote."""
        return shortened(_NGROK_TOKEN.sub("…", " ".join(self._error.split())), 400)

    def url(self) -> str | None:
        """Returns the public URL, or None until it is known. It may be known well before it works."""
        raise NotImplementedError

    def connected(self) -> bool:
        """Returns whether the program says that it is connected."""
        raise NotImplementedError

    def fallback(self) -> "type[Tunnel] | None":
        """Returns the kind of tunnel to try if this one cannot connect."""
        return None

    def stop(self) -> None:
        self._program.stop()
        self._reader.join(10)

    def _arguments(self, local_url: str) -> list[str]:
        raise NotImplementedError

    def _parse_line(self, line: str) -> None:
        if _ERROR_LINE.search(line):
            self._error = line

    def _read_output(self) -> None:
        for line in filter(None, self._program.lines()):
            self._parse_line(line)


class Cloudflared(Tunnel):
    """A quick tunnel. Its URL comes from the metrics port: the log names other hosts on failure."""

    name = "cloudflared"
    has_new_name = True
    _settings_prefixes = ("TUNNEL_",)

    def fallback(self) -> type[Tunnel] | None:
        return CloudflaredOverTcp

    def url(self) -> str | None:
        hostname = _json_field(self._get_metrics("quicktunnel") or b"", "hostname")
        return f"https://{hostname}" if hostname else None

    def connected(self) -> bool:
        return self._get_metrics("ready") is not None

    def _arguments(self, local_url: str) -> list[str]:
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._metrics = f"127.0.0.1:{free.getsockname()[1]}"
        settings = ["--config", str(RESOURCES / "cloudflared.yml"), "--no-autoupdate"]
        return ["tunnel", *settings, "--metrics", self._metrics, "--url", local_url]

    def _parse_line(self, line: str) -> None:
        super()._parse_line(line)
        self.blocked |= bool(_QUIC_FAILURE.search(line))

    def _get_metrics(self, path: str) -> bytes | None:
        with new_client(2) as client:
            response = client.send(Request("GET", b"/", (), b""), f"http://{self._metrics}/{path}")
        return response.body if response.ok else None


class CloudflaredOverTcp(Cloudflared):
    """A quick tunnel over HTTP/2. Where UDP is blocked, many versions of cloudflared stay with QUIC."""

    def fallback(self) -> None:
        return None

    def _arguments(self, local_url: str) -> list[str]:
        return [*super()._arguments(local_url), "--protocol", "http2"]


class Ngrok(Tunnel):
    """An ngrok tunnel, whose URL and state are read from its JSON log."""

    name = "ngrok"
    _url: str | None = None
    _reconnecting = _has_json_error = False

    def url(self) -> str | None:
        return self._url

    def connected(self) -> bool:
        return self._url is not None and not self._reconnecting

    def _arguments(self, local_url: str) -> list[str]:
        return ["http", local_url.removeprefix("http://"), "--log=stdout", "--log-format=json"]

    def _parse_line(self, line: str) -> None:
        message, error = _json_field(line, "msg"), _json_field(line, "err")
        if message == "started tunnel":
            self._url = _json_field(line, "url")
        elif message == "client session established":
            self._reconnecting = False
        elif error and error != "<nil>":
            self._error, self._has_json_error = error, True
            self._reconnecting |= "reconnect" in (message or "")
        elif message is None and not self._has_json_error:
            # It repeats its error in plain text, line by line.
            super()._parse_line(line)


AGENTS: dict[str, type[Tunnel]] = {each.name: each for each in (Cloudflared, Ngrok)}


def installed() -> list[str]:
    """Lists the tunnel programs that are on the PATH."""
    return [name for name in AGENTS if shutil.which(name)]


def how_to_get_one() -> str:
    return _(
        "Install cloudflared, which needs no account, or ngrok, which needs `ngrok config add-authtoken` "
        "once. Both come from their makers' sites, Homebrew or winget, and must be on the PATH."
    )


def _json_field(text: str | bytes, name: str) -> str | None:
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        value = json.loads(text)[name]
        return value if isinstance(value, str) else None
    return None
