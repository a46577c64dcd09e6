"""`zh-paper`: the four published steps, each with its own switch."""

import re
from dataclasses import dataclass, field
from itertools import filterfalse

from tourism_nlp.text import Ragged, WordList
from tourism_nlp_chinese import lexicon_files, segmentation
from tourism_nlp_chinese.lexicon_files import Antonyms
from tourism_nlp_chinese.negation import NegationRewriter, compile_alternation
from tourism_nlp_chinese.preprocessor import ChinesePreprocessor
from tourism_nlp_chinese.redundancy import remove_redundancy

# The first range lets the search pass over ideographs without looking up their category.
_NOT_LETTERS_OR_DIGITS = re.compile(r"[^一-鿿](?<=[\W_])[\W_]*")
_SPACES = frozenset(" \n\u1680")
"""What normalization leaves of white space. Segmenters give each one as a piece of its own."""


@dataclass(kw_only=True)
class ChinesePaperPreprocessor(ChinesePreprocessor):
    """What `zh` does, then the steps in the order below. Both views hold the same words.

    A lexicon is a file or a value. Each, built-in or not, is saved with the model.

    Args:
        redundancy: Delete repetition, phone numbers, money, times, dates, addresses and enquiries.
        negation: Replace a negator and the word that it negates by an antonym.
        special_characters: Replace punctuation and symbols by a space.
        stopwords: Delete stop words, but never a negation.
        stopword_list: The stop words.
        antonyms: Each word's antonym.
        negators: Words that negate.
        degree_words: What may stand between a negator and the word that it negates.
        false_negators: Expressions that hold a negator and negate nothing.
        symbols: The special characters. By default, all but letters and digits.
    """

    file_options = ChinesePreprocessor.file_options | {
        "stopword_list",
        "antonyms",
        "negators",
        "degree_words",
        "false_negators",
        "symbols",
    }

    drop_decorations: bool = False  # The step `special_characters` decides that.
    redundancy: bool = True
    negation: bool = True
    special_characters: bool = True
    stopwords: bool = True
    stopword_list: WordList = field(default=None, repr=False)
    antonyms: Antonyms = field(default=None, repr=False)
    negators: WordList = field(default=None, repr=False)
    degree_words: WordList = field(default=None, repr=False)
    false_negators: WordList = field(default=None, repr=False)
    symbols: WordList = field(default=None, repr=False)

    def __post_init__(self) -> None:
        super().__post_init__()
        for step in ("redundancy", "negation", "special_characters", "stopwords"):
            self.check_choice(step, True, False)
        stop = self._load_words("stopword_list", "stopwords.txt")
        self.antonyms = lexicon_files.read_antonyms(self.antonyms)
        # An antonym that the last step would delete must not take the place of a negation.
        deleted = frozenset(stop if self.stopwords else ())
        self.rewriter = NegationRewriter(
            {word: antonym for word, antonym in self.antonyms.items() if antonym not in deleted},
            self._load_words("negators", "negators.txt"),
            self._load_words("degree_words", "degree_words.txt"),
            self._load_words("false_negators", "false_negators.txt"),
            segmentation.Segmenter(self.segmenter, self._places, use_hmm=False),
        )
        self._stop = frozenset(
            word for word in deleted if not self.rewriter.contains_negation(word)
        )
        self._symbols = _NOT_LETTERS_OR_DIGITS
        if self.symbols is not None:
            self._symbols = compile_alternation(self._load_words("symbols"))

    def clean_batch(self, texts: list[str]) -> list[str]:
        rewritten = self._rewrite_texts(texts)
        if not self.stopwords:
            return rewritten
        return [
            " ".join("".join(self._filter_tokens(text, self._stop)).split()) for text in rewritten
        ]

    def code_points_batch(self, texts: list[str], code_points: Ragged) -> Ragged:
        return Ragged.from_texts(self.clean_batch(texts))

    def tokens_batch(self, texts: list[str]) -> list[list[str]]:
        dropped = self._stop | _SPACES
        return [self._filter_tokens(text, dropped) for text in self._rewrite_texts(texts)]

    def _load_words(self, option: str, built_in: str | None = None) -> list[str]:
        words = lexicon_files.read_word_list(getattr(self, option), option, built_in)
        setattr(self, option, words)
        return words

    def _rewrite_texts(self, texts: list[str]) -> list[str]:
        """The texts after every step but the last, which needs them cut into words."""
        texts = self._normalize(texts)
        if self.redundancy:
            texts = remove_redundancy(texts)
        if self.negation:
            texts = list(map(self.rewriter.rewrite, texts))
        if self.special_characters:
            # With nothing in its place, the comma of 没有,好玩 would make a negation.
            texts = [self._symbols.sub(" ", text).strip() for text in texts]
        return texts

    def _filter_tokens(self, text: str, dropped: frozenset[str]) -> list[str]:
        return list(filterfalse(dropped.__contains__, self._cut(text)))
