"""The window's hold on its receiver, which runs in a child process."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from hookscope import language
from hookscope.model.rule import ReplyRule
from hookscope.receiver.messages import Orders, Report
from hookscope.usecases.workspace import Folders, Workspace

if TYPE_CHECKING:
    from hookscope.receiver.process import Parent, ReceiverProcess


def _child(folders: Folders, host: str, port: int, spoken: str, parent: "Parent") -> None:
    from hookscope.usecases.receiving import serve_parent  # The window's own process never loads the server.

    language.speak(spoken)
    serve_parent(Workspace(folders), host, port, parent)


class Supervisor:
    """`report` is called on a thread of its own."""

    def __init__(self, workspace: Workspace, report: Callable[[Report], None]) -> None:
        self._workspace, self._report = workspace, report
        self._process: ReceiverProcess | None = None
        self.rules: dict[str, ReplyRule] = {}
        workspace.vault.on_held = self._tell

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def start(self, host: str, port: int) -> None:
        from hookscope.receiver.process import ReceiverProcess

        self.stop()
        main = partial(_child, self._workspace.folders, host, port, language.spoken())
        self._process = ReceiverProcess(main, self._orders(), self._report)

    def stop(self) -> None:
        process, self._process = self._process, None
        if process:
            process.stop()

    def set_rule(self, source: str, rule: ReplyRule | None) -> None:
        """Returns once the receiver follows it."""
        others = {name: each for name, each in self.rules.items() if name != source}
        self.rules = {**others, source: rule} if rule else others
        self._tell()

    def _orders(self) -> Orders:
        return Orders(dict(self._workspace.vault.memory), self.rules)

    def _tell(self) -> None:
        if self._process:
            self._process.tell(self._orders())
