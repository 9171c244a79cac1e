import codecs

import pytest
from msgspec.structs import replace

from hookscope.errors import Cancelled, HookscopeError
from hookscope.formats import detect
from hookscope.formats.names import MAX_FILE, Format
from hookscope.model.message import MAX_BODY
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.deliveries.overview import overview
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.diagnosis.verdict_text import remarks
from hookscope.usecases.import_export import import_verify
from hookscope.usecases.import_export.export import Export
from hookscope.usecases.import_export.import_file import import_requests
from hookscope.usecases.import_export.import_preview import suggest_reverify_with
from hookscope.usecases.import_export.import_verify import VerifyWith
from hookscope.usecases.import_export.imports import remove_import, reverify_import
from hookscope.usecases.import_export.read_input import read_file
from hookscope.usecases.replay.replay import ReplayPlan, replay
from hookscope.usecases.replay.resign import Signer
from hookscope.usecases.sources.secrets import add_secret_variable
from hookscope.usecases.workspace import Workspace
from tests.support import files
from tests.support.files import as_curl, as_har, as_raw, bring_in, har_entry, har_of, pretty, signed
from tests.support.handlers import vendor_handler
from tests.support.logs import flags, logged, request_of, verdicts
from tests.support.traffic import SECRET, cufy_body, notta_body, wire

BODY = notta_body()
REWRITTEN = as_curl(pretty(BODY), signed(BODY))
BY_ANOTHER = as_curl(BODY, signed(BODY, secret="another"))


def causes(workspace, delivery_id):
    return [each.code for each in explain(workspace, inspect(workspace, delivery_id)).causes]


def remark_text(workspace, delivery_id):
    return " ".join(each.text for each in remarks(inspect(workspace, delivery_id)))


def events(count):
    bodies = [notta_body(f"e{number}") for number in range(count)]
    return har_of(*(har_entry(body, signed(body)) for body in bodies))


@pytest.mark.parametrize("write", files.WRITERS)
def test_a_delivery_of_long_ago_is_verified_at_its_capture_time(workspace, add_source, write):
    add_source()
    bring_in(workspace, write(BODY, signed(BODY)), source="notta")
    [delivery] = logged(workspace)
    assert (delivery.source, delivery.verdict, delivery.event_id) == ("import/ticket", "verified", "evt_1")
    assert ("clock was not checked" in remark_text(workspace, 1)) == (write in (as_curl, as_raw))


def test_a_capture_time_outside_the_tolerance_is_stale(workspace):
    bring_in(workspace, har_of(har_entry(BODY, signed(BODY), "2026-08-25T16:16:35Z")), secret=SECRET)
    assert (verdicts(workspace), causes(workspace, 1)) == (["stale"], ["clock_skew"])


def test_a_digest_that_differs_is_inconclusive_only_where_bytes_may_be_lost(workspace, add_source):
    add_source()
    bring_in(workspace, REWRITTEN, source="notta")
    bring_in(workspace, as_raw(BODY, signed(BODY)).replace(BODY, pretty(BODY)), source="notta")
    assert verdicts(workspace) == ["bad_signature", "inconclusive"]
    assert causes(workspace, 1) == causes(workspace, 2) == ["reserialized"]
    assert f"{len(BODY)} bytes were sent" in remark_text(workspace, 2)


def test_of_the_ways_to_read_a_file_the_signed_one_is_kept(workspace):
    body = pretty(BODY).replace(b"\n", b"\r\n")
    saved = codecs.BOM_UTF8 + as_curl(pretty(BODY), signed(body)).replace(b"\n", b"\r\n")
    bring_in(workspace, saved, secret=SECRET)
    assert (verdicts(workspace), request_of(workspace, 1).body) == (["verified"], body)
    unchecked = bring_in(workspace, saved)
    reverify_import(workspace, unchecked.group, VerifyWith(secret=SECRET))
    assert (verdicts(workspace)[1], causes(workspace, 2)) == ("verified", [])


def test_a_typed_secret_is_held_in_memory_until_its_import_is_removed(workspace):
    bring_in(workspace, REWRITTEN, secret=SECRET)
    assert causes(workspace, 1) == ["reserialized"]
    remove_import(workspace, "ticket")
    assert not workspace.vault.memory


def test_each_import_is_re_signed_with_what_was_typed_for_it(workspace, handler):
    typed = ["one customer's", "another customer's"]
    for secret in typed:
        bring_in(workspace, as_curl(pretty(BODY), signed(BODY, secret=secret)), secret=secret)
    for delivery_id, secret in enumerate(typed, 1):
        handler.answer = vendor_handler("notta", secrets={None: secret})
        [sent] = replay(workspace, ReplayPlan([delivery_id], handler.url, Signer()))
        assert sent.reply.response.status == 204


def test_the_cause_of_every_failure_is_kept_for_a_later_run(workspace, monkeypatch):
    monkeypatch.setattr(import_verify, "MAX_THOROUGH_FAILURES", 2)
    bring_in(workspace, REWRITTEN + BY_ANOTHER * 3 + REWRITTEN * 60, secret=SECRET)
    assert causes(Workspace(workspace.folders), 64) == ["reserialized"]


