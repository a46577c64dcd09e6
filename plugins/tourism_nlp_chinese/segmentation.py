"""Cutting Chinese into words, with no state shared between differing dictionaries."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Any

from tourism_nlp.errors import require_modules

_PLACE_TAG = "ns"
_PLACE_FREQUENCY = 100_000
"""High enough that a name wins over any cut of it into common words."""


@dataclass
class Segmenter:
    """Cuts a text into pieces that join up to it again. Loads its dictionary on first use."""

    segmenter: str
    places: tuple[str, ...]
    use_hmm: bool = True
    """Whether characters that form no known word may be joined into a new one."""

    def __call__(self, text: str) -> list[str]:
        return self._cut(text)

    def __reduce__(self) -> tuple[Any, ...]:
        # Neither segmenter pickles.
        return Segmenter, (self.segmenter, self.places, self.use_hmm)

    @cached_property
    def _cut(self) -> Callable[[str], list[str]]:
        if self.segmenter == "jieba":
            return partial(_load_jieba(self.places).lcut, HMM=self.use_hmm)
        return partial(_load_rjieba(self.places).cut, hmm=self.use_hmm)


@lru_cache(maxsize=2)
def get_tagger(places: tuple[str, ...]) -> Any:
    """jieba's part-of-speech tagger. rjieba's is poor on words outside its dictionary."""
    tokenizer = _load_jieba(places)
    from jieba import posseg

    return posseg.POSTokenizer(tokenizer)


@lru_cache(maxsize=2)
def _load_rjieba(places: tuple[str, ...]) -> Any:
    import rjieba

    tokenizer = rjieba.Jieba()
    for place in places:
        tokenizer.add_word(place, _PLACE_FREQUENCY, _PLACE_TAG)
    return tokenizer


@lru_cache(maxsize=2)
def _load_jieba(places: tuple[str, ...]) -> Any:
    require_modules("Segmenting or tagging with jieba", "jieba")
    with warnings.catch_warnings(action="ignore"):
        import jieba.posseg

    tokenizer = jieba.Tokenizer()
    # `initialize` would log to stderr and trust a cache file that every user can write to.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    for place in places:
        tokenizer.add_word(place, _PLACE_FREQUENCY, _PLACE_TAG)
    return tokenizer
