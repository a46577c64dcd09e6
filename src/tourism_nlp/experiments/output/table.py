"""A result table as plain text, CSV, Markdown and LaTeX, with users' text escaped."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tourism_nlp.utils.atomic import atomic_write_text
from tourism_nlp.utils.text_table import format_table

_LATEX_ESCAPES = {
    **{character: "\\" + character for character in "&%$#_{}"},
    # After a row's closing \\, a bare [ or * would be read as its argument.
    **{character: "{" + character + "}" for character in "[]*"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "±": r"$\pm$",
    "≤": r"$\leq$",
}
_MARKDOWN_ESCAPES = {
    **{character: "\\" + character for character in "\\`*_[]|"},
    **{character: f"&#{ord(character)};" for character in "&<>$~"},
}


@dataclass(frozen=True)
class Score:
    """A mean, its standard deviation over runs, and whether it is significantly the best."""

    value: float
    deviation: float | None = None
    is_significant: bool = False

    def __str__(self) -> str:
        deviation = "" if self.deviation is None else f" ± {self.deviation:.4f}"
        marker = " *" if self.is_significant else ""
        return "-" if math.isnan(self.value) else f"{self.value:.4f}{deviation}{marker}"


Cell = str | int | Score | None


@dataclass(frozen=True)
class Table:
    """`name` is the stem of its files. The first column names the rows."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    notes: Sequence[str] = ()

    def __str__(self) -> str:
        header, *rows = self._format_rows({})
        return f"{_escape(self.caption, {})}\n{format_table(header, rows)}"

    def to_markdown(self) -> str:
        """Return a pipe table between its caption and its notes."""
        header, *rows = self._format_rows(_MARKDOWN_ESCAPES)
        rule = [":--", *["--:"] * (len(header) - 1)]
        body = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        caption, *notes = (_escape(text, _MARKDOWN_ESCAPES) for text in (self.caption, *self.notes))
        return "\n\n".join([caption, body, *notes]) + "\n"

    def to_latex(self) -> str:
        """Return a `table` environment, which needs the package booktabs."""
        header, *rows = (" & ".join(row) + r" \\" for row in self._format_rows(_LATEX_ESCAPES))
        lines = [
            r"\begin{table}",
            r"\centering",
            r"\caption{" + _escape(self.caption, _LATEX_ESCAPES) + "}",
            r"\begin{tabular}{" + "l" * len(self.header) + "}",
            *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
            r"\end{tabular}",
            *(r"\par{\footnotesize " + _escape(note, _LATEX_ESCAPES) + "}" for note in self.notes),
            r"\end{table}",
        ]
        return "\n".join(lines) + "\n"

    def save(self, directory: Path) -> None:
        """Write `.csv`, `.md` and `.tex`. The CSV file has unformatted numbers."""
        write_columns(directory / f"{self.name}.csv", self._to_columns())
        atomic_write_text(directory / f"{self.name}.md", self.to_markdown())
        atomic_write_text(directory / f"{self.name}.tex", self.to_latex())

    def _format_rows(self, escapes: dict[str, str]) -> list[list[str]]:
        return [
            [_escape("" if cell is None else str(cell), escapes) for cell in row]
            for row in (self.header, *self.rows)
        ]

    def _to_columns(self) -> dict[str, list[Any]]:
        columns: dict[str, list[Any]] = {}
        for title, *cells in zip(self.header, *self.rows, strict=True):
            name, scores = str(title), [cell for cell in cells if isinstance(cell, Score)]
            columns[name] = [cell.value if isinstance(cell, Score) else cell for cell in cells]
            if any(score.deviation is not None for score in scores):
                columns[f"{name} sd"] = [getattr(cell, "deviation", None) for cell in cells]
            if any(score.is_significant for score in scores):
                columns[f"{name} significant"] = [
                    getattr(cell, "is_significant", None) for cell in cells
                ]
        return columns


def _escape(text: str, escapes: dict[str, str]) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text).translate(str.maketrans(escapes))


def format_tables(tables: Sequence[Table]) -> str:
    """Return `tables` as plain text, followed by their distinct notes."""
    notes = dict.fromkeys(_escape(note, {}) for table in tables for note in table.notes)
    return "\n\n".join([*map(str, tables), "\n".join(notes)]).rstrip()


def write_columns(path: Path, columns: Any) -> None:
    """Write `columns`, an argument for `polars.DataFrame`, with NaN as an empty cell."""
    import polars as pl

    from tourism_nlp.tables import write_table

    write_table(pl.DataFrame(columns).fill_nan(None), path)
