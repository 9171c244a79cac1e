import re
import tomllib
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from hookscope.errors import HookscopeError
from hookscope.model.destination import Destination
from hookscope.model.list_settings import ColumnSetting
from hookscope.model.source import Source
from hookscope.store import sources as source_store
from hookscope.usecases.deliveries.columns import list_columns, save_columns
from hookscope.usecases.deliveries.saved_filters import save_filter, saved_filters
from hookscope.usecases.expectations.definition import Expectation, StepTable
from hookscope.usecases.expectations.saved import save_expectation
from hookscope.usecases.files import save_own_file
from hookscope.usecases.forwarding.credentials import DestinationSecrets, extra_headers
from hookscope.usecases.forwarding.destinations import all_destinations, save_destination
from hookscope.usecases.scenarios.catalog import scenarios_for
from hookscope.usecases.setup_file.apply import apply_setup, preview_setup
from hookscope.usecases.setup_file.export import export_setup
from hookscope.usecases.setup_file.schema import read_setup
from hookscope.usecases.sources.manage import all_sources, source_named
from hookscope.usecases.sources.secrets import (
    add_secret_variable,
    api_key_of,
    reveal_secret,
    set_api_key,
    set_api_key_variable,
)
from hookscope.usecases.sources.settings import set_secret_setting, set_secret_setting_variable
from hookscope.usecases.subscriptions.api_access import api_origin
from hookscope.usecases.workspace import Folders, Workspace
from tests.support.logs import verdicts
from tests.support.traffic import SECRET, notta_body

PROFILE = '[signature]\nheader = ["X-Acme"]\n[api]\nurl = "https://api.acme.example"\n'
SCENARIO = """vendor = "notta"
body = '{"id":"{{event}}","token":"{{document}}"}'
[scenarios.mine]
events = [{ at = 0 }, { at = 1, body = "a\\r\\nb" }]
"""
NOTTA = '[sources.notta]\nvendor = "notta"\n'
HANDLER = '[sources.notta.destinations.default]\nurl = "http://127.0.0.1:3000/"\n'


@pytest.fixture
def colleague(tmp_path):
    return Workspace(Folders(tmp_path / "their-data", tmp_path / "their-config"))


@pytest.fixture
def apply(workspace, tmp_path):
    """Applies a file's text, and returns the preview's."""

    def apply_(text, to=workspace):
        (path := tmp_path / "setup.toml").write_text(text if "version = " in text else f"version = 1\n{text}")
        preview = preview_setup(to, setup := read_setup(path))
        apply_setup(to, setup, preview)
        entries = (each for _heading, own in preview.sections() for each in own)
        return "\n".join(line for each in entries for line in (each.title, *each.details))

    return apply_


def state(workspace):
    files = {path: path.read_bytes() for path in workspace.folders.config.rglob("*") if path.is_file()}
    return files, list(workspace.log.connection.iterdump())


def forward(workspace, url, *headers, name="default", **secret):
    typed = DestinationSecrets(headers, **secret)
    return save_destination(workspace, Destination("notta", name, url), typed)


def test_a_colleague_gets_the_same_set_up_and_applying_again_changes_nothing(
    workspace, add_source, colleague, apply
):
    save_own_file(workspace.folders.vendors / "acme.toml", PROFILE)
    save_own_file(workspace.folders.scenarios / "mi señal.toml", SCENARIO)
    notta = add_source(secret=None, company_id="76.123", forward_repeats=True, event_field="uid")
    add_secret_variable(workspace, notta, "NOTTA_SECRET", key_id="k1")
    set_api_key_variable(workspace, notta, "NOTTA_KEY")
    add_source("acme", secret=None, signed_url="https://hooks.example/acme")
    add_source("paypal", secret=None, settings={"webhook_id": "WH-1"})
    add_source(None, "plain", secret=None)
    add_source("telnyx", secret=Ed25519PrivateKey.generate().public_key().public_bytes_raw().hex())
    set_secret_setting_variable(workspace, add_source("meta", secret=None), "verify_token", "META_TOKEN")
    forward(workspace, "localhost:3000/invoice-webhooks-v2?tenant=acme", "X-A: 1", "Cookie:", variable="OWN")
    save_destination(
        workspace, Destination("notta", "b", "https://b.example", "type:a", timeout=5, proxy=True)
    )
    save_filter(workspace, "Año 26", "source:notta is:refused")
    save_columns(workspace, [ColumnSetting("body.data.folio"), ColumnSetting("id", hidden=True)])
    save_expectation(workspace, Expectation("Ok", "", ("a", StepTable("b", {"data.n": 1})), "10m"))

    exported = export_setup(workspace)
    preview = apply(exported.text, colleague)

    assert exported.notes == []
    assert export_setup(colleague) == exported
    assert all_sources(colleague) == all_sources(workspace)
    assert "mine" in scenarios_for(colleague, notta).scenarios
    for shown in ("https://api.acme.example", "https://b.example", "NOTTA_KEY", "OWN", "META_TOKEN"):
        assert re.search(f"^{shown}", preview, re.MULTILINE)
    for each in (workspace, colleague):
        before = state(each)
        assert not re.search("^(Add|Change|Replace) the", apply(exported.text, each), re.MULTILINE)
        assert state(each) == before


