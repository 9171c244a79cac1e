import sys

from hookscope.gc_tuning import collect_seldom


def main() -> None:
    collect_seldom()
    if getattr(sys, "frozen", False):
        import multiprocessing

        multiprocessing.freeze_support()  # In a bundle, this is where the receiver's process starts.

    from hookscope.cli.main import hookscope

    hookscope(prog_name="hookscope")


if __name__ == "__main__":
    main()
