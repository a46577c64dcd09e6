"""Portuguese and a naive Bayes classifier for tourism-nlp."""

from pathlib import Path

from tourism_nlp import Record, hookimpl

BAYES_PT = Path(__file__).parent / "bayes-pt"


@hookimpl
def tourism_nlp_components() -> list[Record]:
    """Targets are strings, so listing plugins imports none of them."""
    return [
        Record(
            "preprocessor",
            "pt",
            f"{__name__}.portuguese:PortuguesePreprocessor",
            "Portuguese, no accents",
        ),
        Record("classifier", "bayes", f"{__name__}.bayes:NaiveBayes", "Naive Bayes over words"),
        Record("language", "pt", f"{__name__}.portuguese:Portuguese", "Portuguese"),
        Record("model", "bayes-pt", f"{__name__}:BAYES_PT", "A toy model of Portuguese"),
    ]
