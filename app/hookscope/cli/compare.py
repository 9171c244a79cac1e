"""The `compare` command, which prints the differences between two deliveries."""

import click

from hookscope.cli.common import delivery_id, json_option, open_workspace, print_json, print_table, say
from hookscope.content.diff import Change, DiffRow
from hookscope.text import shortened
from hookscope.usecases.deliveries.compare import Comparison, DiffSection, change_label, compare

_MAX_CELL_WIDTH = 90


@click.command("compare")
@click.argument("left", metavar="ID", type=delivery_id)
@click.argument("right", metavar="OTHER_ID", type=delivery_id)
@click.option("--all", "everything", is_flag=True, help="Also list what is the same.")
@json_option
def compare_command(left: int, right: int, everything: bool, as_json: bool) -> None:
    """Compare two deliveries: headers, JSON structure, and the first byte that differs."""
    comparison = compare(open_workspace(), left, right)

    def listed(section: DiffSection) -> list[DiffRow]:
        return [pair for pair in section.pairs if everything or pair.change is not Change.SAME]

    if as_json:
        record = {
            "left": left,
            "right": right,
            "summary": comparison.summary,
            "first_difference": comparison.first_difference and comparison.first_difference.offset,
            "headers": [pair._asdict() for pair in listed(comparison.head)],
            "body": [pair._asdict() for pair in listed(comparison.body)],
            "body_differences": comparison.body.differing,
        }
        print_json([record])
        return
    say(comparison.summary)
    _print_first_difference(comparison)
    for heading, section in (
        ("FIELD" if comparison.as_json else "LINE", comparison.body),
        ("HEADER", comparison.head),
    ):
        if pairs := listed(section):
            say("")
            rows = ([change_label(change), *map(_cell, texts)] for change, *texts in pairs)
            print_table(["", heading, f"#{left}", f"#{right}"], rows)
        if section.left_out:
            say(section.left_out)


def _cell(text: str | None) -> str:
    return shortened(text or "", _MAX_CELL_WIDTH)


def _print_first_difference(comparison: Comparison) -> None:
    if (first_difference := comparison.first_difference) is None:
        return
    say(first_difference.sentence)
    width = len(str(max(comparison.left.id, comparison.right.id)))
    for delivery, side in (
        (comparison.left, first_difference.left),
        (comparison.right, first_difference.right),
    ):
        lead = f"  #{delivery.id:<{width}}  {side.before}"
        say(f"{lead}{side.at}{side.after}  ({side.byte_name})")
    say(" " * len(lead) + "^")
