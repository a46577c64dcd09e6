"""A preprocessor, and what the core needs to know of the language."""

import re
from dataclasses import dataclass
from typing import ClassVar

from tourism_nlp import Language, Preprocessor
from tourism_nlp.folding import Folding, plain_form

_FOLDING = Folding(plain_form)
_NEGATED = re.compile(r"\b(?:nao|nunca|nada) (?=\w)")


@dataclass
class PortuguesePreprocessor(Preprocessor):
    """Lower case and no accents. With `negation`, "não gostei" becomes one word."""

    language = "pt"
    negation: bool = True

    def clean_batch(self, texts: list[str]) -> list[str]:
        folded = _FOLDING.texts(texts)
        return [_NEGATED.sub("nao_", text) for text in folded] if self.negation else folded


class Portuguese(Language):
    """With a `default_model`, it would also get the Portuguese rows of mixed files."""

    name = "pt"
    default_preprocessor = "pt"
    column_names: ClassVar = {"text": ["avaliação", "comentário"], "rating": ["estrelas"]}
    aspect_words: ClassVar = {
        "scenery": ["vista", "paisagem", "praia"],
        "price": ["preço", "caro", "barato"],
        "service": ["atendimento", "guia", "funcionário"],
    }
