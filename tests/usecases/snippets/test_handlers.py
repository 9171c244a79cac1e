import hmac
import json
import os
import time

import httpx
import pytest

from hookscope.errors import HookscopeError
from hookscope.model.request import Request
from hookscope.usecases.handler_check import state
from hookscope.usecases.handler_check.run import check_handler
from hookscope.usecases.handler_check.state import StateAddress
from hookscope.usecases.snippets.handler_rules import HandlerRules
from hookscope.usecases.snippets.handlers import FRAMEWORKS, HandlerPart, write_handler
from hookscope.usecases.snippets.templates import has_templates
from hookscope.usecases.sources.secrets import add_secret
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.signing.signature import random_secret, sign
from tests.support.starters import applied, running, start
from tests.support.traffic import SECRET, apifact_body, notta_body

PLAIN = [name for name, profile in VendorCatalog().profiles.items() if has_templates(profile)]
# Between them these have every grammar, unit of time, encoding and kind of field.
SPREAD = {
    "express": ["standard-webhooks", "box"],
    "fastapi": [],
    "php": ["stripe", "github", "paddle", "shopify", "twitch", "gocardless", "workos", "sanity"],
    "java": [],
}
if os.environ.get("HOOKSCOPE_TEST_EVERY_HANDLER"):
    SPREAD = dict.fromkeys(FRAMEWORKS, PLAIN)

# Each text would end a string, a comment or a pattern in some language, or be read as a variable.
ODD = "a\"b'c\\d`${x}{$y} \\u0022 ?> */ ñ😀\n"
ODD_PROFILE = f"""
title = {json.dumps(ODD, ensure_ascii=False)}
[signature]
header = ["X-O'dd$`"]
format = '''(t/\\"$'{{timestamp}}|[{{digest}}]+'''
signed = {json.dumps('"$a`' + chr(92) + "{}ñ😀{timestamp}{body}?>", ensure_ascii=False)}
timestamp_unit = "ms"
hash = "sha512"
digest = "HEX"
any_case = true
key = "hex"
key_prefix = '$"\\'
[envelope]
batch = "entries.*.events"
event_id = ["$.env", "ids.0"]
id_per_type = true
event_type = ["kind"]
document_id = [{json.dumps(ODD.replace(chr(92), chr(92) * 2), ensure_ascii=False)}]
order = ["at"]
environment = ["$.env"]
test = {{ field = "test", equals = true }}
"""
HANDSHAKES = """
title = "Slack's, Zoom's and Meta's at once"
signature = { header = ["X-Signature"] }
settings = { token = { about = "The verify token." } }
[[transport.handshakes]]
when = { kind = "echo" }
body = "{field:token}"
[[transport.handshakes]]
when = { kind = "mac" }
json = true
body = '{"plain":"{field:token}","mac":"{mac:token}"}'
[[transport.handshakes]]
method = "GET"
present = ["query:hub.c"]
signed = false
token_field = "query:hub.token"
token_setting = "token"
body = "{query:hub.c}"
"""


@pytest.fixture
def post():
    with httpx.Client(trust_env=False) as client:

        def post_signed(url, profile, body, secret=SECRET, age=0):
            request = sign(profile.signature, Request("POST", b"/", (), body), secret, int(time.time()) - age)
            return client.post(url, content=body, headers=request.headers).status_code

        yield post_signed


def not_passed(checks):
    return {each.code: (each.result, each.seen, each.fix) for each in checks if each.result != "pass"}


