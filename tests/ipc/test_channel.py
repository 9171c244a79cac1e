import signal
import socket
import threading
from contextlib import closing

import pytest

from hookscope.ipc.channel import Channel


@pytest.fixture
def ends():
    left, right = socket.socketpair()
    with closing(Channel(left, bytes)) as near, closing(Channel(right, bytes)) as far:
        yield near, far, right


def test_a_channel_that_has_stopped_sending_still_receives(ends):
    near, far, _socket = ends
    near.send(b"question")
    near.close_sending()
    assert list(far) == [b"question"]
    far.send(b"answer")
    far.close()
    assert list(near) == [b"answer"]


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="Windows has no SIGUSR1.")
def test_a_signal_handler_may_send_in_the_middle_of_a_frame(ends):
    near, far, far_socket = ends
    large, received, handled = bytes(8 << 20), [], threading.Event()

    def handler(*_details):
        near.send(b"stop")
        handled.set()

    def interrupt_then_read():
        far_socket.recv(1, socket.MSG_PEEK)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
        handled.wait(5)
        received.extend(far)

    previous = signal.signal(signal.SIGUSR1, handler)
    reader = threading.Thread(target=interrupt_then_read, daemon=True)
    reader.start()
    near.send(large)
    near.close_sending()
    reader.join(10)
    signal.signal(signal.SIGUSR1, previous)
    assert received == [large, b"stop"]
