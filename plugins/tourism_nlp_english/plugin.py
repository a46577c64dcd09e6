"""The components of the English plugin."""

from tourism_nlp.registry import Record, hookimpl


@hookimpl
def tourism_nlp_components() -> list[Record]:
    """Return the language and its preprocessor."""
    return [
        Record("language", "en", "tourism_nlp_english.language:English", "English"),
        Record(
            "preprocessor",
            "en",
            "tourism_nlp_english.preprocessor:EnglishPreprocessor",
            "English in lower case, with negative contractions expanded and emoji as words",
        ),
    ]
