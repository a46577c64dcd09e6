"""`en`: the default English preprocessor."""

from dataclasses import dataclass

from tourism_nlp.preprocessing import Preprocessor, Replacement
from tourism_nlp_english.normalization import get_replacements, normalize


@dataclass
class EnglishPreprocessor(Preprocessor):
    """Gives text one spelling, in which "didn't" and "didnt" are "did not". Deletes no words."""

    language = "en"

    def clean_batch(self, texts: list[str]) -> list[str]:
        return normalize(texts)

    def get_replacements(self) -> list[Replacement]:
        return get_replacements()
