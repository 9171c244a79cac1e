import pytest

from hookscope.errors import HookscopeError
from hookscope.model.clock import now_ms
from hookscope.store import deletion, imports
from hookscope.text import rfc3339
from hookscope.usecases.deliveries.query import Query, find_deliveries
from hookscope.usecases.runs.manage import add_run, all_runs, draft_run
from hookscope.usecases.timeline.board import documents_matching
from tests.support.outcomes import START, deliver


def ids(workspace, text):
    return list(find_deliveries(workspace, Query(text)))


def seconds(since, until):
    return f"since:{rfc3339(START + since * 1000)} until:{rfc3339(START + until * 1000)}"


def test_a_run_is_a_term_for_deliveries_and_documents(workspace, add_source):
    add_source(), add_source("notta", "other")
    deliver(workspace, "vvvv")
    deliver(workspace, "vvvv", source="other")
    add_run(workspace, ' Año  "1", b ', f"{seconds(1, 3)} source:NOTTA")
    add_run(workspace, "Última", seconds(3, 4))
    add_run(workspace, "first", seconds(0, 1))
    assert ids(workspace, r'run:"AÑO \"1\", b"') == [2, 3]
    assert ids(workspace, "run:última,FIRST") == [1, 4, 5, 8]
    assert ids(workspace, "-run:última,first source:other") == [6, 7]
    assert documents_matching(workspace, "run:first").totals().documents == 2
    for read in (ids, documents_matching):
        with pytest.raises(HookscopeError, match=r"No run is named frist.*first"):
            read(workspace, "-run:frist")


def test_the_run_of_an_import_follows_it_and_goes_with_it(workspace):
    deliver(workspace, "v", source="import/a")
    deliver(workspace, "vv", source="import/other")
    add_run(workspace, "baseline", "source:a")
    with workspace.log.writing():
        imports.rename(workspace.log, [1], "import/b")
    assert ids(workspace, "run:baseline") == [1]
    deletion.delete_rows(workspace.log, [1])
    assert all_runs(workspace) == []


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("TAKEN", "since:1h", "already named taken"),
        (" ", "since:1h", "Give the run a name"),
        ("a\x1b", "since:1h", "Give the run a name"),
        ("a", "until:1h", "Say when the run began"),
        ("a", "since:1h until:2h", "begin before it ends"),
        ("a", "since:999999999w", "between the years"),
        ("a", "since:1h is:refused", "but not is:refused"),
        ("a", "since:1h source:nota", "No source or import is named nota"),
    ],
)
def test_what_cannot_be_a_run_is_refused_and_nothing_is_lost(workspace, name, text, complaint):
    kept = [add_run(workspace, "old", "since:1h"), add_run(workspace, "taken", "since:2h")]
    with pytest.raises(HookscopeError, match=complaint):
        add_run(workspace, name, text, replacing="old")
    assert all_runs(workspace) == kept


def test_a_draft_does_not_reach_into_the_future(workspace, add_source):
    add_source()
    deliver(workspace, "v")
    deliver(workspace, "v", at=now_ms())
    draft = draft_run(workspace, "source:notta")
    assert draft.source == "notta" and draft.since <= START and draft.until <= now_ms() + 1000


def test_the_commands_name_list_rename_and_remove(workspace, add_source, cli):
    add_source()
    deliver(workspace, "vvv")
    assert 'run:"Release 12"' in cli("runs", "add", "Release 12", *seconds(0, 2).split()).stdout
    cli("runs", "rename", "release 12", "r12")
    [listed] = cli.json("runs", "list")
    assert (listed["name"], listed["since"], listed["deliveries"]) == ("r12", rfc3339(START), 2)
    assert len(cli.json("log", "run:r12")) == 2
    cli("runs", "remove", "r12")
    assert "No run is named r12" in cli("log", "run:r12", status=1).stderr
    assert len(cli.json("log")) == 3
