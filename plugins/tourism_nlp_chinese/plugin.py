"""What the Chinese plugin registers."""

from tourism_nlp.registry import Record, hookimpl


@hookimpl
def tourism_nlp_components() -> list[Record]:
    """The language and its preprocessors."""
    return [
        Record(
            "language",
            "zh",
            "tourism_nlp_chinese.language:Chinese",
            "Chinese, in simplified or traditional script",
        ),
        Record(
            "preprocessor",
            "zh",
            "tourism_nlp_chinese.preprocessor:ChinesePreprocessor",
            "Chinese in simplified script, with emoji as words; deletes no words",
        ),
        Record(
            "preprocessor",
            "zh-paper",
            "tourism_nlp_chinese.paper:ChinesePaperPreprocessor",
            "The published steps: redundancy, negation, special characters and stop words",
        ),
    ]
