from hookscope.model.reply_rule import ReplyRule
from hookscope.receiver.messages import RuntimeConfig
from tests.support.batches import batch_request


def test_a_rule_for_first_attempts_counts_every_event_of_a_batch(add_source, receiver):
    add_source("gocardless")
    receiver.service.apply(RuntimeConfig(rules={"gocardless": ReplyRule(503, first_attempts=1)}))

    def refused(*events):
        request = batch_request(*(f"{event} paid PM1 5" for event in events))
        signature = ("Webhook-Signature", request.header(b"webhook-signature").decode())
        return receiver.post("/gocardless", request.body, [signature]) == 503

    batches = [("a", "b"), ("b", "a"), ("a", "c"), ("c",)]
    assert [refused(*each) for each in batches] == [True, False, True, False]
