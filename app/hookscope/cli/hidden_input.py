"""Reading lines from a terminal without showing them."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

if sys.platform == "win32":
    from getpass import getpass
else:
    import termios


@contextmanager
def hidden_input(prompt: str) -> Iterator[Callable[[], str]]:
    """Prompts once, and yields a function that reads one hidden line.

    Except on Windows, `getpass` discards waiting input after each line, and so most of a pasted key.
    """
    if sys.platform == "win32":
        click.echo(f"{prompt}: ", nl=False, err=True)
        yield lambda: getpass("")
    else:
        usual, hidden = termios.tcgetattr(sys.stdin), termios.tcgetattr(sys.stdin)
        hidden[3] &= ~termios.ECHO  # The local modes.
        termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, hidden)
        try:
            click.echo(f"{prompt}: ", nl=False, err=True)
            yield _read_line
        finally:
            # Flushing keeps the rest of a paste from reaching the shell.
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, usual)
            click.echo(err=True)


def _read_line() -> str:
    if not (line := sys.stdin.buffer.readline()):
        raise click.Abort
    return line.decode("utf-8", "surrogateescape").rstrip("\r\n")