def test_no_credential_reaches_the_file_and_the_preview_says_what_to_supply(
    workspace, add_source, colleague, apply
):
    set_api_key(workspace, add_source(), "the-api-key-itself")
    set_secret_setting(workspace, add_source("meta", secret=None), "verify_token", "meta-hush")
    forward(
        workspace, "https://a.example/in?token=hush1&x=1", "Authorization: Bearer hush2", secret="hush3333"
    )
    forward(workspace, "https://b.example/services/T01/B02/hushXq7Lm2Zp9Rt4Vw8Yb3Nc", name="b")
    forward(
        workspace,
        f"https://c.example/{SECRET}",
        "X-K: the-api-key-itself",
        "X-L: hush0123456789abcdef",
        name="c",
    )
    save_filter(workspace, "Theirs", "header.x-api-key:hush4 type:a")
    save_expectation(workspace, Expectation("E", "", (StepTable("a", {"data": {"password": "hush5"}}),)))
    save_own_file(workspace.folders.vendors / "notta.toml", '# hush6\ntransport.headers.X-Token = "hush7"')
    save_own_file(workspace.folders.scenarios / "s.toml", SCENARIO.replace("{{document}}", "hush8"))

    text = export_setup(workspace).text
    assert not re.search(f"hush|api-key-itself|{SECRET}", text)
    before = state(workspace)
    assert "hush" not in apply(text)
    assert state(workspace) == before

    preview = apply(text, colleague)
    for line in (
        "Add the signing secret of notta.",
        "Enter the API key of notta.",
        "Give meta its verify_token.",
        "Give notta/default the value of its header Authorization.",
        "Give notta/default the secret that it signs with.",
        "Give notta/b its whole URL",
        "REDACTED stands for a credential in scenarios.s.",
    ):
        assert line in preview
    assert [(each.paused, each.headers) for each in all_destinations(colleague)] == [(True, ())] * 3


def test_exporting_needs_the_keyring_and_names_the_files_it_leaves_out(workspace, add_source, keyring):
    add_source()
    save_own_file(workspace.folders.vendors / "bad.toml", "signature = 1")
    save_own_file(workspace.folders.scenarios / "worse.toml", "[")
    exported = export_setup(workspace)
    assert [re.search(r"\w+\.toml", each)[0] for each in exported.notes] == ["bad.toml", "worse.toml"]
    assert tomllib.loads(exported.text).keys() == {"version", "sources"}
    keyring.refuse()
    with pytest.raises(HookscopeError, match="keyring is locked"):
        export_setup(Workspace(workspace.folders))


@pytest.mark.parametrize(
    "change",
    [
        NOTTA + 'api_url = "https://other.example"',
        NOTTA + '[profiles.notta.api]\nurl = "https://other.example"',
        '[sources.NOTTA]\nvendor = "apifact"\napi_url = "https://other.example"',
    ],
)
def test_a_stored_key_never_follows_a_changed_api_url(workspace, add_source, apply, change):
    notta, bystander = add_source(), add_source(name="bystander")
    set_api_key(workspace, notta, "stored-key")
    origin = api_origin(workspace, notta)

    preview = apply(change)

    assert preview.startswith("https://other.example  (not this machine: other.example)\nnew: the API key")
    assert "is set aside" in preview
    assert not workspace.folders.vendors.exists()
    assert "Enter the API key of notta." in preview
    assert api_key_of(workspace, notta) is None
    assert api_origin(Workspace(workspace.folders), bystander) == origin
    before = state(workspace)
    apply(change)
    assert state(workspace) == before
    apply(f'{NOTTA}api_url = "{origin}"')
    assert reveal_secret(workspace, api_key_of(workspace, notta)) == "stored-key"


