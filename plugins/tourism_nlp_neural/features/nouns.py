"""Counting the nouns and noun phrases of tagged reviews, and how often each is evaluated."""

from collections import Counter
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import groupby, takewhile

from tourism_nlp import InputError, Preprocessor
from tourism_nlp.utils import progress_bar

TaggedWords = list[tuple[str, str]]

_NOUN_TAGS = ("n", "vn")
_NAME_TAG = "nr"
"""jieba's tag for many unknown words, such as 太咸, which must not join the noun before."""
_ADVERB_TAGS = ("d", "z")
"""jieba tags 很 and its like `zg`."""
_OPINION_TAGS = ("a", *_ADVERB_TAGS)
_FUNCTION_WORD_TAGS = ("u", "y", "e", "o", "p", "r", "m", "q", "f", "t")
"""Particles, interjections, prepositions, pronouns, numbers, and words of place and time.
Adverbs, conjunctions and verbs are left out: negation and contrast are among them."""

_CONTEXT_WORDS = 3
_MAX_PHRASE_LENGTH = 3
_MIN_PHRASE_COUNT = 3
_BATCH_SIZE = 200


@dataclass(frozen=True)
class NounStatistics:
    """Word counts of a corpus."""

    sentences: list[list[str]]
    """Each review's words, with a recurring noun phrase as one word."""
    nouns: Counter[str]
    evaluated: Counter[str]
    """How often an adjective or adverb follows a noun within its clause."""
    after_adverb: Counter[str]
    """How often an adverb precedes it, as in 很新鲜: the sign of an opinion mistagged as a noun."""
    function_words: Counter[str]
    """Words that name nothing and carry no opinion."""


def count_nouns(
    texts: list[str], preprocessor: Preprocessor, joiner: str, ignored: Container[str]
) -> NounStatistics:
    """Tag `texts` and count their nouns. Words in `ignored` are never part of a phrase."""
    rows = [list(_group_nouns(row, ignored)) for row in _tag_texts(texts, preprocessor)]
    phrases = Counter(run for row in rows for run, _ in row if 1 < len(run) <= _MAX_PHRASE_LENGTH)
    statistics = NounStatistics([], Counter(), Counter(), Counter(), Counter())
    for row in rows:
        tagged = [
            (word, tag)
            for run, tag in row
            for word in ([joiner.join(run)] if phrases[run] >= _MIN_PHRASE_COUNT else run)
        ]
        _update_counts(tagged, statistics)
    return statistics


def _tag_texts(texts: list[str], preprocessor: Preprocessor) -> list[TaggedWords]:
    rows: list[TaggedWords] = []
    with progress_bar("Tagging", len(texts)) as advance:
        for start in range(0, len(texts), _BATCH_SIZE):
            tagged = preprocessor.tagged(texts[start : start + _BATCH_SIZE])
            if tagged is None:
                raise InputError(
                    "Finding feature words needs a preprocessor with parts of speech, such as "
                    "'zh'. For other text, write the lists yourself and pass them with --lists."
                )
            rows += tagged
            advance(len(tagged))
    return rows


def _group_nouns(
    row: TaggedWords, ignored: Container[str]
) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yield each run of adjacent nouns, tagged `n`, and every other word by itself."""

    def is_phrase_noun(pair: tuple[str, str]) -> bool:
        return pair[1].startswith(_NOUN_TAGS) and pair[1] != _NAME_TAG and pair[0] not in ignored

    for is_noun, group in groupby(row, is_phrase_noun):
        if is_noun:
            yield tuple(word for word, _ in group), "n"
            continue
        for word, tag in group:
            yield (word,), "x" if word in ignored else "n" if tag == _NAME_TAG else tag


def _update_counts(tagged: TaggedWords, statistics: NounStatistics) -> None:
    statistics.sentences.append([word for word, _ in tagged if word[0].isalnum()])
    for index, (word, tag) in enumerate(tagged):
        if tag == "n":
            statistics.nouns[word] += 1
            clause = takewhile(
                lambda p: p[0][0].isalnum(), tagged[index + 1 : index + 1 + _CONTEXT_WORDS]
            )
            statistics.evaluated[word] += any(
                after.startswith(_OPINION_TAGS) for _, after in clause
            )
            statistics.after_adverb[word] += index > 0 and tagged[index - 1][1].startswith(
                _ADVERB_TAGS
            )
        elif tag.startswith(_FUNCTION_WORD_TAGS) and tag != "eng" and word.isalpha():
            statistics.function_words[word] += 1
