"""Starting a Python process of our own."""

import multiprocessing
import os
import signal
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from pathlib import Path

from hookscope.gc_tuning import collect_seldom


def spawn(main: Callable[..., None], *arguments: object) -> BaseProcess:
    os.environ["PYTHONSAFEPATH"] = "1"  # Or a signal.py in the user's current folder would be imported.
    try:
        Path.cwd()
    except FileNotFoundError:  # multiprocessing cannot start from a folder that has been deleted.
        os.chdir(os.sep)
    process = multiprocessing.get_context("spawn").Process(
        target=_begin, args=(main, *arguments), daemon=True
    )
    process.start()
    return process


def _begin(main: Callable[..., None], *arguments: object) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C reaches the whole group; the parent decides.
    multiprocessing.current_process().daemon = False  # Or it could have no child of its own.
    collect_seldom()
    main(*arguments)
