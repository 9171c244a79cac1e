import time

from msgspec.structs import replace

from hookscope.model.source import Source
from hookscope.usecases.deliveries.delete import delete_deliveries
from hookscope.usecases.deliveries.reverify import adopt_from_inbox
from hookscope.usecases.sources.manage import add_source, change_source, remove_source
from hookscope.usecases.sources.secrets import add_secret, remove_secret, secrets_of
from tests.support.logs import flags, logged, verdicts
from tests.support.traffic import SECRET, cufy_body, notta_body


def test_a_new_secret_verifies_old_rows_at_their_own_time_and_the_reply_stays(
    workspace, add_source, receiver, monkeypatch
):
    source = add_source(secret=None)
    for signing in ({"secret": "forged"}, {}, {"at": int(time.time()) - 400}):
        receiver.deliver(notta_body(), **signing)
    assert flags(workspace) == ["", "duplicate", "duplicate"]
    tomorrow = time.time_ns() + 86400 * 10**9
    monkeypatch.setattr(time, "time_ns", lambda: tomorrow)
    add_secret(workspace, source, SECRET)
    assert [(each.verdict, each.status) for each in logged(workspace)] == [
        ("bad_signature", 204),
        ("verified", 204),
        ("stale", 204),
    ]
    assert flags(workspace) == ["", "", ""]


def test_the_delivery_after_a_refused_one_becomes_a_retry(workspace, add_source, receiver):
    source = add_source(secret="old")
    receiver.deliver(notta_body())
    add_secret(workspace, source, SECRET)
    receiver.deliver(notta_body())
    assert flags(workspace) == ["", "retry"]


def test_picking_fields_flags_again_and_needs_no_secret(workspace, add_source, receiver):
    source = add_source("cufy")
    for event, version in (("a", 2), ("b", 1)):
        receiver.deliver(cufy_body(event, version, document=None, invoice={"no": 7}), "cufy")
    remove_secret(workspace, secrets_of(workspace, source)[0])
    assert flags(workspace) == ["", ""]
    change_source(workspace, replace(source, document_field="invoice.no"))
    assert (verdicts(workspace), flags(workspace)) == (["verified"] * 2, ["", "out_of_order"])


def test_a_changed_expectation_is_applied_to_the_log(workspace, add_source, receiver):
    source = add_source("cufy", company_id="typo")
    assert receiver.deliver(cufy_body(), "cufy") == 403
    change_source(workspace, replace(source, company_id="acme"))
    assert verdicts(workspace) == ["verified"]


def test_a_new_source_takes_from_the_inbox_only_what_was_sent_to_it(workspace, receiver):
    for target in ("/mine", "/other", "/mine/below"):
        receiver.deliver(notta_body(), target=target)
    adopt_from_inbox(workspace, add_source(workspace, Source("mine", "notta")))
    assert [(each.source, each.flags.codes) for each in logged(workspace)] == [
        ("mine", []),
        ("inbox", []),
        ("mine", ["duplicate"]),
    ]


def test_removing_a_source_empties_the_keyring_and_keeps_its_deliveries(
    workspace, add_source, receiver, keyring
):
    add_source()
    receiver.deliver(notta_body())
    remove_source(workspace, "notta")
    assert (keyring.values(), verdicts(workspace)) == ([], ["verified"])


def test_an_id_is_never_used_twice(workspace, receiver):
    receiver.post("/x")
    delete_deliveries(workspace, [1])
    receiver.post("/x")
    assert [each.id for each in logged(workspace)] == [2]
