"""Verifying ahead of time changes no result."""

from hookscope.model.clock import now_ms
from hookscope.model.request import Arrival, Request
from hookscope.receiver.batch import Batch
from hookscope.receiver.copies import RecentDeliveries
from hookscope.receiver.intake import Intake
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.messages import WriteBatch
from hookscope.receiver.routes import RouteTable
from hookscope.usecases.sources.secrets import add_secret
from tests.support.traffic import notta_body, signature_headers


def test_an_early_check_is_dropped_when_the_secrets_have_changed(workspace, add_source):
    source, log = add_source(), workspace.log
    routes = RouteTable(log, workspace.vault, workspace.vendors)
    routes.refresh()
    [(name, value)] = signature_headers("notta", notta_body(), "new")
    arrival = Arrival(Request("POST", b"/notta", ((name.encode(), value.encode()),), notta_body()), now_ms())
    intake = Intake(iter([WriteBatch([arrival])]), routes)
    intake.read_ahead()
    [check] = intake.next().checks
    assert (check.verification.verdict, intake.next()) == ("bad_signature", None)
    intake.close()

    add_secret(workspace, source, "new")
    routes.invalidate()
    routes.refresh()
    batch = Batch(log, routes, Limits(), RecentDeliveries(), {}, [])
    batch.add(arrival, check)
    assert [response.status for response in batch.responses] == [204]
