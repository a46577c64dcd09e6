"""What the mutual-information plugin registers."""

from pathlib import Path

from tourism_nlp.registry import Record, hookimpl

MI_ZH = Path(__file__).parent / "models" / "mi-zh"
MI_ES = Path(__file__).parent / "models" / "mi-es"
MI_EN = Path(__file__).parent / "models" / "mi-en"


@hookimpl
def tourism_nlp_components() -> list[Record]:
    """The two classifiers and the ready models."""
    return [
        Record(
            "classifier",
            "mi",
            "tourism_nlp_mi.classifier:MutualInformation",
            "Additive n-gram scores from class-balanced mutual information; the fastest",
        ),
        Record(
            "classifier",
            "mi-paper",
            "tourism_nlp_mi.paper:PaperMutualInformation",
            "Mutual information of words and their synonyms, as published for Rest-Mex 2023",
        ),
        Record("model", "mi-zh", f"{__name__}:MI_ZH", "Chinese sentiment and stars; the fastest"),
        Record(
            "model", "mi-es", f"{__name__}:MI_ES", "Spanish sentiment, stars and type; the fastest"
        ),
        Record(
            "model", "mi-en", f"{__name__}:MI_EN", "English sentiment, stars and type; the fastest"
        ),
    ]
