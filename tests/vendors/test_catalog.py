import hmac
import time

import pytest
import tomli_w
from hypothesis import assume, given
from hypothesis import strategies as st

from hookscope.bundled import RESOURCES
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Source
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.envelope import read_envelopes
from hookscope.vendors.expected_events import Promises
from hookscope.vendors.payload import Payload
from hookscope.vendors.signing.check import find_signing_key
from hookscope.vendors.signing.parse_header import parse_signature
from hookscope.vendors.signing.signature import random_secret, sign
from hookscope.vendors.signing.signed_bytes import SigningContext
from hookscope.vendors.toml_files import read_toml
from tests.support.logs import logged
from tests.support.traffic import SECRET, apifact_body, eventually, wire
from tests.test_manual import examples
from tests.vendors.signing.test_verify import PROFILES, key

ACME = '[signature]\nheader = ["Acme-Signature"]\n'


@pytest.fixture
def own(workspace):
    workspace.folders.vendors.mkdir(parents=True)

    def write(name, content):
        (workspace.folders.vendors / name).write_bytes(
            content.encode() if isinstance(content, str) else content
        )
        workspace.vendors.refresh()
        return workspace.vendors

    return write


def test_an_override_changes_one_key_and_reaches_a_running_receiver(workspace, own, add_source, receiver):
    add_source("apifact")
    own("apifact.toml", '[envelope]\ndocument_id = ["data.serial"]')
    body = apifact_body(data={"serial": "F001-7"})
    eventually(
        lambda: receiver.deliver(body, "apifact") == 204 and logged(workspace, "doc:F001-7 verdict:verified")
    )


