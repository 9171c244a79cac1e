import subprocess
import sys

from hookscope.model.clock import now_ms
from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.sources.secrets import add_secret, retire_secret, secrets_of
from tests.support.files import as_curl, bring_in, pretty, signed
from tests.support.logs import verdicts
from tests.support.seeding import put, signed_request
from tests.support.traffic import SECRET, notta_body

PRETTY = pretty(notta_body())


def codes(cli, number):
    return [cause["code"] for cause in cli.json("show", number)[0]["causes"]]


def test_show_gives_the_cause_and_the_verdict_stays(workspace, add_source, cli):
    add_source()
    add_source("github", secret="githubs own")
    put(workspace, signed_request(notta_body()))
    put(workspace, signed_request(notta_body(), arrives_as=PRETTY))
    put(workspace, signed_request(notta_body(), secret="githubs own"))
    put(workspace, signed_request(notta_body(), at=now_ms() // 1000 + 400))
    put(workspace, signed_request(notta_body(), at=now_ms()))
    put(workspace, signed_request(notta_body("e6"), secret="a stranger's"))
    expected = [[], ["reserialized"], ["other_secret"], ["clock_skew"], ["timestamp_unit"], []]
    assert [codes(cli, number) for number in range(1, 7)] == expected
    assert "Cause (reserialized): This signature fits the same JSON without spaces." in cli("show", 2).stdout
    assert "Ruled out: None of the 2 secrets" in cli("show", 6).stdout
    assert verdicts(workspace, "id:2..3") == ["bad_signature"] * 2


def test_an_import_that_another_source_of_its_vendor_signed(workspace, add_source, cli):
    add_source(secret="production")
    add_source(name="staging")
    for body in (notta_body(), PRETTY):
        bring_in(workspace, as_curl(body, signed(notta_body())), source="notta")
    assert [codes(cli, 1), codes(cli, 2)] == [["other_secret"], ["other_secret", "reserialized"]]
    assert "of staging" in cli("show", 2).stdout


def test_causes_proved_with_a_typed_secret_outlast_it(workspace, cli):
    bring_in(workspace, as_curl(PRETTY, signed(notta_body())), secret=f" {SECRET}\n")
    assert codes(cli, 1) == ["reserialized"]
    delete_deliveries(workspace, [1])
    assert workspace.log.value("SELECT count(*) FROM explanations") == 0


def test_two_subscriptions_are_pointed_out_on_both_deliveries(workspace, add_source, cli):
    add_secret(workspace, add_source(), "second")
    put(workspace, signed_request(notta_body()))
    put(workspace, signed_request(notta_body(), secret="second"))
    put(workspace, signed_request(notta_body(), secret="not held"))
    assert "under “notta #2” as #2, so two subscriptions" in cli("show", 1).stdout
    assert "under “notta #1” as #1, so two subscriptions" in cli("show", 2).stdout
    assert "look for a second subscription" in cli("show", 3).stdout


def test_a_repeat_is_not_two_subscriptions_even_across_a_rotation(workspace, add_source, cli):
    source = add_source()
    put(workspace, signed_request(notta_body()))
    put(workspace, signed_request(notta_body()))
    retire_secret(workspace, secrets_of(workspace, source)[0])
    add_secret(workspace, source, "second")
    put(workspace, signed_request(notta_body(), secret="second"))
    assert not any("subscription" in cli("show", number).stdout for number in (1, 2, 3))


def test_showing_a_verified_delivery_loads_no_slow_library(workspace, add_source):
    add_source()
    put(workspace, signed_request(notta_body()))
    command = [sys.executable, "-X", "importtime", "-m", "hookscope", "show", "1", "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"httpx", "keyring", "aiohttp", "PySide6"}