def test_a_new_profile_does_not_get_the_key_of_a_source_that_lost_its_own(workspace, add_source, apply):
    save_own_file(path := workspace.folders.vendors / "acme.toml", PROFILE)
    set_api_key(workspace, acme := add_source("acme"), "stored-key")
    path.unlink()
    apply('[profiles.acme]\nsignature.header = ["X-A"]\napi.url = "https://other.example"')
    assert api_key_of(workspace, acme) is None


def test_a_destination_takes_no_credential_to_another_server_unasked(workspace, add_source, apply):
    add_source()
    forward(workspace, "https://a.example/?token=hush", "Authorization: hush")
    preview = apply('[sources.notta.destinations.default]\nurl = "https://аpple.example/?token=REDACTED"')
    [moved] = all_destinations(workspace)
    assert (moved.paused, "hush" in moved.url + preview) == (True, False)
    assert "xn--pple-43d.example" in preview
    assert "the credentials it holds go to its new URL" in preview


@pytest.mark.parametrize("change", ['url = "https://a.example/theirs"', 'headers.Host = "other.example"'])
def test_nor_to_another_tenant_of_the_same_server(workspace, add_source, apply, change):
    add_source()
    forward(workspace, "https://a.example/mine", "Authorization: hush")
    apply(f"[sources.notta.destinations.default]\n{change}")
    assert all_destinations(workspace)[0].paused


def test_the_preview_says_when_a_variable_would_be_sent_as_it_is(apply):
    preview = apply(f'{NOTTA}{HANDLER}secret_env = "AWS_KEY"\n[profiles.notta]\nextends = "gitlab"')
    assert "AWS_KEY\nthe secret of notta/default, sent as it is to 127.0.0.1" in preview


def test_applying_deletes_nothing(workspace, add_source, apply, keyring):
    set_api_key(workspace, notta := add_source(company_id="76"), "stored-key")
    forward(workspace, "http://127.0.0.1:3000/", "Authorization: hush", "X-A: 1", secret="own-secret")
    save_filter(workspace, "Mine", "type:a")
    save_columns(workspace, [ColumnSetting("body.mine", width=77)])
    save_own_file(workspace.folders.scenarios / "S.toml", "# Notes.\n" + SCENARIO)
    held, secrets = keyring.values(), source_store.all_secrets(workspace.log)

    preview = apply(
        f'columns = ["body.theirs"]\nfilters.Theirs = "type:b"\n{NOTTA}api_key_env = "K"\n'
        f'{HANDLER}secret_env = "S"\nheaders = {{ authorization = "", X-B = "2" }}\n'
        '[scenarios.s]\nvendor = "notta"\nbody = "{}"\nscenarios.theirs.events = [{}]'
    )

    assert "notta keeps the secret that is stored for it, and does not read K." in preview
    assert (keyring.values(), source_store.all_secrets(workspace.log)) == (held, secrets)
    assert source_named(workspace, "notta").company_id == "76"
    assert dict(extra_headers(workspace, all_destinations(workspace)[0])) == {
        b"Authorization": b"hush",
        b"X-A": b"1",
        b"X-B": b"2",
    }
    assert [each.name for each in saved_filters(workspace)] == ["Mine", "Theirs"]
    assert list_columns(workspace)[:2] == [ColumnSetting("body.theirs"), ColumnSetting("body.mine", width=77)]
    assert {"mine", "theirs"} <= scenarios_for(workspace, notta).scenarios.keys()
    assert (workspace.folders.scenarios / "S.toml.1.bak").read_text().startswith("# Notes.")


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("version = 2", "A newer one may read"),
        ('[profiles."../escape"]', "cannot be a file's name"),
        ('[scenarios."/escape"]', "cannot be a file's name"),
        ("[scenarios.'..\\escape']", "cannot be a file's name"),
        ("[scenarios.NUL]", "cannot be a file's name"),
        ("[profiles.acme]\nsignature = 1", "setup.toml: profiles.acme: signature"),
        ('[profiles.cufy.api]\nurl = "http://other.example"', "must start with https"),
        ('[scenarios.s]\nvendor = "nota"\nscenarios = {}', "scenarios.s.vendor: There is no vendor"),
        ("[profiles.a" + ".a" * 2000 + "]", "nested too deeply|not TOML"),
        (NOTTA + "compny_id = '1'", "sources.notta: Unknown key `compny_id`"),
        (NOTTA + "company_id = 76", "sources.notta.company_id"),
        (NOTTA + NOTTA.replace("s.notta", "s.Notta"), "Notta is there twice"),
        (NOTTA + 'secrets = [{ env = "whsec_abc" }]', "not its value"),
        (NOTTA + 'secrets = [{ public_key = "abc" }]', "not a public key"),
        (NOTTA + HANDLER + 'headers.Authorization = "Bearer abc"', "holds no secret"),
        (NOTTA + HANDLER + 'headers.X-A = "1\\r\\nX-B: 2"', "destinations.default"),
        (NOTTA + HANDLER.replace("http:", "file:"), "Give a whole URL"),
        (NOTTA + '[filters]\nA = "is:nonsense"', "filters.A"),
        (NOTTA + '[[expect]]\nname = "E"', "expects nothing"),
        ('[sources.meta]\nvendor = "meta"\nsettings.verify_token = "x"', "holds no secret"),
        ("[sources.a]", "Expected a `vendor`"),
        ("[sources.cufy]\nsandbox = true", "cannot share a name"),
        ("".join(f"[sources.s{each}]\n" for each in range(251)), "at most 250"),
        (NOTTA + "secrets = [" + '{ env = "A" },' * 251 + "]", "secrets: A set-up file holds at most"),
    ],
    ids=lambda each: each[-30:],
)
def test_a_bad_file_changes_nothing(workspace, add_source, apply, text, problem):
    add_source("cufy", secret=None)
    before = state(workspace)
    with pytest.raises(HookscopeError, match=problem):
        apply(text + '\n[profiles.good]\nextends = "github"')
    assert state(workspace) == before


