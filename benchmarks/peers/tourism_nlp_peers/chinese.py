"""Off-the-shelf tools for Chinese."""

import importlib.util
import logging
from pathlib import Path

from tourism_nlp.bench import Subject
from tourism_nlp.labels import SENTIMENTS, Label


class SnowNLP(Subject):
    """The sentiment model that ships with SnowNLP."""

    def load(self) -> None:
        from snownlp import sentiment

        super().load()
        # What `SnowNLP(text).sentiments` calls, without the search index that it builds first.
        self.classify = sentiment.classify

    def run(self, texts: list[str]) -> list[Label]:
        return [SENTIMENTS[(score >= 0.4) + (score > 0.6)] for score in map(self.classify, texts)]

    def get_classes(self) -> list[Label]:
        return list(SENTIMENTS)

    def get_model_path(self) -> Path | None:
        package = importlib.util.find_spec("snownlp")
        return Path(package.origin).parent if package and package.origin else None


class Jieba(Subject):
    """Word segmentation only."""

    def load(self) -> None:
        import jieba

        super().load()
        jieba.setLogLevel(logging.WARNING)
        self.cut = jieba.lcut

    def run(self, texts: list[str]) -> None:
        for text in texts:
            self.cut(text)
