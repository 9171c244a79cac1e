from tests.support.forwarding import events
from tests.support.handler import free_port
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body


def test_destinations_are_added_changed_and_removed(cli, add_source, handler):
    add_source()
    options = ["--filter", "type:dte.*", "--header", "Authorization: Bearer t0p", "--header", "X-A: 1"]
    cli(
        "forward",
        "add",
        "notta",
        f"localhost:{handler.server_port}/x",
        *options,
        "--sign-with-env",
        "APP",
        "--proxy",
    )
    cli("forward", "add", "notta", handler.url, "--name", "second", "--sign-with-stdin", input="stable\n")
    first, second = cli.json("forward", "list")
    assert (first["name"], first["url"]) == (
        f"localhost-{handler.server_port}",
        f"http://localhost:{handler.server_port}/x",
    )
    assert (first["headers"], first["timeout"]) == (["Authorization: ••••••", "X-A: 1"], 600)
    assert (first["sign_with_env"], first["proxy"], second["secret"]) == ("APP", True, "keyring")
    assert cli.json("source", "list")[0]["forward_url"] == first["url"]
    assert "Name one of" in cli("forward", "edit", "notta", "--timeout", 5, status=1).stderr
    changes = ["--name", "app", "--no-proxy", "--sign-with-env", "", "--remove-header", "x-a", "--filter", ""]
    cli("forward", "edit", "notta", first["name"], *changes)
    cli("forward", "pause", "app")
    changed = {
        "name": "app",
        "proxy": False,
        "secret": None,
        "sign_with_env": None,
        "filter": None,
        "paused": True,
    }
    first, _second = cli.json("forward", "list", "notta")
    assert first.items() >= {**changed, "headers": ["Authorization: ••••••"], "state": "paused"}.items()
    assert "--yes" in cli("forward", "remove", "notta", "second", status=1).stderr
    cli("forward", "remove", "notta/second", "--yes")
    assert "second" not in cli("forward", "list").stdout


def test_a_refusal_shows_and_is_sent_again_only_where_it_failed(cli, workspace, add_source, handler):
    add_source()
    cli("source", "edit", "notta", "--forward", f"127.0.0.1:{handler.server_port}/good")
    cli("forward", "add", "notta", f"{handler.url}/bad", "--name", "bad")
    put(workspace, signed_request(notta_body("a")))
    handler.answer = lambda request: 401 if request.target == "/bad" else 204
    cli("replay", 1, "--forward", status=1)
    assert "Failed: 401" in cli("log").stdout
    assert "The destination bad answered 401" in cli("show", 1).stdout
    handler.answer = lambda request: 204
    cli("replay", "--filter", "is:forward_failed", "--forward")
    assert [each.target for each in handler.received] == ["/good", "/bad", "/bad"]
    assert cli.json("log")[0]["forward"] == "accepted"


def test_the_queue_is_controlled_with_no_receiver_running(cli, workspace, add_source):
    add_source(forward_url=f"http://127.0.0.1:{free_port()}")
    for event in "ab":
        put(workspace, signed_request(notta_body(event)))
    assert cli("forward", "skip", "notta").stdout == "Skipped #1.\n"
    assert "neither waiting" in cli("forward", "skip", "notta", "--id", 1, status=1).stderr
    cli("forward", "step", "notta")
    cli("forward", "resume", "notta")
    assert "Queued 0 deliveries" in cli("forward", "retry", "notta").stdout
    assert "It had not accepted 1 delivery" in cli("forward", "remove", "notta").stdout


def test_a_host_that_the_user_sets_is_sent(cli, workspace, add_source, handler):
    add_source()
    put(workspace, signed_request(notta_body("a")))
    cli("replay", 1, "--to", f"localhost:{handler.server_port}", "--header", "Host: app.test")
    assert (events(handler), handler.received[0].header("host")) == (["a"], "app.test")
