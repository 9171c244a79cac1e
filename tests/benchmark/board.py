"""The board on a log of a million deliveries, and an expectation on 10,000 of its documents."""

import time

from hookscope.model.document import DocumentSort
from hookscope.model.progress import no_progress
from hookscope.text import rfc3339
from hookscope.usecases.expectations.definition import Expectation, StepTable, expectations_toml
from hookscope.usecases.indexing import update_derived_tables
from hookscope.usecases.timeline.board import documents_matching
from hookscope.usecases.timeline.documents import read_documents
from hookscope.usecases.timeline.index import update_documents
from hookscope.usecases.timeline.live_board import BoardQuery, BoardReader, Focus
from hookscope.usecases.workspace import Folders, Workspace
from tests.benchmark import logs
from tests.benchmark.figures import Figure, median_ms
from tests.support.commands import Commands

_SCREENFUL = 32
_EXPECTED = 10_000


def measure(folder):
    workspace = Workspace(Folders.chosen(logs.million_log(folder / "million")))
    started = time.perf_counter()
    update_documents(workspace)
    yield Figure("deriving the documents of a million deliveries", time.perf_counter() - started, "s")
    update_derived_tables(workspace)
    yield from board_figures(workspace)
    yield from expectation_figures(workspace, folder)


def board_figures(workspace):
    """Each is all that the window reads before it shows the totals and a screenful of rows."""

    def show(query):
        board = BoardReader(workspace).read(query, no_progress)
        list(read_documents(workspace, board.keys[:_SCREENFUL]))

    keys = documents_matching(workspace).keys(DocumentSort.NEWEST)
    early, late = read_documents(workspace, [keys[len(keys) * 3 // 4], keys[len(keys) // 4]])
    period = f"since:{rfc3339(early.first_at)} until:{rfc3339(late.first_at)}"
    sorts = [BoardQuery(sort=sort, descending=down) for sort in DocumentSort for down in (True, False)]
    filters = [
        "source:notta",
        "problem:repeat",
        "name:1234",
        "name:12*",
        "vendor:notta",
        f"doc:*{early.id[-4:]}",
        "type:dte.accepted",
        "is:refused",
        "-type:dte.rejected",
        "verdict:verified",
        "nowhere",
        period,
    ]
    broad = ["status:204", "method:post", "-is:repeat", "-is:starred", "event:*", f"status:204 {period}"]
    for name, queries in {
        "the board with its totals": [BoardQuery()],
        "the board, by its slowest sort": sorts,
        "the board, with a total picked": [BoardQuery(focus=Focus("state:unfinished"))],
        "the same within a period": [BoardQuery(period, Focus("state:unfinished"))],
        "the board's sequences": [BoardQuery(by_sequence=True)],
        f"the board, by the slowest of {len(filters)} filters": [BoardQuery(text) for text in filters],
        "the board, by the slowest filter that nearly every delivery matches": [
            BoardQuery(text) for text in broad
        ],
    }.items():
        slowest = max(median_ms(lambda query=query: show(query), 3) for query in queries)
        yield Figure(name, slowest, "ms", at_most=200)


def expectation_figures(workspace, folder):
    """Each is a whole `hookscope expect --json`, in which every document fails and is printed."""
    oldest = documents_matching(workspace).keys(DocumentSort.NEWEST, descending=False, limit=_EXPECTED)
    [last] = read_documents(workspace, oldest[-1:])
    steps = ("dte.emitted", "dte.status_changed+")
    for name, ending in {
        "10,000 documents against an expectation": "dte.rejected",
        "the same with a step that requires a field's value": StepTable(
            "dte.accepted", {"data.tipo_dte": 61}
        ),
    }.items():
        expectation = Expectation("x", f"until:{rfc3339(last.first_at + 1)}", (*steps, ending), "10m")
        (file := folder / "expect.toml").write_text(expectations_toml([expectation]))

        def run(file=file):
            printed, _complaint = (
                Commands().start("--data-dir", workspace.folders.data, "expect", file, "--json").communicate()
            )
            assert printed.count("\n") >= _EXPECTED

        yield Figure(name, median_ms(run, 3) / 1000, "s", at_most=2)
