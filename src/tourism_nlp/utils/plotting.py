"""Figures for papers, in which Chinese text renders. They need the `train` extra."""

import importlib.util
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tourism_nlp.errors import require_modules
from tourism_nlp.utils.atomic import atomic_write

REQUIRED_MODULES = ("matplotlib", "mplfonts")
_PANEL_INCHES = (4.6, 3.8)
_MAX_COLUMNS = 3
_DASHES = ("-", "--", ":", "-.")

Curve = tuple[Sequence[Any] | np.ndarray, Sequence[float] | np.ndarray]
Destination = str | os.PathLike[str]


@contextmanager
def create_panels(
    path: Destination, titles: Sequence[str], inches: tuple[float, float] = _PANEL_INCHES
) -> Iterator[list[Any]]:
    """Yield a matplotlib `Axes` per title, then save them in the format of `path`'s suffix.

    Neither pyplot nor the caller's matplotlib settings are touched.
    """
    require_modules("Drawing figures", *REQUIRED_MODULES)
    import matplotlib
    from matplotlib.figure import Figure

    style = {
        "font.family": ["DejaVu Sans", _register_chinese_font()],
        "font.size": 9,
        "text.parse_math": False,  # A label such as "$5 or $10" is not a formula.
        "text.usetex": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    column_count = min(len(titles), _MAX_COLUMNS)
    row_count = -(-len(titles) // column_count)
    with matplotlib.rc_context(style):
        figure = Figure((inches[0] * column_count, inches[1] * row_count), layout="constrained")
        yield [
            figure.add_subplot(row_count, column_count, n, title=t) for n, t in enumerate(titles, 1)
        ]
        with atomic_write(path) as temp_path:
            figure.savefig(temp_path, dpi=200)


@cache
def _register_chinese_font() -> str:
    from matplotlib import font_manager

    # Only the font file is needed: the package's own set-up rewrites the user's settings.
    package = importlib.util.find_spec("mplfonts")
    assert package and package.origin
    file = Path(package.origin).parent / "fonts" / "NotoSansCJKsc-Regular.otf"
    font_manager.fontManager.addfont(file)
    return font_manager.FontProperties(fname=file).get_name()


def plot_roc(path: Destination, curves: Mapping[str, Mapping[str, Curve]]) -> None:
    """`{panel: {name: (false positive rates, true positive rates)}}`."""
    series_count = max(map(len, curves.values()))
    with create_panels(path, list(curves), (4.6, 3.8 + 0.18 * series_count)) as axes:
        for ax, series in zip(axes, curves.values(), strict=True):
            ax.plot([0, 1], [0, 1], color="0.8", linewidth=0.8)
            ax.set(xlabel="False positive rate", ylabel="True positive rate")
            _draw_lines(ax, series)


def plot_sweep(path: Destination, option: str, curves: Mapping[str, Mapping[str, Curve]]) -> None:
    """`{measure: {name: (the option's values, scores)}}`."""
    series_count = max(map(len, curves.values()))
    with create_panels(path, list(curves), (4.6, 3.2 + 0.18 * series_count)) as axes:
        for ax, series in zip(axes, curves.values(), strict=True):
            ax.set(xlabel=option)
            ax.grid(axis="y", color="0.9")
            _draw_lines(ax, series, marker="o")


def _draw_lines(ax: Any, curves: Mapping[str, Curve], **style: Any) -> None:
    # The ten colors repeat, so later lines differ by their dashes.
    lines = [
        ax.plot(*curve, linestyle=_DASHES[index // 10 % len(_DASHES)], **style)[0]
        for index, curve in enumerate(curves.values())
    ]
    # Below the axes, the legend hides no line.
    position_options = {"loc": "upper center", "bbox_to_anchor": (0.5, -0.16)}
    ax.legend(lines, list(curves), frameon=False, fontsize=8, **position_options)


def plot_confusion(
    path: Destination, classes: Sequence[str], matrices: Mapping[str, np.ndarray]
) -> None:
    """`{panel: the counts of a metrics.Confusion}`, shaded by each row's fractions."""
    panel_inches = max(3.4, 0.5 * len(classes))
    with create_panels(path, list(matrices), (panel_inches + 0.6, panel_inches)) as axes:
        for ax, counts in zip(axes, matrices.values(), strict=True):
            visible_counts = counts if counts[:, -1].any() else counts[:, :-1]
            fractions = visible_counts / np.maximum(visible_counts.sum(1, keepdims=True), 1)
            ax.imshow(fractions, cmap="Blues", vmin=0, vmax=1)
            columns = [*classes, "(withheld)"][: visible_counts.shape[1]]
            ax.set_xticks(range(len(columns)), columns, rotation=30, ha="right")
            ax.set_yticks(range(len(classes)), classes)
            ax.set(xlabel="Predicted", ylabel="True")
            for (row, column), count in np.ndenumerate(visible_counts):
                color = "white" if fractions[row, column] > 0.55 else "black"
                ax.text(column, row, f"{count:,}", ha="center", va="center", color=color)


def plot_spread(path: Destination, scores: Mapping[str, Mapping[str, Sequence[float]]]) -> None:
    """`{measure: {name: one score per fold or seed}}`, as boxes with every score marked."""
    series_count = max(map(len, scores.values()))
    max_name_length = max(len(name) for series in scores.values() for name in series)
    with create_panels(
        path, list(scores), (3.6 + 0.08 * max_name_length, 1.2 + 0.35 * series_count)
    ) as axes:
        for ax, series in zip(axes, scores.values(), strict=True):
            ax.boxplot(
                list(series.values()), orientation="horizontal", showfliers=False, widths=0.6
            )
            for position, values in enumerate(series.values(), 1):
                ax.plot(values, [position] * len(values), ".", color="C0", alpha=0.6)
            ax.set_yticks(range(1, len(series) + 1), list(series))
            ax.invert_yaxis()
