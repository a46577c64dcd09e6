"""Rewriting text one character at a time, at array speed, and the rules that languages share."""

import re
import sys
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np

from tourism_nlp.preprocessing import Replacement
from tourism_nlp.text import Ragged

__all__ = ["EMOJI_BY_MOOD", "Folding", "Normalizer", "build_alphabetic_normalizer", "plain_form"]

EMOJI_BY_MOOD = {
    "approval": "👍👏🙌💯💪🤙🏆🥇🔝🫡",
    "okay": "👌🆗✌🤟🤘",
    "love": "❤♥♡❣💕💖💗💓💞💘💝💟💙💚💛💜🧡🤍🤎🩷🩵🫶🫰😍🥰😘😗😙😚😻😽🌹💐",
    "joy": "😀😃😄😁😆😊☺😇🤗😎😌😉😜😝😛🤪😺😸🥳🎉🎊☻",
    "wonder": "🤩✨🌟",
    "laughter": "😂🤣😹",
    "tasty": "😋🤤",
    "so-so": "😐😶🫤🤷",
    "disapproval": "👎💩🖕🙅🗑",
    "anger": "😡😠🤬😤👿💢😾🙎",
    "disgust": "🤮🤢",
    "disappointment": "😞😔😟😕🙁☹💔😣😖😩😫🙍",
    "sadness": "😢😭😥😿",
    "annoyance": "🙄😒😑🤦😓",
    "fear": "😨😰😧😦",
    "boredom": "🥱😴😪💤",
}
"""Emoji that carry an opinion (model-written). Those used both ways, such as 😅, are left out."""

_PUNCTUATION = {
    **dict.fromkeys("“”„‟«»″〝〞〟", '"'),
    **dict.fromkeys("‘’‚‛‹›′´`", "'"),
    **dict.fromkeys("‐‑‒–—―−", "-"),
    **dict.fromkeys("\n\r\v\f\x85\u2028\u2029", "\n"),
    "\t": " ",
    "⋯": "...",
    "⁄": "/",
    "❗": "!",
    "❕": "!",
    "❓": "?",
    "❔": "?",
}
_DECORATIONS = (
    range(0x0300, 0x0370),  # accents
    range(0x20D0, 0x2100),  # keycaps and other marks on symbols
    range(0xFE00, 0xFE10),  # variation selectors
    range(0xFFFC, 0xFFFE),  # stand-ins for lost objects and bytes
    range(0x1F3FB, 0x1F400),  # skin tones
    range(0xE0100, 0xE01F0),  # more variation selectors
)


def plain_form(character: str) -> str:
    """The compatibility form in lower case, with ASCII quotes and dashes and no accent.

    Empty for a character that is invisible or only decorates the one before it.
    """
    if character in _PUNCTUATION:
        return _PUNCTUATION[character]
    if character in "≠≮≯":  # The stroke is the meaning.
        return character
    parts = unicodedata.normalize("NFKD", character).lower()
    characters = (_PUNCTUATION.get(part, part) for part in parts if not _is_dropped(part))
    return unicodedata.normalize("NFC", "".join(characters))


def _is_dropped(character: str) -> bool:
    if unicodedata.category(character) in ("Cc", "Cf", "Co"):
        return True
    return any(ord(character) in block for block in _DECORATIONS)


_FACE_BLOCKS = (
    range(0x1F600, 0x1F645),
    range(0x1F910, 0x1F930),
    range(0x1F970, 0x1F97B),
    range(0x1FAE0, 0x1FAE9),
)
_STARS = "★⭐🌟"
_MOOD_EMOJI = frozenset("".join(EMOJI_BY_MOOD.values())) - {"✨"}


def _fold_decoration(character: str, rule: Callable[[str], str]) -> str:
    """`rule(character)`, except that stars become `★` and symbols without an opinion a space."""
    if character in _STARS:
        return "★"
    folded = rule(character)
    is_decoration = (
        unicodedata.category(character) == "So"
        and character not in _MOOD_EMOJI
        and character not in "☆°"
        and (folded == character or character == "✨")
        and not any(ord(character) in block for block in _FACE_BLOCKS)
    )
    return " " if is_decoration else folded


