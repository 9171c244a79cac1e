"""The program's entry point."""

from hookscope.cli.main import hookscope
from hookscope.cli.signals import exit_on_signals


def main() -> None:
    exit_on_signals()
    hookscope(prog_name="hookscope")


if __name__ == "__main__":
    main()
