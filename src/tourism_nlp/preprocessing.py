"""The `Preprocessor` interface, and the lazy views of a batch that classifiers read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, ClassVar

import numpy as np

from tourism_nlp.component import Component
from tourism_nlp.text import Ragged, as_texts, get_batch_slices, get_lengths

__all__ = ["Preprocessor", "Replacement", "Views"]

type Replacement = tuple[str, str] | Callable[[str], str]
"""A regular expression with its literal replacement, or a function applied to each character."""


class Preprocessor(Component):
    """A batch of texts in, one result per text out.

    Users call `clean` and `tokens`. Plugins override the `*_batch` methods, which are given a
    list of well-formed strings and may be called from several threads at once.
    """

    language: ClassVar[str | None] = None
    """The name of the language that this is for, such as `"zh"`."""

    def clean(self, texts: Any) -> Any:
        """Return one string per text, for subword and character models."""
        result = self.clean_batch(as_texts(texts))
        return result[0] if isinstance(texts, str) else result

    def tokens(self, texts: Any) -> Any:
        """Return one sequence of words per text, for word models."""
        result = self.tokens_batch(as_texts(texts))
        return result[0] if isinstance(texts, str) else result

    def clean_batch(self, texts: list[str]) -> list[str]:
        """Normalize `texts`. By default they are returned unchanged."""
        return texts

    def tokens_batch(self, texts: list[str]) -> Sequence[Sequence[str]]:
        """Split `texts` into words. By default the clean texts are split as by `word_spans`."""
        pattern = _get_word_pattern()
        return [pattern.findall(text) for text in self.clean_batch(texts)]

    def code_points_batch(self, texts: list[str], code_points: Ragged) -> Ragged:
        """Return the clean texts as one array, given the raw ones as strings and as an array.

        Override where that skips building strings.
        """
        return Ragged.from_texts(self.clean_batch(texts))

    def get_replacements(self) -> list[Replacement]:
        """`clean` as a list of steps, which `export-hf` writes into a tokenizer.

        Patterns are in Oniguruma's syntax. By default, each character is cleaned on its own.
        """
        return [lambda character: self.clean_batch([character])[0]]

    def word_spans(self, text: str) -> list[tuple[int, int]]:
        """Return the start and end index of each word of the raw `text`.

        Whole-word masking and `explain` use this. By default a word is a run of letters or
        digits, one Chinese character, or one symbol.
        """
        return [match.span() for match in _get_word_pattern().finditer(text)]

    def tagged(self, texts: list[str]) -> list[list[tuple[str, str]]] | None:
        """Return (word, part of speech) pairs, or `None` if unsupported. Noun tags begin `n`."""
        return None


@cache
def _get_word_pattern() -> Any:
    import regex

    return regex.compile(r"(?V1)[\w--\p{Han}]+|\S")


@dataclass
class Plain(Preprocessor):
    """Leaves text as it is: for any language, or a backbone that does its own normalization."""

    lowercase: bool = False

    def clean_batch(self, texts: list[str]) -> list[str]:
        return [text.lower() for text in texts] if self.lowercase else texts


class Views:
    """A batch of texts as a classifier sees it. Each view is computed on first use."""

    def __init__(
        self, preprocessor: Preprocessor, raw: list[str], raw_points: Ragged | None = None
    ) -> None:
        self.preprocessor = preprocessor
        self.raw = raw
        self._raw_points = raw_points

    def __len__(self) -> int:
        return len(self.raw)

    @cached_property
    def clean(self) -> list[str]:
        """One clean string per text."""
        return self.preprocessor.clean_batch(self.raw)

    @cached_property
    def tokens(self) -> Sequence[Sequence[str]]:
        """One sequence of words per text."""
        return self.preprocessor.tokens_batch(self.raw)

    @cached_property
    def code_points(self) -> Ragged:
        """The clean strings as one array."""
        raw_points = self._raw_points or Ragged.from_texts(self.raw)
        return self.preprocessor.code_points_batch(self.raw, raw_points)

    def parts(self, characters: int, threads: int = 1) -> Iterator["Views"]:
        """Yield consecutive batches of about `characters` characters, balanced over `threads`."""
        points = self._raw_points
        for part in get_batch_slices(
            points.lengths if points else get_lengths(self.raw), characters, threads
        ):
            yield Views(self.preprocessor, self.raw[part], points and points[part])

    def take(self, rows: Sequence[int] | np.ndarray) -> "Views":
        """Select `rows`, keeping the views that are already computed."""
        indices = np.asarray(rows, np.int64).tolist()
        part = Views(self.preprocessor, [self.raw[row] for row in indices])
        for view in ("clean", "tokens"):
            if view in vars(self):
                setattr(part, view, [vars(self)[view][row] for row in indices])
        return part
