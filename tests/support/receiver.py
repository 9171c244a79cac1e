import multiprocessing
import sys
import threading
from unittest.mock import patch

from hookscope.receiver.limits import Limits
from hookscope.receiver.messages import Listening
from hookscope.usecases.receiver.run import receiver_for
from tests.support.traffic import Client, eventually

# Hundreds of tests start a listener, and a new interpreter would cost more than the rest of each. So these
# are forked from one that has done the imports. `listen` and the window spawn theirs as they do for a user.
_LISTENERS = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")
multiprocessing.set_forkserver_preload(
    ["hookscope.receiver.listener.main", "hookscope.receiver.listener.process", "filelock", "pytest"]
)


class RunningReceiver(Client):
    def __init__(self, workspace, observers=(), **limits):
        self.reports, self.forwards = [], []
        self.service = receiver_for(
            workspace, self.reports.append, Limits(**limits), observers, self.forwards.append
        )
        self._thread = threading.Thread(target=self.service.run, args=("127.0.0.1", 0), daemon=True)
        with patch("multiprocessing.get_context", return_value=_LISTENERS):
            self._thread.start()
            listening = eventually(lambda: [each for each in self.reports if isinstance(each, Listening)])
        super().__init__(listening[0].port)

    def stop(self):
        self.service.stop()
        self._thread.join(15)
