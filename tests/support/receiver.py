import threading

from hookscope.receiver.limits import Limits
from hookscope.receiver.messages import Listening
from hookscope.usecases.receiver.run import receiver_for
from tests.support.traffic import Client, eventually


class RunningReceiver(Client):
    def __init__(self, workspace, observers=(), **limits):
        self.reports = []
        self.service = receiver_for(workspace, self.reports.append, Limits(**limits), observers)
        self._thread = threading.Thread(target=self.service.run, args=("127.0.0.1", 0), daemon=True)
        self._thread.start()
        super().__init__(
            eventually(lambda: [each for each in self.reports if isinstance(each, Listening)])[0].port
        )

    def stop(self):
        self.service.stop()
        self._thread.join(15)
