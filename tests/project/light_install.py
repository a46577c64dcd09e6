"""Run by `make test` in the install that users get, whose tokenizers is not the train extra's."""

import importlib.util

import tourism_nlp

TEXTS = {
    "zh": ["风景很美，值得一去！", "太坑了，不会再来"],
    "es": ["¡Precioso, lo recomiendo!", "Pésimo servicio; no vuelvo."],
}

assert importlib.util.find_spec("torch") is None
for name in ("electra-zh", "electra-es", "mi-zh", "mi-es"):
    assert tourism_nlp.load(name).predict(TEXTS[name[-2:]]) == ["positive", "negative"], name
