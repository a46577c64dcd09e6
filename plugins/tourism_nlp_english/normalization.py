"""One spelling for English text: lower case, emoji as words, "not" written out."""

import re

from tourism_nlp.folding import build_alphabetic_normalizer
from tourism_nlp.preprocessing import Replacement

_MOOD_WORDS = {
    "approval": "excellent",
    "okay": "very good",
    "love": "love it",
    "joy": "happy",
    "wonder": "wonderful",
    "laughter": "haha",
    "tasty": "delicious",
    "so-so": "mediocre",
    "disapproval": "terrible",
    "anger": "outrageous",
    "disgust": "disgusting",
    "disappointment": "disappointing",
    "sadness": "sad",
    "annoyance": "annoying",
    "fear": "horrible",
    "boredom": "boring",
}
_fold = build_alphabetic_normalizer(_MOOD_WORDS, "(?:read )?more").without_decorations()

_REGULAR_STEMS = "do does did is are was were has have had would could should must need".split()  # noqa: SIM905
_VERB_BY_STEM = {stem: stem for stem in _REGULAR_STEMS} | {
    "ca": "can",
    "wo": "will",
    "sha": "shall",
    "ai": "is",
}
# Matches didn't, didnt, did'nt, did n't and didn t; not "won t-shirts".
_NEGATION_SUFFIX = r"[ ']?n(?:(?: ?' ?)?t| t(?![- ]shirt|-))"
_CONTRACTION = re.compile(rf"\b(?:({'|'.join(_VERB_BY_STEM)}){_NEGATION_SUFFIX}|cannot)\b")
_AFTER_STEM = "|".join(f"(?<={stem}nt)" for stem in (*_VERB_BY_STEM, "[ ']"))
_CONTRACTION_END = re.compile(rf"n(?:(?: ?' ?| |no)t\b|t\b(?:{_AFTER_STEM}))")
"""Starts with a literal and skips words such as "went", so it is faster than `_CONTRACTION`."""
_CONTEXT_LENGTH = 8


def _expand_contractions(text: str) -> str:
    parts: list[str] = []
    position = 0
    for end in _CONTRACTION_END.finditer(text):
        start = max(position, end.start() - _CONTEXT_LENGTH)
        match = _CONTRACTION.search(text, start, end.end() + _CONTEXT_LENGTH)
        if match and match.end() == end.end():
            parts += text[position : match.start()], _VERB_BY_STEM[match[1] or "ca"], " not"
            position = match.end()
    return "".join(parts) + text[position:]


def normalize(texts: list[str]) -> list[str]:
    """Return the normalized form of each of `texts`."""
    return [_expand_contractions(text) for text in _fold(texts)]


def get_replacements() -> list[Replacement]:
    """Return `normalize` as the steps of `Preprocessor.get_replacements`."""
    contractions = [(rf"\b{s}{_NEGATION_SUFFIX}\b", f"{v} not") for s, v in _VERB_BY_STEM.items()]
    return [*_fold.get_replacements(), *contractions, (r"\bcannot\b", "can not")]
