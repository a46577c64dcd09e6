"""The real reviews, model-made labels and model-written examples that the recipe trains on."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import polars as pl

BENCHMARKS = Path(__file__).parent.parent

SIGNS = {"-": "negative", "=": "neutral", "0": "none", "+": "positive"}
ASPECT_LETTERS = {
    "scenery": "s",
    "fun": "f",
    "price": "p",
    "crowds": "c",
    "transport": "t",
    "service": "v",
    "facilities": "a",
    "cleanliness": "l",
    "food": "o",
    "lodging": "h",
    "education": "e",
}
REVIEW_SETS = {"zh": "zh-attractions", "es": "es-reviews", "en": "en-reviews"}
_SOURCES = {
    "zh": ["zh-attractions/train", "zh-taipei/train", "zh-hotels/train", "zh-unlabelled/reviews"],
    "es": ["es-reviews/train", "es-reviews/extra"],
    "en": ["en-reviews/train"],
}
_COLUMN_TYPES = {"title": pl.String, "text": pl.String, "rating": pl.Int64, "type": pl.String}

Distribution = tuple[float, float, float]
"""Negative, neutral, positive. The sum is the weight in the loss."""

SENTIMENT_TARGETS: dict[str, Distribution] = {
    "-": (1, 0, 0),
    "=": (0, 1, 0),
    "0": (0, 1, 0),
    "+": (0, 0, 1),
}


@dataclass
class Example:
    """A training text. A target that is `None` is left out of the loss."""

    text: str
    sentiment: Distribution | None = None
    aspects: dict[str, str] | None = None
    """The sign of each aspect letter on which there is an opinion."""
    rating: list[float] | None = None
    place_type: str | None = None
    clauses: list[tuple[int, str]] = field(default_factory=list)
    """The start offset and label of each clause. A clause ends where the next one starts."""

    @classmethod
    def from_label(cls, text: str, label: str, *, is_clause: bool = False) -> "Example":
        """Build an example from a label such as `- c-f-`: an overall sign, then aspects."""
        clauses = [(0, label)] if is_clause else []
        return cls(text, SENTIMENT_TARGETS[label[0]], parse_aspects(label), clauses=clauses)


def parse_aspects(label: str) -> dict[str, str]:
    """Return the sign of each aspect letter in `label`."""
    return dict(re.findall(r"([a-z])([-+=])", label))


@dataclass
class Corpus:
    """One language's part of the data directory that docs/results/data.md describes."""

    directory: Path
    language: str

    def read_source(self, source: str) -> pl.DataFrame:
        """Read a Parquet file such as `es-reviews/train`, with `source` and `row` added."""
        rows = pl.read_parquet(self.directory / f"{source}.parquet")
        return rows.select(
            pl.lit(source).alias("source"),
            pl.int_range(pl.len()).alias("row"),
            *(
                (pl.col(name) if name in rows.columns else pl.lit(None)).cast(dtype).alias(name)
                for name, dtype in _COLUMN_TYPES.items()
            ),
        )

    def read_opinions(self, split: str) -> pl.DataFrame:
        """Read `source`, `row`, `text`, `sentiment` and `label` of one split of the opinions."""
        signs = {name: sign for sign, name in SIGNS.items()}
        path = self.directory / "opinions" / f"{self.language}-{split}.jsonl"
        rows = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
        for row in rows:
            aspects = "".join(ASPECT_LETTERS[a] + signs[s] for a, s in row.pop("aspects").items())
            row["label"] = f"{signs[row['opinion']]} {aspects}".strip()
        return pl.DataFrame(rows).select("source", "row", "text", "sentiment", "label")

    @cached_property
    def reviews(self) -> pl.DataFrame:
        """The distinct training reviews, with `label` where there is one."""
        labels = [self.read_opinions("train"), self._read_labels("reviews")]
        labels = pl.concat(part.select("source", "row", "label") for part in labels)
        rows = self._rows.join(labels, ["source", "row"], "left", maintain_order="left")
        rows = rows.sort(pl.col("label").is_null(), maintain_order=True)
        return rows.unique("text", keep="first", maintain_order=True)

    @cached_property
    def titles(self) -> pl.DataFrame:
        """The labelled titles of training reviews, as `text` and `label`."""
        return self._join_labels("titles").select("label", text="title")

    @cached_property
    def clauses(self) -> pl.DataFrame:
        """The labelled clauses of training reviews, as `text` and `label` beside `review`."""
        start, end = pl.col("start"), pl.col("end")
        clause = pl.col("text").str.slice(start, end - start)
        return self._join_labels("clauses").select("label", "start", review="text", text=clause)

    def read_examples(self, kind: str) -> list[tuple[str, str]]:
        """Read the label and text of each model-written example of one `kind`."""
        path = BENCHMARKS / "examples" / self.language / f"{kind}.tsv"
        lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
        return [line.partition("\t")[::2] for line in lines]

    @cached_property
    def _rows(self) -> pl.DataFrame:
        """Every row of the training files whose text is in no validation or test split."""
        names = [*REVIEW_SETS.values(), "chnsenticorp"]
        splits = [f"{name}/{split}" for name in names for split in ("validation", "test")]
        held_out = pl.concat(self.read_source(split).select("text") for split in splits)
        rows = pl.concat(map(self.read_source, _SOURCES[self.language]))
        rows = rows.join(held_out, "text", "anti", maintain_order="left")
        return rows.filter(pl.col("text").str.strip_chars() != "")

    def _join_labels(self, kind: str) -> pl.DataFrame:
        return self._read_labels(kind).join(self._rows, ["source", "row"], maintain_order="left")

    def _read_labels(self, kind: str) -> pl.DataFrame:
        path = BENCHMARKS / "labels" / f"{self.language}-{kind}.tsv"
        schema = {"source": pl.String, "row": pl.Int64, "label": pl.String}
        if not path.exists():
            return pl.DataFrame(schema=schema)
        return pl.read_csv(path, separator="\t", quote_char=None, schema_overrides=schema)