def test_a_file_that_cannot_be_written_undoes_the_rest(workspace, apply):
    save_own_file(workspace.folders.vendors / "acme.toml", PROFILE)
    workspace.folders.scenarios.touch()
    before = state(workspace)
    with pytest.raises(HookscopeError, match="cannot be written"):
        apply(
            f'{NOTTA}[profiles.acme]\nextends = "github"\n[profiles.new]\nextends = "github"\n'
            '[scenarios.s]\nvendor = "notta"\nscenarios = {}'
        )
    assert state(workspace) == before


def test_only_what_was_previewed_is_applied(workspace, add_source, tmp_path):
    notta = add_source()
    (path := tmp_path / "setup.toml").write_text(f'version = 1\n{NOTTA}api_url = "https://other.example"')
    preview = preview_setup(workspace, setup := read_setup(path))
    set_api_key(workspace, notta, "entered-meanwhile")
    with pytest.raises(HookscopeError, match="changed meanwhile"):
        apply_setup(workspace, setup, preview)
    assert source_named(workspace, "notta") == notta


def test_a_running_receiver_takes_it_up_and_earlier_deliveries_are_judged_again(
    workspace, add_source, apply, receiver, monkeypatch
):
    monkeypatch.setenv("NOTTA_SECRET", SECRET)
    add_source(secret=None)
    receiver.deliver(notta_body("a"))
    apply(f'{NOTTA}secrets = [{{ env = "NOTTA_SECRET" }}]')
    receiver.deliver(notta_body("b"))
    assert verdicts(workspace) == ["verified", "verified"]


def test_the_commands_show_the_preview_and_ask(cli, workspace, tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "workspaces.md").read_text()
    (path := tmp_path / "setup.toml").write_text(re.search("```toml\n(.*?)```", manual, re.DOTALL)[1])
    refused = cli("setup", "apply", path, status=1)
    assert refused.stdout.startswith("Deliveries or keys would go to:\n  http://127.0.0.1:3000/webhooks\n")
    assert ("Add --yes" in refused.stderr, all_sources(workspace)) == (True, [])
    cli("setup", "apply", path, "--yes")
    assert all_sources(workspace) == [
        Source("notta", "notta", environment="cert", forward_url="http://127.0.0.1:3000/webhooks")
    ]
    cli("setup", "export", "-o", path)
    assert cli("setup", "export").stdout == path.read_text()
    assert "Nothing to change" in cli("setup", "apply", path).stdout
