"""Train the ready model on made-up sentences, and save it inside the package."""

from itertools import product

from tourism_nlp_example import BAYES_PT

import tourism_nlp

SUBJECTS = ["o passeio", "o atendimento", "o preço", "o guia", "o hotel"]
OPINIONS = {
    "positive": ["é ótimo", "foi excelente", "é muito bom", "não decepciona"],
    "negative": ["é péssimo", "foi horrível", "é muito ruim", "não compensa"],
}

rows = [
    (f"{subject} {opinion}", label)
    for label, opinions in OPINIONS.items()
    for subject, opinion in product(SUBJECTS, opinions)
]
model = tourism_nlp.create("bayes", language="pt").fit(*zip(*rows, strict=True))
model.save(BAYES_PT)
