"""The English implementation of `Language`."""

import re
from pathlib import Path

import numpy as np

from tourism_nlp import Language, Ragged
from tourism_nlp.language import match_filler
from tourism_nlp_english.aspect_words import ASPECT_WORDS
from tourism_nlp_english.export_terms import COLUMN_NAMES, EXPORT_TERMS
from tourism_nlp_english.normalization import normalize
from tourism_nlp_english.review_templates import REVIEW_TEMPLATES

_AUTHOR = "(?:(?:the|this) )?(?:user|guest|customer|reviewer|visitor|author|travell?er)"
_REVIEW = "(?:written )?(?:comments?|reviews?|text|title|description|feedback|review text)"
_SCORE = "(?:rating|score)"
_WROTE = "(?:leave|left|write|written|add|added|provide|provided)"
_PLACEHOLDER_PATTERN = (
    f"(?:there (?:is|are) )?no {_REVIEW}(?: (?:was |were )?(?:available|provided|given|left))?"
    f"(?: (?:for|on|with) this (?:{_SCORE}|review|entry))?"
    f"|{_AUTHOR} (?:did|has) not {_WROTE} (?:a |any )?{_REVIEW}|{_AUTHOR} left no {_REVIEW}"
    f"|(?:{_AUTHOR}|and) (?:has )?(?:only left|left only|left just|just left) a {_SCORE}"
    f"|this (?:entry|review|{_SCORE}) (?:has no|does not have (?:a|any)) {_REVIEW}"
    "|(?:this )?(?:comment|review) (?:is |was |has been )?"
    "(?:not available|unavailable|removed|deleted|hidden)"
    f"|{_SCORE} only|untitled|not applicable"
)
_PLACEHOLDER_PREFIX = re.compile(
    r"\W*(?:no|there|comment|review|rating|score|untitled"
    r"|(?:th(?:e|is)\s+)?(?:user|guest|cust|review|visitor|author|travel|entry|rating|score|comm))",
    re.IGNORECASE,
)


class English(Language):
    """English, in British or American spelling."""

    name = "en"
    default_preprocessor = "en"
    default_model = "electra-en"
    column_names = COLUMN_NAMES
    export_terms = EXPORT_TERMS
    topic_lexicon = Path(__file__).parent / "lexicons" / "topics.toml"
    clause_boundary = (
        r"[.,;!?…()|\r\n]+|\s[-–—]+\s|—|\s(?=(?i:but|although|however|whereas|except)\b)"
    )
    aspect_words = ASPECT_WORDS
    review_templates = REVIEW_TEMPLATES
    negators = ("not", "no", "never", "nothing", "without", "hardly", "barely", "nor", "neither")
    false_negators = ("not only", "not just", "no doubt", "no wonder", "without doubt")

    def is_filler(self, texts: list[str], code_points: Ragged) -> np.ndarray:
        return match_filler(
            texts, code_points, _PLACEHOLDER_PREFIX, _PLACEHOLDER_PATTERN, normalize
        )
