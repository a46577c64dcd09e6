"""What the core needs to know of Spanish."""

import re
from pathlib import Path

import numpy as np

from tourism_nlp.language import Language, match_filler
from tourism_nlp.text import Ragged
from tourism_nlp_spanish.aspect_words import ASPECT_WORDS
from tourism_nlp_spanish.export_terms import COLUMN_NAMES, EXPORT_TERMS
from tourism_nlp_spanish.normalization import normalize
from tourism_nlp_spanish.review_templates import REVIEW_TEMPLATES

_WHO = "(?:(?:el|la|este|esta) )?(?:usuari[oa]|cliente|huesped|viajer[oa]|visitante|autor)"
_REVIEW = "(?:comentarios?|resenas?|opinion(?:es)?|texto|titulo|descripcion)"
_WROTE = "(?:dejo|escribio|ha (?:dejado|escrito|anadido|hecho)|anadio|agrego|hizo)"
_SCORE = "(?:puntuacion|calificacion|valoracion)"
_PLACEHOLDER_PATTERN = (
    f"sin {_REVIEW}(?: (?:escrit[oa]s?|disponibles?))?|ningun comentario"
    f"|no hay (?:ningun |ninguna )?{_REVIEW}(?: disponibles?)?"
    f"(?: (?:para|en|de) est[ae] (?:{_SCORE}|{_REVIEW}))?"
    f"|(?:{_WHO} )?no {_WROTE} (?:(?:ningun|ninguna|un|una) )?{_REVIEW}"
    f"|(?:{_WHO} |y )(?:solo|solamente) {_WROTE} una {_SCORE}"
    f"|(?:est[ea] )?{_REVIEW} (?:no (?:esta )?disponible|(?:ha sido |fue )?(?:eliminad|ocult)[oa])"
    f"|(?:{_REVIEW}|{_SCORE}) (?:automatic[oa]|por defecto|predeterminad[oa])"
    f"|est[ae] (?:entrada|{_SCORE}|{_REVIEW}) no (?:tiene|contiene|incluye) (?:ningun )?{_REVIEW}"
    "|n a|no aplica"
)
_PLACEHOLDER_PREFIX = re.compile(
    r"\W*(?:sin|n[oiu/]|y |coment|rese|opin|text|t[ií]|desc|punt|calif|valor"
    r"|(?:(?:el|la|est[ea])\s+)?(?:usu|cli|hu|viajer|visitant|autor|coment|rese|opin|entr|punt|calif|valor))",
    re.IGNORECASE,
)


class Spanish(Language):
    """Spanish, with or without its accents."""

    name = "es"
    default_preprocessor = "es"
    default_model = "electra-es"
    topic_lexicon = Path(__file__).parent / "lexicons" / "topics.toml"
    clause_boundary = r"[.,;!?¡¿…()|\r\n]+|\s(?=(?i:pero|aunque|sin embargo)\b)"
    aspect_words = ASPECT_WORDS
    review_templates = REVIEW_TEMPLATES
    negators = ("no", "ni", "nunca", "sin", "nada", "tampoco", "jamás", "poco", "poca")
    false_negators = ("sin embargo", "no obstante", "sin duda", "sin dudas", "no solo", "nada más")
    column_names = COLUMN_NAMES
    export_terms = EXPORT_TERMS

    def is_filler(self, texts: list[str], code_points: Ragged) -> np.ndarray:
        return match_filler(
            texts, code_points, _PLACEHOLDER_PREFIX, _PLACEHOLDER_PATTERN, normalize
        )
