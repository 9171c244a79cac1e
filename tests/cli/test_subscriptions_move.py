from functools import partial

import pytest

OLD = "https://old.example"
SOURCES = ("notta-sandbox", "apifact-sandbox")


@pytest.fixture
def move(cli, sandbox, handler):
    for name in SOURCES:
        cli("subs", "create", name, "--url", f"{OLD}/{name}")
    return partial(cli, "subs", "move", "--from", OLD, "--to", handler.url, "--yes")


def base_urls(cli):
    return [each["url"].rpartition("/")[0] for name in SOURCES for each in cli.json("subs", "list", name)]


def test_a_printed_secret_stands_alone_and_is_not_stored(cli, move, handler, keyring):
    moved = move("--print-secret")
    (secret,) = moved.stdout.splitlines()
    assert secret.startswith("nt_whsec_") and secret not in keyring.values()
    assert "notta-sandbox: Created subscription" in moved.stderr
    assert base_urls(cli) == [handler.url] * 2


def test_one_failure_holds_up_no_other_and_a_second_run_finishes(cli, move, handler, keyring):
    keyring.refuse()
    assert "notta-sandbox: The keyring refused" in move(status=1).stderr
    keyring.unlock()
    assert base_urls(cli) == [OLD, handler.url]
    assert "apifact-sandbox" not in move().output
    assert base_urls(cli) == [handler.url] * 2
