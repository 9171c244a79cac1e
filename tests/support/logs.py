"""Reading a log in a test."""

import sqlite3
from contextlib import closing, contextmanager

from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.deliveries.query import Query, find_deliveries, stream_deliveries


def logged(workspace, text=""):
    workspace.drain_spool()  # As a command does when it opens the log.
    return list(stream_deliveries(workspace, find_deliveries(workspace, Query(text))))


def verdicts(workspace, text=""):
    return [each.verdict for each in logged(workspace, text)]


def flags(workspace, text=""):
    return [",".join(each.flags.codes) for each in logged(workspace, text)]


def request_of(workspace, delivery_id):
    return inspect(workspace, delivery_id).arrival.request


@contextmanager
def locked(workspace):
    """Another program holds the write lock."""
    with closing(sqlite3.connect(workspace.log.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        yield
