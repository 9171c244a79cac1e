import hmac
import time

import pytest
import tomli_w
from hypothesis import given
from hypothesis import strategies as st

from hookscope.bundled import RESOURCES
from hookscope.model.request import Request
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.signing.signature import random_secret, sign
from hookscope.vendors.toml_files import read_toml
from tests.support.logs import logged
from tests.support.traffic import SECRET, apifact_body, eventually, wire
from tests.vendors.signing.test_verify import PROFILES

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
        (ACME + 'hash = "md5"', "signature.hash: Invalid value 'md5'. Expected one of: sha1, sha256"),
        (ACME + "tolerence = 5", "signature: Unknown key `tolerence`. Expected one of: header, format"),
        (ACME + 'tolerance = "5"', "signature.tolerance: Expected a whole number, got text"),
        ('[signature]\nheader = "A"', "signature.header: Expected a list, got text"),
        (ACME + 'signed = "{body.__class__}"', "signature: Expected `signed` to hold {body}"),
        (ACME + '[envelope]\norder = [""]', "envelope.order[0]: Expected"),
        ('title = "x"', "Expected the key `signature`"),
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


def test_a_bad_override_leaves_the_built_in_profile(own):
    assert own("notta.toml", "signature.hash = 3").get("notta") == PROFILES["notta"]


@given(st.data())
def test_any_value_anywhere_gives_a_working_profile_or_a_message(tmp_path, data):
    table = read_toml(RESOURCES / "vendors" / f"{data.draw(st.sampled_from(sorted(PROFILES)))}.toml")
    section = table[data.draw(st.sampled_from(["signature", "envelope"]))]
    words = st.lists(
        st.sampled_from(["{digest}", "{body}", "{timestamp}", "{id}", "{", "%", ",", "=", "é", "hex", "list"])
    ).map("".join)
    section[data.draw(st.sampled_from([*section, "separator", "key_prefix"]))] = data.draw(
        words | st.integers(-5, 99) | st.lists(words)
    )
    (tmp_path / "mine.toml").write_text(tomli_w.dumps(table), "utf-8")
    catalog = VendorCatalog(tmp_path)
    if profile := catalog.get("mine"):
        signed = sign(
            profile.signature, Request("POST", b"/", (), b"{}"), random_secret(profile.signature), 1
        )
        assert catalog.recognise(signed) or profile.transport.marker_header
    else:
        assert "mine.toml" in catalog.problems["mine"]


def test_meta_is_not_taken_for_github():
    meta = Request("POST", b"/", ((b"X-Hub-Signature-256", b"sha256=00"),), b"")
    assert VendorCatalog().recognise(meta) is None
    assert VendorCatalog().recognise(meta.with_header(b"X-GitHub-Event", b"push")).name == "github"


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
