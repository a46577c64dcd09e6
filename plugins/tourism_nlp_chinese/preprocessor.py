"""`zh`: the default Chinese preprocessor."""

from dataclasses import dataclass, field
from itertools import accumulate
from types import MappingProxyType

from tourism_nlp.folding import Normalizer
from tourism_nlp.preprocessing import Preprocessor, Replacement
from tourism_nlp.text import Ragged, WordList
from tourism_nlp_chinese import lexicon_files, segmentation
from tourism_nlp_chinese.normalization import get_normalizer


@dataclass(kw_only=True)
class ChinesePreprocessor(Preprocessor):
    """Gives text one spelling, and deletes no words.

    Args:
        segmenter: `"rjieba"`, or the slower `"jieba"` of which it is a port.
        places: Names to keep as one word: a list, or a file with one on each line.
        drop_decorations: Replace symbols without an opinion (🌸, ✨, 🙏, ■) by a space.
        convert_phrases: Simplify traditional words such as 回覆 and 計畫 as whole words.
    """

    language = "zh"
    file_options = frozenset({"places"})
    absent_option_values = MappingProxyType({"drop_decorations": False, "convert_phrases": False})

    segmenter: str = "rjieba"
    places: WordList = field(default=None, repr=False)
    drop_decorations: bool = True
    convert_phrases: bool = True

    def __post_init__(self) -> None:
        self.check_choice("segmenter", "rjieba", "jieba")
        self.check_choice("drop_decorations", True, False)
        self.check_choice("convert_phrases", True, False)
        self.places = lexicon_files.read_places(self.places)
        self._places = tuple(self.places)
        self._cut = segmentation.Segmenter(self.segmenter, self._places)

    @property
    def _normalize(self) -> Normalizer:
        return get_normalizer(self.drop_decorations, self.convert_phrases)

    def clean_batch(self, texts: list[str]) -> list[str]:
        return self._normalize(texts)

    def get_replacements(self) -> list[Replacement]:
        return self._normalize.get_replacements()

    def code_points_batch(self, texts: list[str], code_points: Ragged) -> Ragged:
        return self._normalize.code_points(texts, code_points)

    def tokens_batch(self, texts: list[str]) -> list[list[str]]:
        return [
            [word for word in self._cut(text) if not word.isspace()]
            for text in self._normalize(texts)
        ]

    def word_spans(self, text: str) -> list[tuple[int, int]]:
        pieces = self._cut(text)
        ends = accumulate(map(len, pieces))
        return [(end - len(p), end) for p, end in zip(pieces, ends, strict=True) if p.strip()]

    def tagged(self, texts: list[str]) -> list[list[tuple[str, str]]]:
        tag = segmentation.get_tagger(self._places).cut
        return [
            [(word, part) for word, part in tag(text) if word.strip()]
            for text in self.clean_batch(texts)
        ]
