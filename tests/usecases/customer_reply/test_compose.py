import re
from concurrent.futures import ThreadPoolExecutor

import pytest
from msgspec.structs import replace

from hookscope.i18n import LANGUAGES, _, using_language
from hookscope.model.cause import Cause, CauseCode, Explanation
from hookscope.model.verdict import Flag, Verdict
from hookscope.usecases.customer_reply.compose import customer_reply
from hookscope.usecases.customer_reply.handler import diagnosis_reply
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.diagnosis.handler_search import Diagnosis, DiagnosisOutcome
from tests.support.files import PASTE_OUTCOMES, PASTES, bring_in, pretty
from tests.support.seeding import put, signed_request
from tests.support.traffic import SECRET, notta_body

PASTE_SECRET = "sample-secret-01"


def reply(workspace, delivery_id, language="en"):
    inspection = inspect(workspace, delivery_id)
    return customer_reply(inspection, explain(workspace, inspection), language)


def pasted(workspace, name, secret=PASTE_SECRET):
    return bring_in(workspace, (PASTES / name).read_bytes(), secret=secret).ids[0]


def sentences(text):
    return set(re.split(r"(?<=\.)\s+", text))


def test_every_verdict_flag_and_cause_has_its_own_reply_in_each_language(workspace, add_source):
    add_source()
    good = inspect(workspace, put(workspace, signed_request(notta_body())))
    refused = replace(good, delivery=replace(good.delivery, verdict=Verdict.BAD_SIGNATURE))
    changes = [{"verdict": each} for each in Verdict]
    changes += [{"flag_bits": each} for each in (Flag.RETRY, Flag.RETRY | Flag.CONFLICT, Flag.OUT_OF_ORDER)]
    cases = [(replace(good, delivery=replace(good.delivery, **each)), Explanation()) for each in changes]
    cases += [
        (refused, Explanation((Cause(code, "PRIVATE"),))) for code in (*CauseCode, "of_a_later_version")
    ]
    assert len({customer_reply(*case, "en") for case in cases}) == len(cases) - 1  # Stale is clock_skew.
    for inspection, explanation in cases:
        for profile in (inspection.profile, None):
            case = replace(inspection, profile=profile), explanation
            english, spanish = (customer_reply(*case, code) for code in ("en", "es"))
            assert not sentences(english) & sentences(spanish)
            assert not re.search(r"PRIVATE|[{}]|Hookscope", english + spanish)
            assert all(english.split("\n\n"))


def test_every_paste_gets_a_reply_that_claims_no_more_than_its_outcome(workspace):
    for name, outcome in PASTE_OUTCOMES.items():
        delivery_id = pasted(workspace, name)
        english, spanish = (reply(workspace, delivery_id, code) for code in ("en", "es"))
        if outcome != "authentic":
            assert ("The signature is correct" in english) == (outcome == "verified"), name
            assert ("La firma es correcta" in spanish) == (outcome == "verified"), name
        if outcome == "inconclusive":
            assert "as an attached file" in english, name
        assert not sentences(english) & sentences(spanish), name
        assert PASTE_SECRET not in english + spanish


@pytest.mark.parametrize(
    ("name", "secret", "said"),
    [
        ("curl-cut-short.txt", PASTE_SECRET, "the content is cut short"),
        ("curl-no-body.txt", PASTE_SECRET, "headers but not its content"),
        ("curl-milliseconds.txt", PASTE_SECRET, "must write the time in seconds, as Notta does"),
        ("curl-curly-quotes-in-the-body.txt", PASTE_SECRET, "we undid that before checking it"),
        ("curl-capital.txt", PASTE_SECRET, "could not check that it came in time"),
        ("api-gateway.txt", PASTE_SECRET, "it must decode it first"),
        ("curl-wrong-secret.txt", PASTE_SECRET, "If the secret is the right one, we need an exact copy."),
        ("curl-capital.txt", None, "Do not send the secret by email or chat."),
    ],
)
def test_what_a_paste_is_told(workspace, name, secret, said):
    assert said in reply(workspace, pasted(workspace, name, secret))


def test_a_change_that_the_copy_may_have_made_is_not_blamed_on_the_customer(workspace, add_source):
    add_source()
    request = signed_request(notta_body(), arrives_as=pretty(notta_body()))
    doubt = "We cannot tell whether that happened in your system"
    assert doubt not in reply(workspace, put(workspace, request))
    assert doubt in reply(workspace, bring_in(workspace, request.head() + request.body, secret=SECRET).ids[0])


def test_our_own_sources_and_secrets_are_not_named(workspace, add_source):
    add_source(name="ours", secret="another-secret-0123456789")
    add_source(name="acme-private")
    delivery_id = put(workspace, signed_request(notta_body()), "ours")
    assert "acme-private" in explain(workspace, inspect(workspace, delivery_id)).causes[0].message
    assert "a different secret" in reply(workspace, delivery_id)
    for language in LANGUAGES:
        assert not re.search(f"acme|ours|{SECRET}", reply(workspace, delivery_id, language))


def test_every_diagnosis_has_a_reply_in_each_language():
    outcomes = set(DiagnosisOutcome) - {DiagnosisOutcome.CAUSE_FOUND}
    cases = [Diagnosis(outcome, "PRIVATE", (), None) for outcome in outcomes]
    cases += [
        Diagnosis(DiagnosisOutcome.CAUSE_FOUND, "", (), None, (Cause(code, "PRIVATE"),)) for code in CauseCode
    ]
    for diagnosis in cases:
        english, spanish = (diagnosis_reply(diagnosis, None, code) for code in ("en", "es"))
        assert not sentences(english) & sentences(spanish)
        assert not re.search(r"PRIVATE|[{}]", english + spanish)


def test_other_threads_keep_their_language():
    with ThreadPoolExecutor(1) as pool, using_language("es"):
        assert (_("Secret"), pool.submit(_, "Secret").result()) == ("Secreto", "Secret")
    assert _("Secret") == "Secret"
