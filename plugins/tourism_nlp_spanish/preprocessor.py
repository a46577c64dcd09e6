"""`es`: the default Spanish preprocessor."""

from dataclasses import dataclass
from types import MappingProxyType

from tourism_nlp.folding import Normalizer
from tourism_nlp.preprocessing import Preprocessor, Replacement
from tourism_nlp.text import Ragged
from tourism_nlp_spanish.normalization import normalize, normalize_undecorated


@dataclass
class SpanishPreprocessor(Preprocessor):
    """Gives text one spelling, the same with or without accents, and deletes no words.

    Args:
        drop_decorations: Replace symbols without an opinion (🌸, ✨, 🙏, ■) by a space.
    """

    language = "es"
    absent_option_values = MappingProxyType({"drop_decorations": False})

    drop_decorations: bool = True

    def __post_init__(self) -> None:
        self.check_choice("drop_decorations", True, False)

    @property
    def _normalize(self) -> Normalizer:
        return normalize_undecorated if self.drop_decorations else normalize

    def clean_batch(self, texts: list[str]) -> list[str]:
        return self._normalize(texts)

    def get_replacements(self) -> list[Replacement]:
        return self._normalize.get_replacements()

    def code_points_batch(self, texts: list[str], code_points: Ragged) -> Ragged:
        return self._normalize.code_points(texts, code_points)
