import json

from hookscope.usecases.receiver.public_url import usable_public_url
from tests.support.logs import logged

OLD = "https://old.example"


def test_a_tunnel_carries_tests_and_takes_over_the_subscriptions(cli, workspace, sandbox, tunnels, handler):
    for name in ("notta-sandbox", "apifact-sandbox"):
        cli("subs", "create", name, "--url", f"{OLD}/{name}")
    cli("subs", "create", "notta-sandbox", "--url", "https://shop.example/hooks")
    assert "No public URL is ready" in cli("subs", "move", status=1).stderr
    assert "Add --yes" in cli("subs", "move", "--from", OLD, "--to", handler.url, status=1).stderr
    moved = cli.json("subs", "move", "--from", OLD, "--to", handler.url, "--yes")
    assert {each["source"]: each["id"] == each["old_id"] for each in moved} == {
        "notta-sandbox": False,
        "apifact-sandbox": True,
    }

    tunnels.install("ngrok")
    process, _client = cli.listen("--tunnel", "ngrok")
    url = process.stdout.readline().removeprefix("public on ").strip()
    assert usable_public_url(workspace) == url
    assert "2 subscriptions still point" in next(line for line in process.stderr if "subs move" in line)
    cli("subs", "move", "--yes")
    listed = {each["url"] for each in cli.json("subs", "list", "notta-sandbox")}
    assert listed == {f"{url}/notta-sandbox", "https://shop.example/hooks"}
    assert "No subscription points" in cli("subs", "move").stderr
    assert f"by way of {url.removeprefix('http://')} " in cli("subs", "test", "apifact-sandbox").stdout
    assert "<- apifact-sandbox" in process.stdout.readline()  # And no line for the check of the URL.

    process.press_ctrl_c()
    advice = process.stderr.read()
    assert "subs pause apifact-sandbox" in advice and "subs delete notta-sandbox" in advice
    assert (process.wait(), tunnels.alive(), usable_public_url(workspace)) == (0, [], None)


def test_listen_ends_when_its_tunnel_does(cli, tunnels):
    assert "Install cloudflared" in cli("listen", "--tunnel", "ngrok", status=1).stderr
    tunnels.install("cloudflared", "fails")
    process = cli.start("listen", "--port", 0, "--tunnel", "cloudflared", "--json")
    printed, warned = process.communicate(timeout=30)
    last = json.loads(printed.splitlines()[-1])
    assert (process.returncode, last["type"], last["state"]) == (1, "public_url", "dead")
    assert "failed to request quick Tunnel" in warned.splitlines()[-1]


def test_a_url_that_leads_elsewhere_is_reported_and_not_used(cli, workspace, add_source, handler):
    add_source()
    assert "without a query" in cli("listen", "--public-url", f"{handler.url}?a=1", status=1).stderr
    process, client = cli.listen("--public-url", handler.url)
    assert "not this receiver" in next(line for line in process.stderr if "does not reach" in line)
    assert f"by way of 127.0.0.1:{client.port} " in cli("subs", "test", "notta").stdout
    assert len(logged(workspace)) == 1


def test_a_crash_leaves_no_public_url(cli, workspace, tunnels):
    tunnels.install("ngrok")
    process, _client = cli.listen("--tunnel", "ngrok")
    assert process.stdout.readline().startswith("public on")
    process.kill()
    process.wait()
    assert usable_public_url(workspace) is None
