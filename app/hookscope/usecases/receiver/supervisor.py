"""Controls the window's receiver, which runs in a child process."""

import threading
from collections.abc import Callable
from functools import partial

from hookscope import i18n
from hookscope.model.reply_rule import ReplyRule
from hookscope.receiver.messages import Report, RuntimeConfig, Stopped, StopReason
from hookscope.receiver.process import Parent, ReceiverProcess
from hookscope.usecases.workspace import Folders, Workspace


def _child_main(folders: Folders, host: str, port: int, language: str, parent: Parent) -> None:
    from hookscope.usecases.receiver.run import serve_parent  # The window never runs any of it.

    i18n.set_language(language)
    serve_parent(Workspace(folders), host, port, parent)


class Supervisor:
    """Starts, configures and stops the receiver. `report` is called on a background thread."""

    def __init__(self, workspace: Workspace, report: Callable[[Report], None]) -> None:
        self._workspace, self._report = workspace, report
        self._process: ReceiverProcess | None = None
        self._stopping: threading.Thread | None = None
        self.rules: dict[str, ReplyRule] = {}
        workspace.vault.on_held = self._send_config

    @property
    def pid(self) -> int | None:
        return self._process.pid if self._process else None

    def start(self, host: str, port: int) -> None:
        self.stop()
        main = partial(_child_main, self._workspace.folders, host, port, i18n.current_language())
        self._process = ReceiverProcess(main, self._config(), self._pass_on)

    def stop(self, *, wait: bool = True) -> None:
        """Stops the receiver. A call that waits does so for an earlier call's receiver too."""
        process, self._process = self._process, None
        if process:
            stopping = threading.Thread(target=process.stop, name="stopping")
            stopping.start()
            self._stopping = stopping
        if wait and self._stopping:
            self._stopping.join()

    def set_rule(self, source: str, rule: ReplyRule | None) -> None:
        """Sets or clears a source's reply rule, and waits until the receiver has applied it."""
        others = {name: each for name, each in self.rules.items() if name != source}
        self.rules = {**others, source: rule} if rule else others
        self._send_config()

    def _pass_on(self, report: Report) -> None:
        if isinstance(report, Stopped) and report.reason is StopReason.DIED:
            self._workspace.drain_spool()  # It may have left a spool.
        self._report(report)

    def _config(self) -> RuntimeConfig:
        return RuntimeConfig(dict(self._workspace.vault.memory), self.rules)

    def _send_config(self) -> None:
        if self._process:
            self._process.configure(self._config())