class _Replacements(dict[int, str]):
    """A table for `str.translate` that fills itself."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = replacement = self._rule(chr(code))
        return replacement


_RESIZED = 1
"""Marks a character that is replaced by none or by several."""
_MIN_VECTORIZED_SIZE = 400


class Folding:
    """Replaces each character by `rule(character)`, a string of any length.

    The rule is asked once, when a character is first met, so there is no set-up to wait for.
    Threads may share an instance: at worst two of them write the same answer.
    """

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._replacements = _Replacements(rule)
        self._table = np.zeros(sys.maxunicode + 1, np.uint32)

    def text(self, text: str) -> str:
        """One folded string."""
        return text.translate(self._replacements)

    def texts(self, texts: list[str]) -> list[str]:
        """The folded strings."""
        if _is_small(texts):
            return [text.translate(self._replacements) for text in texts]
        return self.code_points(Ragged.from_texts(texts)).to_texts()

    def code_points(self, source: Ragged) -> Ragged:
        """The folded code points."""
        # No code point is out of range, and "clip" is the quickest mode.
        folded = self._table.take(source.values, mode="clip")
        indices = np.flatnonzero(folded <= _RESIZED)
        codes = source.values[indices]
        if not folded[indices].all():
            self._fill_table(codes)
            folded[indices] = self._table[codes]
            indices = indices[folded[indices] == _RESIZED]
            codes = source.values[indices]
        substitutes = Ragged.from_texts([self._replacements[code] for code in codes.tolist()])
        return Ragged(folded, source.offsets).splice(indices, indices + 1, substitutes)

    def _fill_table(self, codes: np.ndarray) -> None:
        for code in np.flatnonzero(np.bincount(codes)).tolist():
            replacement = self._replacements[code]
            is_single_character = len(replacement) == 1 and ord(replacement) > _RESIZED
            self._table[code] = ord(replacement) if is_single_character else _RESIZED


@dataclass(frozen=True)
class Normalizer:
    """A `Folding`, after the few replacements that depend on neighbouring characters."""

    folding: Folding
    resolve: Callable[[str], str]
    """Makes those replacements in one text."""
    find_candidate_rows: Callable[[Ragged], np.ndarray]
    """From code points, the rows that `resolve` may change. It is spared the others."""
    patterns: tuple[tuple[str, str], ...] = ()
    """What `resolve` does, as regular expressions with literal replacements."""

    def get_replacements(self) -> list[Replacement]:
        """The steps for `Preprocessor.get_replacements`."""
        return [*self.patterns, self.folding.text]

    def __call__(self, texts: list[str]) -> list[str]:
        """The texts in their one spelling."""
        if _is_small(texts):
            return [self.folding.text(self.resolve(text)) for text in texts]
        return self.code_points(texts, Ragged.from_texts(texts)).to_texts()

    def code_points(self, texts: list[str], source: Ragged) -> Ragged:
        """The same as one array, given the texts' own code points too."""
        rows = np.unique(self.find_candidate_rows(source))
        substitutes = Ragged.from_texts([self.resolve(texts[row]) for row in rows.tolist()])
        resolved = source.splice(source.offsets[rows], source.offsets[rows + 1], substitutes)
        return self.folding.code_points(resolved)

    def without_decorations(self) -> "Normalizer":
        """A copy that also replaces symbols without an opinion (🌸, ✨, 🙏, ■) by a space."""
        rule = self.folding.text
        return replace(self, folding=Folding(lambda character: _fold_decoration(character, rule)))


# A bracket that opens on a word or a price, as in "entrada:(20 pesos)", is not a mouth.
_EYES = r"[:;=]['-]?"
_SMILE = r"\)+|[dD]+(?![\w'’´.-])"
_FROWN = r"\(+(?![(\w$€\"“¡¿])"
_EMOTICON = re.compile(rf"{_EYES}(?:({_SMILE})|{_FROWN})")
_MAX_LINK_LENGTH = 16


def build_alphabetic_normalizer(mood_words: Mapping[str, str], more_pattern: str) -> Normalizer:
    """Return the normalizer of a language that is written with an alphabet and spaces.

    It applies `plain_form`, replaces emoji and emoticons by words, and deletes the "...More" link
    that scrapers copy with a truncated review.

    Args:
        mood_words: The replacement for each key of `EMOJI_BY_MOOD`.
        more_pattern: A regular expression for the text of that link.
    """
    replacements = {"¡": "!", "¿": "?"} | {
        emoji: f" {mood_words[mood]} " for mood, group in EMOJI_BY_MOOD.items() for emoji in group
    }
    more_link = re.compile(rf"(?:\.\.\.|…)(?=\w)(?:{more_pattern})\s*\Z", re.IGNORECASE)

    def replace_emoticon(match: re.Match[str]) -> str:
        return f" {mood_words['joy' if match[1] else 'sadness']} "

    def resolve_context(text: str) -> str:
        if link := more_link.search(text, max(0, len(text) - _MAX_LINK_LENGTH)):
            text = text[: link.start()]
        return _EMOTICON.sub(replace_emoticon, text.replace("\r\n", "\n"))

    folding = Folding(lambda character: replacements.get(character) or plain_form(character))
    patterns = (
        ("(?i)" + more_link.pattern, ""),
        ("\r\n", "\n"),
        (f"{_EYES}{_FROWN}", f" {mood_words['sadness']} "),
        (f"{_EYES}(?:{_SMILE})", f" {mood_words['joy']} "),
    )
    return Normalizer(folding, resolve_context, _find_context_rows, patterns)


def _find_context_rows(texts: Ragged) -> np.ndarray:
    """Return the rows that may hold an emoticon, a "...More" link or a carriage return."""
    codes = texts.values
    eyes = np.flatnonzero((codes[:-1] >= ord(":")) & (codes[:-1] <= ord("=")))
    faces = eyes[_is_among(codes[eyes + 1], "'-()dD")]
    tails = (texts.offsets[1:, None] - np.arange(2, _MAX_LINK_LENGTH + 1)).ravel()
    tails = tails[tails >= 0]
    dots = tails[_is_among(codes[tails], ".…")]
    is_ellipsis = (codes[dots] != ord(".")) | (codes[dots - 1] == ord("."))
    links = dots[is_ellipsis & (codes[dots + 1] >= ord("A"))]
    return texts.get_row_indices(np.concatenate([faces, links, np.flatnonzero(codes == ord("\r"))]))


def _is_among(codes: np.ndarray, characters: str) -> np.ndarray:
    return np.logical_or.reduce([codes == ord(character) for character in characters])


def _is_small(texts: list[str]) -> bool:
    return len(texts) < _MIN_VECTORIZED_SIZE and sum(map(len, texts)) < _MIN_VECTORIZED_SIZE
