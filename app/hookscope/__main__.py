"""The program's entry point."""

import multiprocessing

from hookscope.cli.main import hookscope


def main() -> None:
    multiprocessing.freeze_support()  # In a bundle, this is where a child process starts.
    hookscope(prog_name="hookscope")


if __name__ == "__main__":
    main()
