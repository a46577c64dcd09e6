"""Replacing a negator and the word that it negates by that word's antonym."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate
from typing import NamedTuple

_CONTEXT_LENGTH = 4
"""Characters on either side that the segmenter is shown, to tell where a word starts or ends."""
_MAX_DEGREE_WORDS = 4
_BREAKS = " \n,。!?"
_PHRASE_END = re.compile(r"\W|\Z|[的了啊呀吧哦呢嘛但不没也就还很挺却而]|可是|所以")


class Negation(NamedTuple):
    """A run of negators and degree words."""

    start: int
    end: int
    word_starts: list[int]
    """Where the negated word may start, best first: in 不大好 it is 好, and in 不大 it is 大."""
    double: bool


def compile_alternation(words: Iterable[str]) -> re.Pattern[str]:
    """A pattern for the longest of `words` at a position."""
    # `re` tries branches one by one, so those that start alike are put under one.
    endings = defaultdict(list)
    for word in sorted(words, key=len, reverse=True):
        endings[word[0]].append(re.escape(word[1:]))
    branches = (f"{re.escape(first)}(?:{'|'.join(rest)})" for first, rest in endings.items())
    return re.compile("|".join(branches) or "(?!)")


class NegationRewriter:
    """Works on characters, because segmenters cut 不好玩, 不太好 and 不贵 each in their own way."""

    def __init__(
        self,
        antonyms: Mapping[str, str],
        negators: Iterable[str],
        degree_words: Iterable[str],
        false_negators: Iterable[str],
        cut: Callable[[str], list[str]],
    ) -> None:
        self._antonyms = antonyms
        self._max_word_length = max(map(len, antonyms), default=0)
        self._word_openings = {word[:2] for word in antonyms}
        self._false = frozenset(false_negators)
        self._negators = frozenset(negators) - self._false
        self._degree_words = frozenset(degree_words)
        self._opening = compile_alternation(self._negators | self._false)
        self._piece = compile_alternation(self._negators | self._false | self._degree_words)
        self._cut = cut

    def rewrite(self, text: str) -> str:
        """The text with each negated word that has an antonym replaced. The rest is untouched."""
        pieces, done = [], 0
        for negation in self.find_negations(text):
            if negation.start >= done and (span := self.find_negated_word(text, negation)):
                word = text[span[0] : span[1]]
                pieces += [
                    text[done : negation.start],
                    word if negation.double else self._antonyms[word],
                ]
                done = span[1]
        return "".join(pieces) + text[done:]

    def find_negations(self, text: str) -> Iterator[Negation]:
        """Every run that starts with a real negator, whatever follows it."""
        position = 0
        while match := self._opening.search(text, position):
            position = match.end()
            if match[0] not in self._negators or self._is_alternative_question(text, match):
                continue
            if self._is_word_start(text, match.start()):
                negation = self._parse_negator_run(text, match)
                position = negation.end
                yield negation
            else:
                position = match.start() + 1

    def find_negated_word(self, text: str, negation: Negation) -> tuple[int, int] | None:
        """Where the negated word is, if it has an antonym."""
        for start in negation.word_starts:
            if self._word_openings.isdisjoint((text[start : start + 1], text[start : start + 2])):
                continue
            ahead = self._cut(text[start : start + self._max_word_length + _CONTEXT_LENGTH])
            for word in reversed(list(accumulate(ahead))):
                if word in self._antonyms and not self._is_degree_modifier(text, start, word):
                    asks = _is_question(text, negation.start, word)
                    return None if asks else (start, start + len(word))
        return None

    def contains_negation(self, word: str) -> bool:
        """Whether deleting this word could delete a negation."""
        return any(match[0] in self._negators for match in self._opening.finditer(word))

    def _is_degree_modifier(self, text: str, start: int, word: str) -> bool:
        """True for the 特别 of 不是特别想去, and false for the 大 of 不大 and of 不大但是很美."""
        return word in self._degree_words and not _PHRASE_END.match(text, start + len(word))

    def _is_alternative_question(self, text: str, negator: re.Match[str]) -> bool:
        """True for the 不是 of 是不是 and the 没有 of 有没有, but not for that of 但是不是."""
        before = negator.start() - 1
        echoed = before >= 0 and negator[0][1:] == text[before]
        return echoed and self._is_word_start(text, before)

    def _is_word_start(self, text: str, position: int) -> bool:
        """False for the 别 of 特别 and the 不 of 看不到."""
        if not position or text[position - 1] in _BREAKS:
            return True
        start = max(0, position - _CONTEXT_LENGTH)
        lengths = map(len, self._cut(text[start : position + _CONTEXT_LENGTH]))
        return position in accumulate(lengths, initial=start)

    def _parse_negator_run(self, text: str, first: re.Match[str]) -> Negation:
        last, starts, double = first[0], [first.end()], False
        while len(starts) <= _MAX_DEGREE_WORDS and (match := self._piece.match(text, starts[-1])):
            if match[0] in self._negators:
                if last in self._antonyms:
                    break  # 不大不好玩 is two negations, not a double one.
                double ^= match[0] != last  # 不不不 only insists.
                starts = [match.end()]
            elif match[0] in self._degree_words:
                starts.append(match.end())
            else:
                break
            last = match[0]
        return Negation(first.start(), starts[-1], starts[::-1], double)


def _is_question(text: str, start: int, word: str) -> bool:
    """好不好玩 and 值得不值得 ask; they do not deny."""
    return text.startswith("不" + word, start) and (
        text.endswith((word, word[0]), 0, start) and not text.endswith("不" + word, 0, start)
    )
