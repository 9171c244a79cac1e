"""The program's entry point."""

import multiprocessing

from hookscope.cli.main import hookscope
from hookscope.cli.signals import exit_on_signals


def main() -> None:
    multiprocessing.freeze_support()  # In a bundle, this is where a child process starts.
    exit_on_signals()
    hookscope(prog_name="hookscope")


if __name__ == "__main__":
    main()