@pytest.mark.parametrize("framework", FRAMEWORKS)
@pytest.mark.parametrize("vendor", ["apifact", "cufy", "notta"])
def test_it_passes_every_rule_of_the_check(workspace, add_source, tmp_path, monkeypatch, vendor, framework):
    monkeypatch.setattr(state, "SETTLE_SECONDS", 0.01)
    source = add_source(vendor, secret=None, company_id="acme", environment="cert")
    add_secret(workspace, source, "the older one", key_id="old" if vendor == "cufy" else None)
    add_secret(workspace, source, SECRET, key_id="new" if vendor == "cufy" else None)
    own = {"WEBHOOK_COMPANY_ID": "acme", "WEBHOOK_ENVIRONMENT": "cert", "WEBHOOK_OLD_SECRET": "the older one"}
    with running(tmp_path, workspace.vendors.require(vendor), framework, **own) as url:
        address = StateAddress(url.replace("webhooks", "documents/{document}"))
        assert not_passed(check_handler(workspace, source, url, state=address)) == {}


@pytest.mark.parametrize(("framework", "vendor"), [(key, each) for key in SPREAD for each in SPREAD[key]])
def test_other_vendors_handlers_fail_no_rule(workspace, add_source, tmp_path, framework, vendor):
    profile = workspace.vendors.require(vendor)
    secret = random_secret(profile.signature)
    source = add_source(vendor, secret=secret, company_id="acme", environment="live")
    own = {"WEBHOOK_SECRET": secret, "WEBHOOK_COMPANY_ID": "acme", "WEBHOOK_ENVIRONMENT": "live"}
    with running(tmp_path, profile, framework, **own) as url:
        found = not_passed(check_handler(workspace, source, url))
    if HandlerRules(profile).lacks_handshake:  # Which the user is warned of.
        found.pop("handshake", None)
    assert {code: seen for code, seen in found.items() if seen[0] == "fail"} == {}


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_a_profile_of_odd_texts_and_batches_gives_a_working_handler(workspace, tmp_path, post, framework):
    workspace.folders.vendors.mkdir(parents=True)
    (workspace.folders.vendors / "odd.toml").write_text(ODD_PROFILE, "utf-8")
    profile, secret = workspace.vendors.require("odd"), '$"\\00ff'

    def batch(*events, env="live"):
        members = [
            {"kind": kind, "ids": [id_], ODD: "d", "at": at, "test": kind == "test"}
            for kind, id_, at in events
        ]
        entries = [{"events": members[:1]}, {"events": members[1:]}]
        return json.dumps({"env": env, "entries": entries, "long": '\\"/\n' * 5000}).encode()

    with running(tmp_path, profile, framework, WEBHOOK_SECRET=secret, WEBHOOK_ENVIRONMENT="live") as url:
        first = batch(("a", 1, 9), ("a", 1, 9), ("same-id", 1, 10), ("late", 2, 9.5), ("test", 3, 11))
        assert post(url, profile, first, secret) == 204
        assert post(url, profile, batch(("same-instant", 4, 10), ("a", 1, 12)), secret) == 204
        assert post(url, profile, batch(("foreign", 5, 13), env="other"), secret) == 403
        assert post(url, profile, batch(("forged", 6, 14)), "00fe") == 401
        assert post(url, profile, batch(("stale", 7, 15)), secret, age=400) == 401
        for body in (b"", b"{", b'{"a":1} x', b'{"a":[1}}'):
            assert post(url, profile, body, secret) == 400
    assert applied(tmp_path) == ["a", "same-id", "same-instant"]


@pytest.mark.parametrize("framework", ["express", "php"])
def test_a_pdf_that_overtakes_the_outcome_does_not_hide_it(workspace, tmp_path, post, framework):
    profile = workspace.vendors.require("apifact")
    with running(tmp_path, profile, framework) as url:
        for kind, second in (("pdf_ready", 14), ("accepted", 11), ("submitted", 10)):
            body = apifact_body(kind, f"document.{kind}", at=f"2026-08-19T15:04:{second}.000Z")
            assert post(url, profile, body) == 204
    assert applied(tmp_path) == ["document.pdf_ready", "document.accepted"]


