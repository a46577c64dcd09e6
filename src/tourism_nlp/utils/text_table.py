"""Aligned plain-text tables."""

import io
from collections.abc import Iterable, Sequence
from typing import Literal


def format_table(
    header: Sequence[str],
    rows: Iterable[Sequence[str]],
    justify: Literal["left", "right"] = "left",
) -> str:
    """Return `rows` aligned under `header`. `justify` applies to all columns but the first."""
    from rich import box
    from rich.console import Console
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for index, title in enumerate(header):
        table.add_column(title, justify=justify if index else "left")
    for row in rows:
        table.add_row(*row)
    output = io.StringIO()
    # The terminal's width is ignored, so that no number is truncated.
    Console(
        file=output, width=10_000, markup=False, emoji=False, color_system=None, force_jupyter=False
    ).print(table)
    return "\n".join(line.rstrip() for line in output.getvalue().splitlines())
