"""The expectations that are kept in the log, which the board checks as deliveries arrive."""

import msgspec

from hookscope.store import expectations as expectation_store
from hookscope.usecases.expectations.definition import Expectation, name_taken, validate
from hookscope.usecases.workspace import Workspace


def saved_expectations(workspace: Workspace) -> list[Expectation]:
    return [
        msgspec.json.decode(each, type=Expectation) for each in expectation_store.definitions(workspace.log)
    ]


def save_expectation(workspace: Workspace, expectation: Expectation, replacing: str | None = None) -> None:
    """Keeps an expectation, in the place of the one named `replacing`. It never overwrites any other."""
    validate(expectation)
    log, name = workspace.log, expectation.name
    with log.writing():
        if name != replacing and expectation_store.exists(log, name):
            raise name_taken(name)
        expectation_store.save(log, name, msgspec.json.encode(expectation).decode(), replacing or name)


def save_expectations(workspace: Workspace, expectations: list[Expectation]) -> None:
    """Keeps all these expectations or none. Each takes the place of the one with its name."""
    with workspace.log.writing():
        for expectation in expectations:
            save_expectation(workspace, expectation, expectation.name)


def delete_expectation(workspace: Workspace, name: str) -> None:
    expectation_store.delete(workspace.log, name)