def test_a_secret_that_fits_nothing_ends_the_search_which_can_then_be_aimed(workspace, monkeypatch):
    monkeypatch.setattr(import_verify, "MAX_THOROUGH_FAILURES", 2)
    bring_in(workspace, BY_ANOTHER * 2 + REWRITTEN, secret=SECRET)
    later = Workspace(workspace.folders)
    assert "Check again" in explain(later, inspect(later, 3)).untried[0]
    reverify_import(workspace, "ticket", VerifyWith(secret=SECRET), focus=3)
    assert causes(later, 3) == ["reserialized"]


def test_flags_are_worked_out_within_one_import_and_leave_the_source_alone(workspace, add_source, receiver):
    add_source()
    twice = har_of(*(har_entry(BODY, signed(BODY), status=status) for status in (500, 204, 204)))
    groups = [bring_in(workspace, twice, source="notta").group for _time in range(2)]
    assert groups == ["import/ticket", "import/ticket-2"]
    assert flags(workspace) == ["", "retry", "duplicate"] * 2
    assert receiver.deliver(BODY) == 204
    assert flags(workspace, "source:notta") == [""]


def test_a_sources_expectations_apply(workspace, add_source):
    add_source(environment="prod")
    bring_in(workspace, as_har(BODY, signed(BODY)), source="notta")
    assert verdicts(workspace) == ["foreign"]
    assert "is cert, where prod is expected" in remark_text(workspace, 1)


def test_checking_again_replaces_verdicts_and_causes_but_spares_other_vendors(workspace, add_source):
    add_source("cufy")
    other = cufy_body()
    entries = har_entry(BODY, signed(BODY)), har_entry(other, signed(other, "cufy"))
    bring_in(workspace, har_of(*entries), secret=f'"{SECRET}"')
    assert causes(workspace, 1) == ["secret_quoted"]
    reverify_import(workspace, "ticket", VerifyWith(secret=SECRET, vendor="notta"))
    reverify_import(workspace, "import/ticket", VerifyWith("cufy"))
    assert (verdicts(workspace), causes(workspace, 1)) == (["verified", "verified"], [])


def test_a_secret_that_cannot_be_read_imports_nothing(workspace, add_source):
    add_secret_variable(workspace, add_source(secret=None), "UNSET_IN_THIS_TEST")
    with pytest.raises(HookscopeError, match="UNSET_IN_THIS_TEST is not set"):
        bring_in(workspace, REWRITTEN, source="notta")
    assert logged(workspace) == []


def test_the_receiver_answers_during_an_import_and_cancelling_leaves_nothing(workspace, add_source, receiver):
    add_source()

    def progress(done, _total):
        if done >= 1000:
            assert receiver.deliver(BODY) == 204
            raise Cancelled

    with pytest.raises(Cancelled):
        import_requests(workspace, detect.read(events(1200)), "big", VerifyWith("notta"), progress)
    assert [each.source for each in logged(workspace)] == ["notta"]


def test_until_an_import_is_whole_its_name_says_so(workspace):
    """What another connection sees is what a killed process would leave."""
    other, seen = Workspace(workspace.folders), []

    def progress(_done, _total):
        seen.append(overview(other).imports)

    import_requests(workspace, detect.read(events(1200)), "big", VerifyWith(), progress)
    assert seen == [[], *[["import/unfinished-big"]] * 3]
    assert (overview(other).imports, overview(other).count()) == (["import/big"], 1200)


def test_limits(workspace, tmp_path):
    with (tmp_path / "huge.har").open("wb") as file:
        file.truncate(MAX_FILE + 1)
    with pytest.raises(HookscopeError, match="larger than 512 MiB"):
        read_file(tmp_path / "huge.har")
    bring_in(workspace, as_raw(b"x" * (MAX_BODY + 1), []))
    assert (verdicts(workspace), len(request_of(workspace, 1).body)) == (["too_large"], 64 << 10)


def test_the_source_whose_secret_fits_is_suggested(workspace, add_source):
    add_source("cufy")
    add_source(name="a-other", secret="another secret")
    add_source(name="b-right")
    assert suggest_reverify_with(workspace, bring_in(workspace, events(1)).group).source == "b-right"


@pytest.mark.parametrize("kind", [Format.CASE, Format.JSONL, Format.HAR])
def test_odd_requests_survive_our_own_files(workspace, add_source, receiver, kind):
    add_source()
    receiver.raw(wire("/notta?a=b c", BODY, [("Añ o", "1")]).replace(b"\r\n", b"\n"))
    receiver.raw(b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n")
    ids = bring_in(workspace, Export(workspace, [1, 2], kind).text().encode()).ids
    for received, again in zip((1, 2), ids, strict=True):
        first, second = inspect(workspace, received).arrival, inspect(workspace, again).arrival
        assert (replace(second, origin=""), second.url) == (first, first.url)
    assert verdicts(workspace)[-1] == "not_http"
