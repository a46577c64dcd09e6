"""The plugin's entry point."""

from tourism_nlp import Record, hookimpl


@hookimpl
def tourism_nlp_components() -> list[Record]:
    """Return the records of the two bag-of-words classifiers."""
    return [
        Record(
            "classifier",
            "svm",
            "tourism_nlp_classical.svm:SupportVectorMachine",
            "Linear support vector machine on TF-IDF or word frequencies",
            needs=("sklearn", "scipy"),
        ),
        Record(
            "classifier",
            "knn",
            "tourism_nlp_classical.knn:NearestNeighbours",
            "Nearest neighbours by the cosine of TF-IDF or word frequencies",
        ),
    ]
