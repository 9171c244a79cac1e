import socket

import psutil

from tests.support.traffic import Client, notta_body


def test_a_port_in_use_offers_a_free_one(open_desk):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        desk = open_desk(port=taken.getsockname()[1])
        desk.session.start_receiver()
        desk.sees("is in use by another program")
        desk.press("Use a free port")
        desk.sees("Listening on 127.0.0.1:")
    assert Client(desk.session.port).post("/x") == 204


def test_a_second_instance_watches_the_first_and_can_take_over(desk, receiver):
    desk.session.start_receiver()
    desk.sees(f"Watching the receiver on 127.0.0.1:{receiver.port}")
    receiver.post("/x")
    desk.until(lambda: desk.ids() == [1])
    receiver.stop()
    desk.press("Try again")
    desk.sees("Listening on")


def test_a_receiver_that_dies_can_be_started_again_on_its_port(add_source, desk):
    add_source()
    client = desk.listen()
    psutil.Process(desk.session.supervisor.pid).kill()
    desk.sees("The receiver stopped unexpectedly")
    desk.press("Start it again")
    desk.sees("Listening on")
    assert client.deliver(notta_body()) == 204


def test_a_log_that_cannot_be_written_gets_a_banner(desk, workspace):
    client = desk.listen()
    with workspace.log.writing():
        assert client.post("/x") == 503
    desk.sees("Another program holds a lock")
    assert client.post("/x") == 204
    desk.until(lambda: "holds a lock" not in desk.words())


def test_refused_strangers_are_counted(desk, start_receiver):
    start_receiver(unsigned_bytes=0).post("/x")
    desk.sees("Refused and not stored: 1.")
    desk.press("Dismiss")
    desk.until(lambda: "Refused and not" not in desk.words())


def test_closing_the_window_ends_the_receiver(desk):
    desk.listen()
    child = psutil.Process(desk.session.supervisor.pid)
    desk.window.close()
    assert not child.is_running()
