import socket

import psutil

from tests.support.spool import leave_spool, parcel
from tests.support.traffic import Client, notta_body


def test_a_port_in_use_offers_a_free_one(open_ui):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ui = open_ui(port=taken.getsockname()[1])
        ui.session.start_receiver()
        ui.sees("is in use by another program")
        ui.press("Use a free port")
        ui.sees("Listening on 127.0.0.1:")
    assert Client(ui.session.port).post("/x") == 204


def test_a_second_instance_watches_the_first_and_can_take_over(ui, receiver):
    ui.session.start_receiver()
    ui.sees(f"Watching the receiver on 127.0.0.1:{receiver.port}")
    receiver.post("/x")
    ui.until(lambda: ui.ids() == [1])
    receiver.stop()
    ui.press("Try again")
    ui.sees("Listening on")


def test_a_receiver_that_dies_can_be_started_again_on_its_port(add_source, ui):
    add_source()
    client = ui.listen()
    psutil.Process(ui.session.supervisor.pid).kill()
    ui.sees("The receiver stopped unexpectedly")
    ui.press("Start it again")
    ui.sees("Listening on")
    assert client.deliver(notta_body()) == 204


def test_what_a_dead_receiver_left_in_the_spool_is_shown(add_source, ui, workspace):
    add_source()
    ui.listen()
    leave_spool(workspace, parcel(1, "answered"))
    psutil.Process(ui.session.supervisor.pid).kill()
    ui.until(lambda: ui.ids() == [1])


def test_a_log_that_cannot_be_written_gets_a_banner(ui, workspace):
    client = ui.listen()
    with workspace.log.writing():
        assert client.post("/x") == 503
    ui.sees("Another program holds a lock")
    assert client.post("/x") == 204
    ui.until(lambda: "holds a lock" not in ui.words())


def test_refused_strangers_are_counted(ui, start_receiver):
    start_receiver(unsigned_bytes=0).post("/x")
    ui.sees("not stored, for lack of room: 1.")
    ui.press("Dismiss")
    ui.until(lambda: "for lack of room" not in ui.words())


def test_closing_the_window_ends_the_receiver(ui):
    ui.listen()
    child = psutil.Process(ui.session.supervisor.pid)
    ui.window.close()
    ui.until(lambda: not child.is_running())
