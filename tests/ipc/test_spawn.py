import os

from hookscope.ipc.channel import Channel
from hookscope.ipc.spawn import spawn


class EndsTheChild:
    """Ends the process that unpickles it, as a failed import would."""

    def __reduce__(self):
        return os._exit, (3,)


def test_a_child_that_dies_as_it_starts_closes_the_channel():
    process, connection = spawn(EndsTheChild())
    with connection:
        assert list(Channel(connection, None)) == []
    process.join()
    assert process.exitcode == 3
