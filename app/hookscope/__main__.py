"""The program's entry point."""

import sys

from hookscope.cli.main import hookscope
from hookscope.cli.signals import exit_on_signals

if sys.platform == "win32":
    from hookscope.cli.windows_console import prepare_output


def main() -> None:
    exit_on_signals()
    if sys.platform == "win32":
        prepare_output()
    # click would expand *, $NAME and %NAME% even between quotes, and so alter a filter or a URL.
    hookscope(prog_name="hookscope", windows_expand_args=False)


if __name__ == "__main__":
    main()
