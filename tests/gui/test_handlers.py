from hookscope.usecases.forwarding.controls import pause
from hookscope.usecases.forwarding.destinations import all_destinations
from hookscope.usecases.forwarding.worker import run_forwarder
from tests.support.forwarding import add_destination, events
from tests.support.handler import free_port, serving_handler
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body
from tests.support.window_driver import rows_of


def column_of(ui, table, place):
    return [row[place] for row in rows_of(ui.control(table))]


def test_from_an_empty_pane_to_a_destination_with_its_own_secret(ui, workspace, add_source, handler):
    add_source()
    ui.open_pane("Handlers")
    ui.press("Add a destination…")
    ui.type("URL", "not a url")
    ui.press("Add destination")
    ui.sees("Give a whole URL")
    ui.type("URL", f"localhost:{handler.server_port}/hooks")
    ui.press("More settings")
    ui.type("Name", "app")
    ui.type("Headers", "X-Api-Key: t0ps3cret")
    ui.pick("Signed with", "A secret of its own, kept in the keyring")
    ui.press("Generate")
    ui.press("Add destination")
    ui.until(lambda: ui.front() is ui.window and column_of(ui, "Destinations", 0) == ["notta/app"])
    [added] = all_destinations(workspace)
    assert len(added.secret_ids) == 2
    ui.press("Edit")
    assert ui.control("Headers").toPlainText() == "X-Api-Key: ••••••"
    ui.type("Timeout", "2,5 s")
    ui.press("Save")
    ui.until(lambda: all_destinations(workspace)[0].timeout == 2.5)
    assert all_destinations(workspace)[0].secret_ids == added.secret_ids
    ui.press("Remove")
    ui.sees("Remove notta/app?")
    ui.press("Remove")
    ui.sees("No handler yet")


def test_a_queue_is_watched_paused_stepped_and_mended(ui, workspace, add_source):
    add_source()
    add_destination(workspace, f"127.0.0.1:{(port := free_port())}")
    page = b"<title>Error</title><pre>no &quot;such&quot; key<br> at app.js</pre>"
    for event in "abc":
        put(workspace, signed_request(notta_body(event)))
    with run_forwarder(workspace):
        ui.press("Handler: waiting (3)")
        ui.until(lambda: column_of(ui, "Forwards", 3) == ["Waiting"] * 3)
        ui.press("Pause")
        ui.press("Handler: paused (3)")
        with serving_handler(port, answer=lambda request: (401, page, {})) as handler:
            ui.press("Step")
            ui.until(lambda: column_of(ui, "Forwards", 3) == ["Waiting", "Waiting", "Failed"])
            ui.until(
                lambda: [each.total for each in ui.window.sidebar.entries if each.text == "Handler"] == [1]
            )
            ui.press("Failed (1)")
            ui.until(lambda: "at app.js" in ui.control("Reply").toPlainText())
            ui.press("Diagnose…")
            ui.until(lambda: ui.front() is not ui.window)
            ui.front().reject()
            ui.press("Show")
            ui.sees('It said: no "such" key')
            ui.open_pane("Handlers")
            handler.answer = lambda request: 204
            ui.press("Skip the next")
            ui.press("Held (1)")
            ui.press("Send the failed again")
            ui.press("Waiting (2)")
            ui.press("Resume")
            ui.until(lambda: column_of(ui, "Destinations", 1) == ["Up to date"])
    assert events(handler) == [*"aac"]


def test_a_name_that_was_never_chosen_follows_the_url(ui, workspace, add_source):
    add_source()
    add_destination(workspace, "localhost:3000/hooks", name="")
    ui.open_pane("Handlers")
    for url, name in (("localhost:3000/other", "localhost-3000"), ("localhost:4000", "localhost-4000")):
        ui.press("Edit")
        ui.type("URL", url)
        ui.press("Save")
        ui.until(lambda url=url: ui.front() is ui.window and url in column_of(ui, "Destinations", 5)[0])
        assert column_of(ui, "Destinations", 0) == [f"notta/{name}"]
    assert ui.control("Destinations").isColumnHidden(6)  # It has no settings to list.


def test_the_newest_failure_is_selected_until_the_user_chooses(ui, workspace, add_source, handler):
    add_source()
    add_destination(workspace, handler.url)
    ui.open_pane("Handlers")

    def selected_after(event, status):
        handler.answer = lambda request: status
        number = put(workspace, signed_request(notta_body(event)))
        ui.until(lambda: column_of(ui, "Forwards", 4)[:1] == [str(status)])
        ui.until(lambda: column_of(ui, "Forwards", 0)[0] == str(number))
        return ui.control("Forwards").chosen.delivery.event_id

    with run_forwarder(workspace):
        assert [selected_after(*each) for each in (("a", 204), ("b", 401), ("c", 200))] == [*"abb"]
        ui.control("Forwards").choose(2)
        assert selected_after("d", 500) == "a"


def test_the_top_bar_leads_to_the_destination_in_trouble(ui, workspace, add_source):
    add_source(), add_source(name="other")
    add_destination(workspace, "localhost:3000", "idle")
    add_destination(workspace, "localhost:3001", "busy", "other")
    ui.open_pane("Handlers")
    table = ui.control("Destinations")
    ui.until(lambda: table.chosen)
    table.choose(0)
    ui.open_pane("Deliveries")
    pause(workspace, all_destinations(workspace, "other")[0])
    put(workspace, signed_request(notta_body()), "other")
    ui.press("Handler: paused (1)")
    assert table.chosen.destination.name == "busy"
