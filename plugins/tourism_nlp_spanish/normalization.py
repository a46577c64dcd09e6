"""One spelling for Spanish text: lower case, no accents, plain punctuation, emoji as words."""

from tourism_nlp.folding import build_alphabetic_normalizer

_MOOD_WORDS = {
    "approval": "excelente",
    "okay": "muy bien",
    "love": "me encanta",
    "joy": "feliz",
    "wonder": "maravilloso",
    "laughter": "jaja",
    "tasty": "delicioso",
    "so-so": "regular",
    "disapproval": "pesimo",
    "anger": "indignante",
    "disgust": "asco",
    "disappointment": "decepcion",
    "sadness": "triste",
    "annoyance": "molesto",
    "fear": "horrible",
    "boredom": "aburrido",
}

normalize = build_alphabetic_normalizer(_MOOD_WORDS, "m(?:á|a\u0301?)s")
normalize_undecorated = normalize.without_decorations()
FOLDING = normalize.folding