@pytest.mark.parametrize(
    ("framework", "work", "failure"),
    [
        ("express", "console.log(", 'if (event.data.fail) throw new Error("down"); '),
        ("php", 'error_log("Applied', 'if (isset($event["data"]["fail"])) throw new Exception("down"); '),
    ],
)
def test_an_event_whose_work_failed_is_applied_when_it_comes_again(
    workspace, tmp_path, post, framework, work, failure
):
    profile = workspace.vendors.require("notta")
    with running(tmp_path, profile, framework, lambda text: text.replace(work, failure + work)) as url:
        assert [post(url, profile, body) for body in (notta_body(fail=1), notta_body())] == [500, 204]
    assert applied(tmp_path) == ["dte.emitted"]


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_it_answers_each_kind_of_handshake(workspace, tmp_path, framework):
    workspace.folders.vendors.mkdir(parents=True)
    (workspace.folders.vendors / "all.toml").write_text(HANDSHAKES)
    profile, token = workspace.vendors.require("all"), 'a "b"\\\n$1'
    with (
        running(tmp_path, profile, framework, WEBHOOK_VERIFY_TOKEN="a b") as url,
        httpx.Client(trust_env=False) as client,
    ):

        def ask(kind, secret=SECRET):
            body = json.dumps({"kind": kind, "token": token}).encode()
            request = sign(profile.signature, Request("POST", b"/", (), body), secret, 0)
            return client.post(url, content=body, headers=request.headers)

        assert ask("echo").text == token
        mac = hmac.digest(SECRET.encode(), token.encode(), "sha256").hex()
        assert ask("mac").json() == {"plain": token, "mac": mac}
        assert ask("mac", "a stranger's").status_code == 401
        right, wrong = (client.get(url, params={"hub.token": each, "hub.c": "<1>"}) for each in ("a b", ""))
        assert (right.text, right.headers["Content-Type"][:10], wrong.status_code) == (
            "<1>",
            "text/plain",
            403,
        )
    assert applied(tmp_path) == []


def test_php_remembers_across_a_restart_and_hides_its_state_by_default(workspace, tmp_path, post):
    profile = workspace.vendors.require("notta")
    for expected in (["dte.emitted"], []):
        with running(tmp_path, profile, "php", WEBHOOK_SHOW_STATE="") as url:
            assert post(url, profile, notta_body()) == 204
            for path in ("documents/doc-1", ".webhook-state.json"):
                assert httpx.get(url.replace("webhooks", path), trust_env=False).status_code == 404
        assert applied(tmp_path) == expected


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_it_does_not_start_without_a_secret(workspace, tmp_path, framework):
    profile = workspace.vendors.require("notta")
    with start(
        tmp_path, profile, framework, WEBHOOK_SECRET="", WEBHOOK_OLD_SECRET="old", PORT="0"
    ) as process:
        try:
            assert process.wait(60) != 0
        finally:
            process.kill()
    assert "Set WEBHOOK_SECRET." in (tmp_path / "output").read_text()


def test_every_plain_vendor_has_a_handler_with_every_part(workspace):
    for vendor in PLAIN:
        profile = workspace.vendors.require(vendor)
        checks_clock = profile.signature.timed and profile.signature.check_clock
        for framework in FRAMEWORKS:
            snippet = write_handler(profile, framework)
            assert snippet.text.isascii()
            assert set(HandlerPart) - set(snippet.parts) == (set() if checks_clock else {HandlerPart.CLOCK})
        compile(write_handler(profile, "fastapi").text, vendor, "exec")


def test_any_other_scheme_is_refused(workspace):
    with pytest.raises(HookscopeError, match="Twilio signs in another way"):
        write_handler(workspace.vendors.require("twilio"), "php")


def test_every_event_is_ordered_where_the_vendor_lists_none(workspace):
    cufy, apifact = (
        write_handler(workspace.vendors.get(each), "express").text for each in ("cufy", "apifact")
    )
    assert ("STATE_TYPES" in cufy, "STATE_TYPES" in apifact) == (False, True)
