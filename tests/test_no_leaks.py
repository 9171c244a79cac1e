"""Marked secrets and API keys go through every feature, failures included, and must turn up nowhere.

Only `secret reveal`, `--print-secret` and Copy the secret give one out, which is what they are for.
"""

import base64
import hmac
import json
import socket
import subprocess
import sys
from subprocess import PIPE

import httpx
import pytest
from PySide6.QtWidgets import QApplication

from hookscope.formats.registry import WRITERS
from hookscope.sandbox.service import Sandbox
from hookscope.usecases.deliveries.query import set_note
from hookscope.usecases.files import save_own_file
from tests.support.files import as_curl, pretty, signed
from tests.support.handlers import vendor_handler
from tests.support.leaks import Watch
from tests.support.logs import logged
from tests.support.traffic import eventually, notta_body
from tests.support.vendor_apis import reply
from tests.support.window_driver import rows_of


@pytest.fixture
def exports(tmp_path):
    (tmp_path / "exports").mkdir()
    return tmp_path / "exports"


@pytest.fixture
def watch(ui, workspace, exports, keyring, capfd, caplog):
    folders = [workspace.folders.data, workspace.folders.config, exports]
    return Watch(ui.window, folders, keyring, capfd, caplog)


@pytest.fixture
def api_urls(tmp_path):
    running = Sandbox(0, 100_000, tmp_path / "vendors", save_own_file)
    yield running.urls
    running.stop()


