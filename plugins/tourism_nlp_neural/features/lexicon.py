"""`FeatureWords`: the editable word lists, their JSON file, and extraction from reviews."""

import json
import os
from dataclasses import asdict, dataclass, field, fields
from typing import TYPE_CHECKING, Any

import tourism_nlp
from tourism_nlp import InputError, registry
from tourism_nlp.pipeline.training_data import get_valid_indices
from tourism_nlp.screening import get_default_preprocessor
from tourism_nlp.text import as_texts, read_json
from tourism_nlp.utils import atomic_write_text

if TYPE_CHECKING:
    import polars as pl


@dataclass
class FeatureWords:
    """Feature words by category, and the words that are never extracted.

    Attributes:
        aspects: Each category's feature words.
        stop_words: Frequent words that name nothing and carry no opinion.
        noise_words: Nouns that are not features. They are excluded even if a category lists them.
        preprocessor: The name of the preprocessor. By default that of the texts' language.
    """

    aspects: dict[str, list[str]]
    stop_words: list[str] = field(default_factory=list)
    noise_words: list[str] = field(default_factory=list)
    preprocessor: str | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.aspects, dict):
            raise InputError('Give aspects as {"category": ["word", "other word"]}.')
        lists = [("stop_words", self.stop_words), ("noise_words", self.noise_words)]
        for name, words in (*self.aspects.items(), *lists):
            if not isinstance(words, list | tuple) or not all(isinstance(w, str) for w in words):
                raise InputError(f"{name!r} needs a list of words in quotes, not {words!r:.80}.")
        if not isinstance(self.preprocessor, str | None):
            raise InputError(f"preprocessor must be a name, not {self.preprocessor!r:.80}.")

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "FeatureWords":
        """Read what `save` wrote, or a plain `{"category": ["word", ...]}`."""
        content = read_json(path)
        valid = [item.name for item in fields(cls)]
        if not isinstance(content, dict) or content.keys().isdisjoint(valid):
            content = {"aspects": content}
        if unknown := [key for key in content if key not in valid]:
            raise InputError(f"{path} has the key {unknown[0]!r}; it may have {', '.join(valid)}.")
        lists = cls(content.pop("aspects", {}), **content)
        if not any(word.strip() for words in lists.aspects.values() for word in words):
            raise InputError(f'{path} lists no feature word under "aspects".')
        return lists

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write JSON with a word on each line. It also serves as an aspects file."""
        atomic_write_text(path, json.dumps(asdict(self), ensure_ascii=False, indent=2) + "\n")

    def extract(self, texts: Any) -> Any:
        """Return each text's unique feature words, as listed, in order of appearance.

        One `str` gives one list.
        """
        rows = [
            list(dict.fromkeys(word for word, _ in row))
            for row in self._find_matches(as_texts(texts))
        ]
        return rows[0] if isinstance(texts, str) else rows

    def table(self, texts: Any) -> "pl.DataFrame":
        """Return a row per text and feature word: `row`, `word` and `category`."""
        import polars as pl

        rows = [
            (n, *pair) for n, row in enumerate(self._find_matches(as_texts(texts))) for pair in row
        ]
        schema = {"row": pl.Int64, "word": pl.String, "category": pl.String}
        return pl.DataFrame(rows, schema, orient="row")

    def _find_matches(self, texts: list[str]) -> list[list[tuple[str, str]]]:
        from tourism_nlp.aspects.matcher import KeywordMatcher

        name = self.preprocessor or get_default_preprocessor(texts)
        preprocessor = tourism_nlp.preprocessor(name)
        language = preprocessor.language
        spaced = registry.get_language(language).spaced if language else True
        noise_words = [*self.stop_words, *self.noise_words]
        matcher = KeywordMatcher(self.aspects, noise_words, preprocessor, spaced)
        valid_rows = get_valid_indices(texts)
        rows, entries = matcher.find_entries([texts[row] for row in valid_rows], use_segmenter=True)
        matches: list[list[tuple[str, str]]] = [[] for _ in texts]
        for row, entry in zip(rows.tolist(), entries.tolist(), strict=True):
            matches[valid_rows[row]] += matcher.entries[entry]
        return [list(dict.fromkeys(pairs)) for pairs in matches]
