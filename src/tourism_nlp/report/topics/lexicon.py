"""`TopicLexicon`: a language's data for topic discovery, and the tokenization that uses it."""

import tomllib
from collections.abc import Sequence
from functools import cache
from typing import Any

import polars as pl

from tourism_nlp import registry
from tourism_nlp.language import Language

FREQUENCY_FILE = "term_frequencies.tsv"
"""Beside a language's `topic_lexicon`: each common term's occurrences per 100,000 reviews."""

TERM_KINDS = pl.Enum(["stop", "negator", "content", "problem"])

_WORD_PATTERN = r"[\p{L}\p{M}\p{N}]+"
_MAX_PHRASE_WORDS = 3
_NEGATOR_STEM = "¬"


class TopicLexicon:
    """Maps the words of `language` to terms. Inflections and synonyms share one term."""

    def __init__(self, language: Language) -> None:
        path = language.topic_lexicon
        data: dict[str, Any] = tomllib.loads(path.read_text("utf-8")) if path else {}
        self._is_spaced = language.spaced
        self._preprocessor = registry.get_component(
            "preprocessor", language.default_preprocessor
        ).build({})
        self._stem_pattern = data.get("stem_pattern", "^$")
        self._negators = self.normalize(data.get("negators", "").split())
        self._stop_words = self.normalize(data.get("stop_words", "").split())
        self._stop_stems = self._stop_words.str.replace(self._stem_pattern, "${1}")
        groups = [(group, "content") for group in data.get("synonyms", ())]
        groups += [(group, "problem") for group in data.get("problems", ())]
        self._entries = self._index_groups(groups)
        self._problem_keys = self._entries.filter(kind="problem")["key"]
        self.frequencies: dict[str, float] = {}
        """The fraction of complaining reviews, of places in general, that contain each term."""
        if path and (frequency_path := path.with_name(FREQUENCY_FILE)).exists():
            rows = (line.split("\t") for line in frequency_path.read_text("utf-8").splitlines())
            self.frequencies = {term: int(count) / 100_000 for term, count in rows}

    def normalize(self, texts: Sequence[str]) -> pl.Series:
        """Return `texts` in the default preprocessor's spelling, in lowercase."""
        return pl.Series(
            self._preprocessor.clean_batch(list(texts)), dtype=pl.String
        ).str.to_lowercase()

    def split_words(self, texts: pl.Series) -> pl.Series:
        """Return the list of words of each of the normalized `texts`."""
        if self._is_spaced:
            return texts.str.extract_all(_WORD_PATTERN)
        # Joined strings convert to a Series several times faster than nested lists.
        lines = map(" ".join, self._preprocessor.tokens_batch(texts.to_list()))
        return pl.Series(list(lines), dtype=pl.String).str.extract_all(_WORD_PATTERN)

    def split_words_lazily(self, texts: pl.Series, is_exact: pl.Series) -> pl.Series:
        """As `split_words`, but run a segmenter only on the `texts` where `is_exact` is true.

        The others are matched against the words found in those, which is many times faster.
        """
        if self._is_spaced or not is_exact.any():
            return self.split_words(texts)
        exact = self.split_words(texts.filter(is_exact))
        vocabulary = sorted(exact.explode().drop_nulls().unique(), key=len, reverse=True)
        matched = texts.filter(~is_exact).str.extract_many(vocabulary or [" "], leftmost=True)
        order = pl.concat([is_exact.arg_true(), (~is_exact).arg_true()]).arg_sort()
        return pl.concat([exact, matched]).gather(order)

    def may_contain_problem(self, texts: pl.Series) -> pl.Series:
        """Return false for the normalized `texts` that certainly contain no problem word."""
        return texts.str.contains_any(self._problem_keys.to_list()) | self._is_spaced

    def extract_terms(self, words: pl.Series) -> pl.DataFrame:
        """Return `clause` (an index into `words`), `first`, `last`, `term` and `kind`, in order.

        `first` and `last` are word indices, which differ where a term is a listed phrase.
        """
        tokens = (
            pl.DataFrame({"word": words})
            .with_row_index("clause")
            .with_columns(first=pl.int_ranges(pl.col("word").list.len(), dtype=pl.Int32))
            .filter(pl.col("word").list.len() > 0)
            .explode("word", "first")
        )
        vocabulary = self._classify_words(tokens["word"].unique())
        tokens = tokens.join(vocabulary, on="word", how="left", maintain_order="left")
        return self._merge_phrases(tokens).select("clause", "first", "last", "term", "kind")

    def _get_stems(self, word: pl.Expr) -> pl.Expr:
        stem = word.str.replace(self._stem_pattern, "${1}")
        # In a phrase, any negator matches any other. Unspaced phrases are segmented unpredictably.
        is_negator = word.is_in(self._negators.implode()) & self._is_spaced
        return pl.when(is_negator).then(pl.lit(_NEGATOR_STEM)).otherwise(stem)

    def _index_groups(self, groups: list[tuple[str, str]]) -> pl.DataFrame:
        """Return each entry's `key` (its joined stems), with its group's `term` and `kind`."""
        entries = pl.DataFrame(
            [
                (entry, group.split(",")[0], kind)
                for group, kind in groups
                for entry in group.split(",")
            ],
            {"key": pl.String, "term": pl.String, "kind": TERM_KINDS},
            orient="row",
        )
        words = self.normalize(entries["key"].to_list()).str.extract_all(_WORD_PATTERN)
        keys = words.list.eval(self._get_stems(pl.element())).list.join("")
        return entries.with_columns(key=keys).unique("key", keep="first")

    def _classify_words(self, words: pl.Series) -> pl.DataFrame:
        word, stem = pl.col("word"), pl.col("stem")
        negators = self._negators.implode()
        is_negator, is_stop = word.is_in(negators), word.is_in(self._stop_words.implode())
        is_uninformative = stem.is_in(self._stop_stems.implode()) | word.str.contains(
            r"\d|^\p{Latin}{1,2}$"
        )
        if not self._is_spaced:
            # A segmenter can attach a negator to the word before it, or to a problem after it.
            problems = self._problem_keys.implode()
            is_negator |= word.str.tail(1).is_in(negators)
            is_uninformative |= word.str.head(1).is_in(negators) & word.str.slice(1).is_in(problems)
        kind = (
            pl.when(is_negator)
            .then(pl.lit("negator"))
            .when(~is_stop & pl.col("kind").is_not_null())
            .then(pl.col("kind").cast(pl.String))
            .when(is_stop | is_uninformative)
            .then(pl.lit("stop"))
            .otherwise(pl.lit("content"))
        )
        prefixes = {key[:n] for key in self._entries["key"] for n in range(1, len(key))}
        return (
            words.to_frame("word")
            .with_columns(stem=self._get_stems(word))
            .join(self._entries, left_on="stem", right_on="key", how="left")
            .with_columns(
                term=pl.coalesce("term", stem),
                kind=kind.cast(TERM_KINDS),
                is_prefix=stem.is_in(list(prefixes)),
            )
        )

    def _merge_phrases(self, tokens: pl.DataFrame) -> pl.DataFrame:
        """Replace each run of tokens that spells a listed phrase with one token, longest first."""
        tokens = tokens.with_columns(last="first")
        starts = tokens["is_prefix"].arg_true()
        is_consumed = pl.repeat(False, tokens.height, eager=True)
        for length in range(_MAX_PHRASE_WORDS, 1, -1):
            indices = starts.filter(starts + length <= tokens.height)
            runs = [tokens.select("clause", "stem")[indices + offset] for offset in range(length)]
            matches = (
                pl.select(index=indices, key=pl.concat_str(run["stem"] for run in runs))
                .filter(runs[0]["clause"] == runs[-1]["clause"], ~is_consumed[indices])
                .join(self._entries, on="key")
            )
            indices = matches["index"]
            tokens = tokens.with_columns(
                tokens["term"].scatter(indices, matches["term"]),
                tokens["kind"]
                .to_physical()
                .scatter(indices, matches["kind"].to_physical())
                .cat.to(TERM_KINDS),
                tokens["last"].scatter(indices, tokens["first"][indices] + length - 1),
            )
            for offset in range(1, length):
                is_consumed.scatter(indices + offset, True)
            starts = starts.filter(~starts.is_in(indices.implode()))
        return tokens.filter(~is_consumed)


@cache
def get_topic_lexicon(language_name: str) -> TopicLexicon:
    """Return the shared lexicon of the language `language_name`."""
    return TopicLexicon(registry.get_language(language_name))