@pytest.fixture
def nowhere():
    """A loopback port that refuses connections."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def test_no_feature_leaks_a_secret(
    watch, cli, ui, workspace, handler, api_urls, nowhere, exports, monkeypatch
):
    tour = Tour(watch, cli, ui, workspace, handler, nowhere, exports)
    monkeypatch.setenv("PLANTED", watch.plant("variable"))
    tour.receive_and_forward()
    for vendor in ("notta", "apifact"):
        tour.subscribe(vendor, api_urls[vendor])
    tour.fail_at_the_vendor()
    tour.send_and_check()
    tour.import_and_replay()
    tour.learn_a_vendor()
    tour.export()
    tour.import_and_replay_in_the_window()
    tour.rotate_and_check_in_the_window()
    tour.open_everything()
    ui.window.close()
    assert watch.leaks() == set()
    assert len(watch.secrets) >= 12, "The sandbox's secrets were to be among them."


@pytest.mark.parametrize("spell", [str, lambda text: base64.b64encode(f"x{text}".encode()).decode()])
def test_the_watch_sees_a_leak_in_each_place(watch, ui, workspace, receiver, exports, spell):
    leak = spell(watch.plant("on-purpose"))
    assert watch.leaks() == set()
    receiver.deliver(notta_body())
    set_note(workspace, 1, leak)
    (exports / "file").write_text(leak)
    ui.session.show_status(leak)
    print(leak, file=sys.stderr)
    with subprocess.Popen(
        [sys.executable, "-uc", "import sys; print(); sys.stdin.read()", leak], stdin=PIPE, stdout=PIPE
    ) as child:
        child.stdout.readline()
        leaks = watch.leaks()
    assert leaks >= {"file", "window", "output", "log.sqlite3-wal", "arguments"}


class Tour:
    def __init__(self, watch, cli, ui, workspace, handler, nowhere, exports):
        self.watch, self.cli, self.ui, self.workspace = watch, cli, ui, workspace
        self.handler, self.nowhere, self.exports = handler, nowhere, exports
        self.secret = watch.plant("signing", "nt_whsec_")
        self.client = ui.listen()

    def run(self, *arguments, **options):
        result = self.cli(*arguments, **options)
        self.watch.note(f"hookscope {arguments[0]}", result.stdout_bytes + result.stderr_bytes)
        self.watch.look()
        return result.stdout

    def newest(self, text=""):
        return eventually(lambda: logged(self.workspace, text))[-1].id

    def receive_and_forward(self):
        self.handler.answer = vendor_handler("notta", secrets={None: self.secret})
        self.run("source", "add", "shop", "--vendor", "notta", "--forward", self.handler.url)
        self.run("secret", "add", "shop", "--env", "PLANTED")
        self.run("secret", "add", "shop", input=self.secret)
        self.run("secret", "add", "shop", "--env", self.secret, status=1)
        self.run("secret", "add", "shop", input=f"{self.secret}\nsecond line", status=1)
        for number, secret in enumerate((self.secret, f'"{self.secret}"', self.watch.plant("stranger"))):
            self.client.deliver(notta_body(f"e{number}"), target="/shop", secret=secret)
            self.run("show", number + 1)
            self.run("show", number + 1, "--json")
        self.run("wait", "is:forwarded", "--timeout", 20)
        self.run("replay", 2, "--forward", status=1)
        for listing in (["log"], ["timeline"], ["source", "list"], ["secret", "list", "shop"]):
            self.run(*listing)
            self.run(*listing, "--json")
        self.run("compare", 1, 2, "--all")
        self.run("scenarios", "save", "mine", "id:1")

    def subscribe(self, vendor, api_url):
        self.run("source", "add", vendor, "--vendor", vendor, "--api-url", api_url)
        self.run("secret", "api-key", vendor, input=self.watch.plant(f"wrong-{vendor}", "ntt_cert_"))
        self.run("subs", "list", vendor, status=1)
        self.watch.secrets.add(key := self.workspace.vendors.require(vendor).api.sandbox_key)
        self.run("secret", "api-key", vendor, input=key)
        self.run("subs", "create", vendor, "--url", f"{self.client.url}/{vendor}", "--yes")
        subscription = json.loads(self.run("subs", "list", vendor, "--json"))["id"]
        self.run("subs", "rotate", vendor, subscription, "--yes", "--json")
        self.run("subs", "test", vendor, subscription)
        issued = httpx.post(
            f"{api_url}/sandbox/documents",
            json={},
            headers={"Authorization": f"Bearer {key}"},
            trust_env=False,
        )
        self.run("state", "show", self.newest(f"doc:{issued.json()['id']}"))
        self.run("subs", "rotate", vendor, "unknown", "--yes", status=1)
        self.run("subs", "activity", vendor, "--last", 100)
        self.run("subs", "activity", vendor, "--last", 100, "--json")

    def fail_at_the_vendor(self):
        key, verify = self.watch.plant("echoed", "ntt_cert_"), self.handler.answer
        self.run("source", "add", "broken", "--vendor", "notta", "--api-url", self.handler.url)
        self.run("secret", "api-key", "broken", input=key)
        for answer in (
            reply(401, {"code": "unauthorized", "message": f"{key} is revoked"}, X_Echo=key),
            reply(200, f"<html>Authorization: Bearer {key}".encode()),
            reply(400, {"secret": self.watch.plant("half-made", "nt_whsec_")}),
        ):
            self.handler.answer = lambda request, answer=answer: answer
            self.run("subs", "list", "broken", status=1)
        self.run("subs", "activity", "broken")
        self.handler.answer = verify

    def send_and_check(self):
        self.run("send", "shop", "accepted", "--to", self.handler.url)
        self.run("send", "shop", "accepted", "--to", self.nowhere, "--json", status=1)
        self.run("check", "shop", "--to", self.handler.url, "--junit", self.exports / "check.xml")
        self.run("check", "shop", "--to", self.nowhere, status=1)

    def import_and_replay(self):
        typed, ticket = self.watch.plant("typed"), self.exports / "ticket.txt"
        ticket.write_bytes(as_curl(pretty(notta_body()), signed(notta_body(), secret=typed)))
        assert "reserialized" in self.run("import", ticket, "--ask-secret", input=typed)
        self.run("import", ticket, "--secret-env", "PLANTED", "--json")
        self.run("import", ticket, "--secret-env", typed, status=1)
        self.run("import", "--again", "ticket", "--ask-secret", "--vendor", "standard-webhooks", input=typed)
        replay = ["replay", self.newest("source:import/ticket"), "--to"]
        self.run(*replay, self.handler.url, "--source", "shop", "--json")
        self.run(*replay, self.handler.url, "--secret-stdin", input=typed, status=1)
        self.run(*replay, self.nowhere, "--secret-stdin", input=typed, status=1)

    def learn_a_vendor(self):
        secret, body = self.watch.plant("learned"), b'{"uid": "u1"}'
        self.client.post("/acme", body, [("Acme-Proof", hmac.digest(secret.encode(), body, "sha512").hex())])
        learn = ["vendors", "learn", self.newest("source:inbox"), "Acme", "--event-id", "uid"]
        self.run(*learn, input=self.watch.plant("misremembered"), status=1)
        self.run(*learn, input=secret)

    def export(self):
        for kind, writer in WRITERS.items():
            self.run("export", "--format", kind, "--no-mask", "-o", self.exports / f"all{writer.suffix}")
            self.run("export", "--format", kind)
        self.run("export", "--format", "case", "-o", self.exports / "missing" / "folder", status=1)
        self.run("import", self.exports / "all.hookcase")

    def import_and_replay_in_the_window(self):
        ui, typed, clipboard = self.ui, self.watch.plant("in-the-window"), QApplication.clipboard()
        clipboard.setText(as_curl(pretty(notta_body()), signed(notta_body(), secret=typed)).decode())
        ui.trigger("Import from the clipboard…")
        ui.sees("cURL, with 1 request.")
        ui.pick("Check with", "A secret that I type now")
        ui.type("Secret", typed)
        ui.press("Import")
        ui.press("Replay re-signed…")
        ui.type("Send to", self.handler.url)
        self.watch.look()
        ui.press("Replay")
        ui.until(lambda: ui.column("Handler") == ["401"])
        for entry in ("Copy as cURL", "Copy for a ticket"):
            clipboard.clear()
            ui.trigger(entry)
            self.watch.note("clipboard", ui.until(clipboard.text))

    def rotate_and_check_in_the_window(self):
        ui = self.ui
        ui.window.sidebar.choose("notta")
        ui.open_pane("Subscriptions")
        ui.press("Rotate the secret")
        ui.press("Rotate")
        ui.sees("The secret is rotated.")
        self.watch.look()
        ui.open_pane("Send")
        ui.press("Check a handler")
        ui.type("Send to", self.handler.url)
        ui.press("Run the check")
        ui.until(lambda: rows_of(ui.control("Checks")))
        self.watch.look()

    def open_everything(self):
        window, tabs = self.ui.window, self.ui.detail.tabs
        window.show_only("")
        for delivery_id in (1, 2, 3, self.newest("source:notta"), self.newest()):
            self.ui.select(delivery_id)
            self._open_each(tabs)
        for source in ("shop", "notta", "apifact", "broken"):
            window.sidebar.choose(source)
            self._open_each(window.panes)

    def _open_each(self, tabs):
        for place in range(tabs.count()):
            tabs.setCurrentIndex(place)
            self.ui.until(lambda: not self.ui.session.jobs.running)
            self.watch.look()
