"""What the sections have in common: reviews, a cache of prepared models, and the result type."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import polars as pl

from tourism_nlp import bench
from tourism_nlp.bench import Benchmark, LabelledTexts, Result, Subject, Workload, system_info
from tourism_nlp.bench.workload import generate_reviews
from tourism_nlp.labels import SENTIMENT_OF_STARS
from tourism_nlp.utils.atomic import atomic_write
from tourism_nlp.utils.text_table import format_table

DATASETS = {"zh": "zh-attractions", "es": "es-reviews", "en": "en-reviews"}
ROUND_COUNT = 3

_SPLITS = ("train", "validation", "test")
_LATENCY_TEXT_COUNT = 20
_MAX_TRAINING_ROWS = 10_000


@dataclass
class Section:
    """One section's method, its summary table, and the harness's runs behind it."""

    method: str
    rows: list[dict[str, Any]]
    runs: list[Benchmark] = field(default_factory=list)
    hardware: dict[str, Any] = field(default_factory=system_info.get_hardware)

    def __str__(self) -> str:
        cells = [["-" if v is None else str(v) for v in row.values()] for row in self.rows]
        table = format_table(list(self.rows[0]), cells) if self.rows else ""
        return "\n\n".join([self.method, *map(str, self.runs), table])


Measure = Callable[[], Section]


def get_native_precisions() -> tuple[str, ...]:
    """Return fp32 and, if the processor has the instructions, bf16."""
    has_bf16 = {"avx512_bf16", "amx_bf16"} & set(system_info.get_hardware()["instructions"])
    return ("fp32", "bf16") if has_bf16 else ("fp32",)


def compute_ratios(
    results: Sequence[Result], peers: Sequence[Result], unit: str = "reviews"
) -> list[dict[str, Any]]:
    """Return a row for each of `results` against each of `peers`, in `unit`s per second."""
    rate = f"{unit}_per_second"
    return [
        {
            "model": result.name,
            "peer": peer.name,
            rate: round(getattr(result, rate), 1),
            f"peer_{rate}": round(getattr(peer, rate), 1),
            "ratio": round(getattr(result, rate) / getattr(peer, rate), 2),
        }
        for result in results
        for peer in peers
    ]


@dataclass(frozen=True)
class Context:
    """The command line's settings. Without `data`, reviews are generated."""

    data: Path | None
    work: Path
    baseline: Path | None
    classifier: Path | None
    sizes: list[int]
    match: str
    max_seconds: float | None
    quick: bool
    tiny: bool

    @property
    def round_seconds(self) -> float:
        """The time limit of one contender in one round."""
        return 0.02 if self.tiny else 1.0 if self.quick else 3.0

    def read_stars(self, language: str, split: str = "test") -> LabelledTexts:
        """Return the reviews of `split` that have stars, without their titles."""
        if self.data is None:
            return generate_reviews(language, 150 if self.tiny else 30_000, _SPLITS.index(split))
        rows = pl.read_parquet(self.data / DATASETS[language] / f"{split}.parquet")
        rows = rows.drop_nulls("rating")
        return LabelledTexts(rows["text"].to_list(), rows["rating"].to_list())

    def read_sentiments(self, language: str, split: str = "test") -> LabelledTexts:
        """Return `read_stars` with the stars mapped to three classes."""
        texts, stars = self.read_stars(language, split)
        return LabelledTexts(texts, [SENTIMENT_OF_STARS[count] for count in stars])

    def sample_training_rows(self, language: str) -> LabelledTexts:
        """Return up to 10,000 evenly spaced training reviews, with sentiments."""
        rows = self.read_sentiments(language, "train")
        return rows.take(range(0, len(rows.texts), len(rows.texts) // _MAX_TRAINING_ROWS + 1))

    def build_workload(self, language: str, size: int | None = None) -> Workload:
        """Partition the test reviews, or the first `size` of the test and training reviews."""
        texts = self.read_stars(language).texts
        if size:
            texts = (texts + self.read_stars(language, "train").texts)[:size]
        workload = Workload.from_texts(texts, repeats=ROUND_COUNT)
        return replace(workload, latency_texts=workload.latency_texts[:_LATENCY_TEXT_COUNT])

    def measure(self, contenders: Any, workload: Workload) -> Benchmark:
        """Run the harness with the time limit `round_seconds`."""
        return bench.measure(contenders, workload, seconds=self.round_seconds)

    def get_cached(self, name: str, build: Callable[[Path], object]) -> Path:
        """Return the directory `work / name`, which `build` fills if it does not exist."""
        directory = self.work / name
        if not directory.exists():
            with atomic_write(directory) as temp_directory:
                temp_directory.mkdir()
                build(temp_directory)
        return directory

    def build_peer(self, name: str, peer: Subject, language: str) -> Subject:
        """Return `peer` after training or exporting it, cached under `name`."""

        def build(directory: Path) -> None:
            replace(peer).build(directory, self.sample_training_rows(language), None)

        return replace(peer, build_directory=self.get_cached(name, build))
