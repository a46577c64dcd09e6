"""What the Spanish plugin registers."""

from tourism_nlp.registry import Record, hookimpl


@hookimpl
def tourism_nlp_components() -> list[Record]:
    """The language and its preprocessors."""
    return [
        Record(
            "language",
            "es",
            "tourism_nlp_spanish.language:Spanish",
            "Spanish, with or without accents",
        ),
        Record(
            "preprocessor",
            "es",
            "tourism_nlp_spanish.preprocessor:SpanishPreprocessor",
            "Spanish in lower case without accents, with emoji as words; deletes no words",
        ),
        Record(
            "preprocessor",
            "es-paper",
            "tourism_nlp_spanish.paper:SpanishPaperPreprocessor",
            "The published steps: lower case, stop words, punctuation, digits and stems",
        ),
    ]
