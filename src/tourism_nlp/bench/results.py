"""Benchmark results as JSON, a table and a plot."""

import importlib.util
import json
import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field
from itertools import batched
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tourism_nlp.utils import plotting
from tourism_nlp.utils.atomic import atomic_write_text
from tourism_nlp.utils.text_table import format_table

if TYPE_CHECKING:
    import polars as pl

OUTPUT_NAMES = ("bench.json", "bench.csv", "bench.png")

_SETTINGS = ("device", "precision", "threads", "batch_size")
_MAX_TABLE_COLUMNS = 4


@dataclass(kw_only=True)
class Result:
    """One contender's measurements. `None` means not applicable or not measured."""

    name: str
    device: str
    precision: str | None
    threads: int
    batch_size: int | None
    gpu: str | None
    reviews: int
    characters_per_review: float
    reviews_per_second: float
    """The median round, from raw strings to labels."""
    spread: float
    """The range of the rounds' throughputs, divided by their median."""
    tokens_per_second: float | None
    preprocessing_share: float | None
    """The fraction of CPU time spent in preprocessing."""
    latency_reviews: int
    p50_ms: float | None = None
    p95_ms: float | None = None
    p99_ms: float | None = None
    cold_start_seconds: float
    peak_ram_bytes: int | None
    peak_gpu_bytes: int | None
    disk_bytes: int | None
    training_per_second: float | None
    macro_f1: float | None = None
    withheld: int = 0
    agreement: float | None = None
    """The fraction of labels equal to the first contender's."""
    rounds: list[dict[str, float]]


def _format_number(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def _format_megabytes(value: int) -> str:
    return _format_number(value / 1e6)


_ROW_FORMATS: dict[str, tuple[str, Callable[[Any], str]]] = {
    **{name: (name.replace("_", " "), str) for name in _SETTINGS},
    "reviews": ("reviews timed", "{:,}".format),
    "reviews_per_second": ("reviews/s", _format_number),
    "spread": ("spread of rounds", "{:.0%}".format),
    "tokens_per_second": ("tokens/s", _format_number),
    "preprocessing_share": ("preprocessing / model", lambda v: f"{v:.0%} / {1 - v:.0%}"),
    **{f"p{rank}_ms": (f"one review, p{rank} ms", _format_number) for rank in (50, 95, 99)},
    "cold_start_seconds": ("cold start, s", _format_number),
    "peak_ram_bytes": ("peak RAM, MB", _format_megabytes),
    "peak_gpu_bytes": ("peak GPU memory, MB", _format_megabytes),
    "disk_bytes": ("on disk, MB", _format_megabytes),
    "training_per_second": ("training, reviews/s", _format_number),
    "macro_f1": ("macro-F1", "{:.3f}".format),
    "withheld": ("labels withheld", "{:,}".format),
    "agreement": ("same label as the first", "{:.1%}".format),
}


@dataclass
class Benchmark:
    """The results in the order given, with their environment. `str` gives a table."""

    results: list[Result]
    hardware: dict[str, Any]
    versions: dict[str, str]
    workload: dict[str, Any]
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        tables = map(_format_results, batched(self.results, _MAX_TABLE_COLUMNS))
        return "\n\n".join([*tables, *self.notes])

    def to_frame(self) -> "pl.DataFrame":
        """Return one row per contender."""
        import polars as pl

        return pl.DataFrame([vars(result) for result in self.results]).drop("rounds")

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Plot macro-F1 against throughput. A contender without macro-F1 is a vertical line."""
        varied = [s for s in _SETTINGS if len({getattr(r, s) for r in self.results}) > 1]
        inches = (5.5, 3.8 + 0.18 * len(self.results))
        with plotting.create_panels(path, ["Accuracy against throughput"], inches) as (ax,):
            handles, names = [], []
            for index, result in enumerate(self.results):
                rate, color = result.reviews_per_second, f"C{index % 10}"
                if result.macro_f1 is None:
                    handles.append(ax.axvline(rate, color=color, linestyle="--"))
                else:
                    handles += ax.plot(rate, result.macro_f1, "os^D"[index // 10], color=color)
                settings = [f"{s}={getattr(result, s)}" for s in varied if getattr(result, s)]
                names.append(" ".join([result.name, *settings]))
            ax.set(xscale="log", xlabel="Reviews per second", ylabel="Macro-F1")
            # The default log-scale labels use mathtext, which `create_panels` disables.
            ax.xaxis.set_major_formatter(lambda value, _: _format_number(value))
            ax.xaxis.set_minor_formatter(lambda *_: "")
            rates = [result.reviews_per_second for result in self.results]
            ax.set_xlim(min(rates) / 4, max(rates) * 4)
            anchor = (0.5, -0.16)
            ax.legend(handles, names, frameon=False, loc="upper center", bbox_to_anchor=anchor)

    def save(self, directory: str | os.PathLike[str]) -> list[Path]:
        """Write `bench.json`, `bench.csv` and, with the `train` extra, `bench.png`."""
        from tourism_nlp.tables import write_table

        json_path, csv_path, plot_path = (Path(directory, name) for name in OUTPUT_NAMES)
        content = json.dumps(asdict(self), ensure_ascii=False, indent=1)
        atomic_write_text(json_path, content + "\n")
        write_table(self.to_frame(), csv_path)
        if not all(map(importlib.util.find_spec, plotting.REQUIRED_MODULES)):
            plot_path.unlink(missing_ok=True)  # It would show an earlier run.
            return [json_path, csv_path]
        self.plot(plot_path)
        return [json_path, csv_path, plot_path]


def _format_results(results: Sequence[Result]) -> str:
    rows = []
    for name, (heading, format_value) in _ROW_FORMATS.items():
        values = [getattr(result, name) for result in results]
        if any(values) or (name == "macro_f1" and 0 in values):
            rows.append([heading, *("-" if v is None else format_value(v) for v in values)])
    return format_table(["", *(result.name for result in results)], rows, "right")
