"""What an assistant cannot learn or do."""

import base64
import gzip
import json

import pytest

from hookscope.errors import HookscopeError
from hookscope.model.source import Source
from hookscope.usecases.assistant.sending import local_handler_url, local_state_address
from hookscope.usecases.sources import manage
from tests.support.traffic import SECRET, notta_body

TOKEN = "q7Zk41xWv09mTt3Lp"


@pytest.fixture
def logged(add_source, receiver):
    """Two deliveries that differ only in their credentials, and in what is signed."""
    add_source()
    for number, token in enumerate([TOKEN, "b2Yj58cUu63nSs4Ho"]):
        receiver.deliver(
            notta_body(f"evt_{number}", document=f"doc-{number}", api_key=token, echo=token, plain=SECRET),
            target=f"/notta?token={token}",
            headers=[("Authorization", f"Bearer {token}"), ("Cookie", f"id={token}")],
        )


def test_what_is_shown_is_masked(assistant, logged):
    shown = assistant("show_delivery", id=1)
    assert (shown["verdict"], shown["target"]) == ("verified", "/notta?token=REDACTED")
    assert json.loads(shown["body"])["data"]["echo"] == "REDACTED"
    assistant("list_deliveries")
    assistant("wait")
    assistant("timeline")
    steps = [{"type": "dte.emitted", "where": {"data.echo": "x", "data.plain": "y"}}]
    [result] = assistant("expect", expectations=[{"name": "a", "sequence": steps}])["expectations"]
    assert len(result["failures"]) == 2
    assert TOKEN not in assistant.told and SECRET not in assistant.told


def test_a_filter_tells_nothing_of_a_masked_value(assistant, logged):
    for term in [TOKEN[:6], SECRET[3:12], "body.data.api_key:q7*", "body.data.echo:q*", "header.cookie:*q7*"]:
        assert (assistant.ids(term), assistant.ids(f"-{term}")) == ([], [2, 1])
        assert assistant("wait", filter=term, timeout=0)["timed_out"]
        assert "cannot look inside" in assistant.refusal("timeline", filter=term)
        assert "cannot look inside" in assistant.refusal(
            "expect", expectations=[{"name": "a", "count": 1}], filter=term
        )
        given = [{"name": "a", "count": 1, "documents": term}]
        assert "cannot look inside" in assistant.refusal("expect", expectations=given)
    assert assistant.ids("body.data.api_key:REDACTED body.id:evt_0") == [1]
    assert "whole value" in assistant.refusal("list_deliveries", filter="event:e*")
    steps = [{"type": "dte.emitted", "where": {"data": {"auth": {"user": "guess"}}}}]
    assert "is masked" in assistant.refusal("expect", expectations=[{"name": "a", "sequence": steps}])


def test_a_handler_that_quotes_secrets_reveals_none(assistant, logged, handler):
    reply = gzip.compress(f"expected {SECRET}, got {TOKEN} or ".encode() + base64.b64encode(SECRET.encode()))
    handler.answer = lambda request: (500, reply, {"Content-Encoding": "gzip", "X-Debug": SECRET})
    assert (
        assistant("replay", id=1, url=handler.url)["body"] == "expected REDACTED, got REDACTED or REDACTED="
    )
    assert assistant("show_delivery", id=1)["replies"][0]["status"] == 500
    handler.answer = lambda request: (302, b"", {"Location": f"/{TOKEN}/{'a' * 262}/{SECRET}"})
    assert assistant("diagnose", id=1, url=handler.url)["causes"][0]["code"] == "wrong_path"
    assert TOKEN not in assistant.told and SECRET[:12] not in assistant.told


def test_a_state_that_quotes_a_secret_reveals_none(assistant, add_source, handler):
    add_source()

    def answer(request):
        posts = sum(each.method == "POST" for each in handler.received)
        return (200, json.dumps({"seen": f"{posts} {'a' * 85} {SECRET}"}).encode(), {})

    handler.answer = answer
    checks = assistant("check", source="notta", url=handler.url, state_url=f"{handler.url}/{{document}}")
    assert "aaaa" in next(each["seen"] for each in checks["checks"] if each["code"] == "repeat_state")
    assert SECRET[:8] not in assistant.told


def test_replies_are_left_out_while_a_secret_cannot_be_read(assistant, logged, handler, cli):
    cli("source", "add", "other", "--vendor", "notta")
    cli("secret", "add", "other", "--env", "NOT_SET_HERE")
    handler.answer = lambda request: (500, b"its value", {})
    replayed = assistant("replay", id=1, url=handler.url)
    assert (replayed["status"], replayed["body"]) == (500, "")
    assert "A secret of other" in replayed["caveats"][0]
    assistant("show_delivery", id=1)
    assert "its value" not in assistant.told


def test_a_forgery_is_never_signed(assistant, add_source, receiver, handler):
    add_source()
    receiver.deliver(notta_body(), secret="made up by the sender")
    assert "not verified" in assistant.refusal("replay", id=1, url=handler.url, resign=True)
    assert "not verified" in assistant.refusal("diagnose", id=1, url=handler.url)
    assert handler.received == []


def test_a_secret_that_travels_as_it_is_goes_only_to_a_destination(
    assistant, add_source, receiver, handler, cli
):
    add_source("gitlab")
    receiver.post("/gitlab", b"{}", [("X-Gitlab-Token", SECRET)])
    for tool, what in [("replay", {"id": 1}), ("diagnose", {"id": 1}), ("check", {"source": "gitlab"})]:
        assert "only to a destination" in assistant.refusal(tool, url=handler.url, **what)
    assert handler.received == []
    cli("forward", "add", "gitlab", handler.url)
    assert assistant("replay", id=1, url=handler.url)["status"] == 204
    assert assistant("show_delivery", id=1)["verdict"] == "verified"
    assert SECRET not in assistant.told


def test_every_url_of_every_tool_is_guarded(assistant, logged, receiver, handler):
    for tool, arguments in [
        ("replay", {"id": 1, "url": receiver.url}),
        ("diagnose", {"id": 1, "url": receiver.url}),
        ("check", {"source": "notta", "url": receiver.url}),
        ("check", {"source": "notta", "url": handler.url, "state_url": receiver.url}),
    ]:
        assert "handler's own URL" in assistant.refusal(tool, **arguments)
    assert (handler.received, assistant.ids("")) == ([], [2, 1])


@pytest.mark.parametrize(
    "url",
    [
        "http://shop.example/",
        "http://localhost.example/",
        "http://127.0.0.1@shop.example/",
        "http://192.0.2.1/",
    ],
)
def test_only_this_machine_passes_the_guard(workspace, url):
    """The guards only read a URL, so nothing is sent even if one fails."""
    for guard in (local_handler_url, lambda *given: local_state_address(*given, None)):
        with pytest.raises(HookscopeError, match=r"not this machine|user name"):
            guard(workspace, url)


def test_the_guard_knows_a_local_vendor_api_and_a_host_with_a_placeholder(workspace, handler):
    manage.add_source(workspace, Source("mock", "apifact", api_url=handler.url))
    with pytest.raises(HookscopeError, match="vendor's API"):
        local_handler_url(workspace, f"localhost:{handler.server_port}/v1/webhooks")
    with pytest.raises(HookscopeError, match="path or the query"):
        local_state_address(workspace, "http://127.0.0.{document}/", None)
    assert local_handler_url(workspace, " localhost:3000/hooks") == "http://localhost:3000/hooks"