@pytest.mark.parametrize("saved", ["\ufeff" + ACME, ACME.replace("\n", "\r\n"), f"\n\n{ACME}  \n"])
def test_a_file_as_editors_save_it(own, saved):
    assert own("Acme.TOML", saved).require("acme").signature.header == ("Acme-Signature",)


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (ACME + 'hash = "md4"', "signature.hash: Invalid value 'md4'. Expected one of: md5, sha1"),
        (ACME + "tolerence = 5", "signature: Unknown key `tolerence`. Expected one of: header, field"),
        (ACME + 'tolerance = "5"', "signature.tolerance: Expected a whole number, got text"),
        ('[signature]\nheader = "A"', "signature.header: Expected a list, got text"),
        (ACME + 'signed = "{body.__class__}"', "signature: Expected `signed` to hold {body}"),
        (ACME + '[envelope]\norder = [""]', "envelope.order[0]: Expected"),
        ('title = "x"', "Expected the key `signature`"),
        ('extends = "nobody"', "extends: Expected the name of a built-in vendor"),
        (ACME + "[[alternatives]]\nhash = 1", "alternatives[0].hash: Expected"),
        (ACME + 'signed = "{setting:shop}{body}"', "Expected a table [settings.shop]"),
        (ACME + '[transport]\nmethods = ["post"]', "transport.methods[0]: Expected"),
        (ACME + '[[transport.handshakes]]\npresent = ["a"]\ntoken_setting = "t"', "a `token_field`"),
        ("[signature", "is not TOML"),
        (ACME + "hash =\xa0'sha1'", "line 3, column 7). hash =\\u00a0'sha1'"),
        (ACME.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_bad_profile_names_the_file_and_key_and_spares_the_others(cli, own, content, said):
    vendors = own("acme.toml", content)
    assert "acme.toml" in vendors.problems["acme"]
    assert said in vendors.problems["acme"]
    assert vendors.profiles.keys() == PROFILES.keys()
    assert said in cli("source", "add", "a", "--vendor", "acme", status=1).stderr


def test_no_promise_is_missed_for_not_parsing_every_profile():
    vendors = VendorCatalog()
    every = {name: each.promises for name, each in vendors.profiles.items()}
    assert vendors.promises == {name: each for name, each in every.items() if each != Promises()}


def test_a_bad_override_leaves_the_built_in_profile(own):
    assert own("notta.toml", "signature.hash = 3").get("notta") == PROFILES["notta"]


@given(st.data())
def test_any_value_anywhere_gives_a_working_profile_or_a_message(tmp_path, data):
    table = read_toml(RESOURCES / "vendors" / f"{data.draw(st.sampled_from(sorted(PROFILES)))}.toml")
    section = table.setdefault(data.draw(st.sampled_from(["signature", "envelope"])), {})
    words = st.lists(
        st.sampled_from(["{digest}", "{body}", "{timestamp}", "{id}", "{", "%", ",", "=", "é", "hex", "list"])
    ).map("".join)
    section[data.draw(st.sampled_from([*section, "separator", "key_prefix"]))] = data.draw(
        words | st.integers(-5, 99) | st.lists(words)
    )
    (tmp_path / "mine.toml").write_text(tomli_w.dumps(table), "utf-8")
    catalog = VendorCatalog(tmp_path)
    if profile := catalog.get("mine"):
        scheme, context = profile.signature, SigningContext("https://example.com/")
        assume(scheme.algorithm != "rsa")  # Its keys are slow to make.
        assume(scheme.each is None)  # It signs the members of a list, which this body lacks.
        signed = sign(scheme, Request("POST", b"/", (), b"{}"), random_secret(scheme), 1, context=context)
        assert parse_signature(scheme, signed) or scheme.only_for_method
    else:
        assert "mine.toml" in catalog.problems["mine"]


def test_a_users_profile_is_recognised_before_a_built_in_one_with_its_header(own):
    headers = ((b"X-Hub-Signature", b"sha256=" + b"0" * 64), (b"X-Event-Key", b"repo:push"))
    vendors = own("mine.toml", '[signature]\nheader = ["X-Hub-Signature"]\nformat = "sha256={digest}"')
    found = vendors.candidates(Request("POST", b"/", headers, b""))
    assert [each.name for each in found] == ["mine", "bitbucket"]


def test_a_changed_signature_is_no_longer_called_confirmed(own):
    assert own("mux.toml", "envelope.order = []").require("mux").confirmed == "sdk"
    assert own("zoom.toml", "signature.hash = 'sha1'").require("zoom").confirmed is None


@pytest.mark.parametrize(("secret", "expected"), [(SECRET, (200, b"abc")), ("guess", (401, b""))])
def test_slacks_url_check_is_answered_only_after_it_verifies(add_source, receiver, secret, expected):
    add_source("slack")
    body, now = b'{"type":"url_verification","challenge":"abc"}', int(time.time())
    digest = hmac.digest(secret.encode(), b"v0:%d:%s" % (now, body), "sha256").hex()
    assert (
        receiver.raw(
            wire("/slack", body, [("X-Slack-Request-Timestamp", now), ("X-Slack-Signature", f"v0={digest}")])
        )
        == expected
    )


def test_the_manuals_url_signed_and_batch_profiles(own):
    ring, tally = examples("docs/profiles.md", "toml")[2:4]
    url, form = "https://example.com/ring", (b"Content-Type", b"application/x-www-form-urlencoded")
    digest = hmac.digest(SECRET.encode(), f"{url}|call=7&status=a b".encode(), "sha256").hex().encode()
    call = Request("POST", b"/ring", (form, (b"Ring-Signature", digest)), b"status=a+b&call=7")
    profile = own("ring.toml", ring).require("ring")
    assert find_signing_key(Arrival(call, 0), profile, [key()], SigningContext(url)).key == key()

    body = b'{"sent":5,"events":[{"id":"1","kind":"paid","bill":"B-7"},{"id":"2"}]}'
    profile, payload = own("tally.toml", tally).require("tally"), Payload(Request("POST", b"/", (), body))
    events = read_envelopes(profile, Source("s", "tally"), payload)
    assert [(each.event_id, each.document_id, each.order_value) for each in events] == [
        ("1", "B-7", 5),
        ("2", None, 5),
    ]
