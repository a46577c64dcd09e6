"""`es-paper`: the five published steps, each with its own switch."""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

import Stemmer

from tourism_nlp.preprocessing import Preprocessor
from tourism_nlp.text import WordList, read_words
from tourism_nlp_spanish.normalization import FOLDING

_STOPWORDS = Path(__file__).with_name("lexicons") / "stopwords.txt"
_TOKEN = re.compile(r"[^\W_]+|\S")
_DIGIT = re.compile(r"\d")


@dataclass(kw_only=True)
class SpanishPaperPreprocessor(Preprocessor):
    """The steps in the order below. The text view is the words joined by spaces.

    Args:
        lowercase: Put words in lower case.
        stopwords: Delete stop words, with or without their accents.
        punctuation: Delete punctuation and signs such as `$`. Emoji stay.
        digits: Replace each digit by `d`.
        stemming: Replace each word by its Snowball stem.
        stopword_list: The stop words, as a file or a list. Saved with the model.
    """

    language = "es"
    file_options = frozenset({"stopword_list"})

    lowercase: bool = True
    stopwords: bool = True
    punctuation: bool = True
    digits: bool = True
    stemming: bool = True
    stopword_list: WordList = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for step in ("lowercase", "stopwords", "punctuation", "digits", "stemming"):
            self.check_choice(step, True, False)
        self.stopword_list = read_words(self.stopword_list, "stopword_list", _STOPWORDS)
        self._stop = frozenset(FOLDING.texts(self.stopword_list))

    def clean_batch(self, texts: list[str]) -> list[str]:
        return [" ".join(words) for words in self.tokens_batch(texts)]

    def tokens_batch(self, texts: list[str]) -> list[list[str]]:
        rows = [_TOKEN.findall(unicodedata.normalize("NFC", text)) for text in texts]
        # A stemmer cannot be shared between threads. Each word is seen once, so it needs no cache.
        stemmer = Stemmer.Stemmer("spanish", 0)
        forms = {
            word: self._transform_word(word, stemmer) for word in set(chain.from_iterable(rows))
        }
        return [list(filter(None, map(forms.__getitem__, row))) for row in rows]

    def _transform_word(self, word: str, stemmer: Stemmer.Stemmer) -> str:
        """What the steps make of one word; empty if they delete it."""
        folded = FOLDING.text(word)
        if not folded or (self.stopwords and folded in self._stop):
            return ""
        if self.punctuation and not word.isalnum() and unicodedata.category(word) != "So":
            return ""
        if self.lowercase:
            word = word.lower()
        if self.digits:
            word = _DIGIT.sub("d", word)
        return stemmer.stemWord(word) if self.stemming else word
