"""Each baseline classifier against the same model in eager torch or scikit-learn."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tourism_nlp_peers.chinese import Jieba

import tourism_nlp
from timing.context import Context, Measure, Section, compute_ratios
from tourism_nlp.bench import Contender, LabelledTexts, Subject
from tourism_nlp.utils.parallel import get_thread_count
from tourism_nlp_neural.plugin import tourism_nlp_components
from tourism_nlp_neural.vocabulary import PADDING_ID, UNKNOWN_ID

_NETWORKS = [record.name for record in tourism_nlp_components() if record.kind == "classifier"]
_BATCH_SIZE = 64
_NETWORK_LABEL_COUNT = 300
"""The values of a network's weights do not affect its speed, so it is trained only briefly."""


@dataclass(kw_only=True)
class EagerNetwork(Jieba):
    """jieba, then a saved network in eager torch with every text padded to `max_length`."""

    model_directory: Path

    def load(self) -> None:
        super().load()
        self.classifier: Any = tourism_nlp.load(self.model_directory, "cpu").classifier
        self.network = self.classifier.network()

    def run(self, texts: list[str]) -> None:
        import torch

        ids, width = self.classifier.vocabulary.ids, self.classifier.max_length
        rows = [[ids.get(word, UNKNOWN_ID) for word in self.cut(text)][:width] for text in texts]
        padded = torch.tensor([row + [PADDING_ID] * (width - len(row)) for row in rows])
        with torch.inference_mode():
            for batch in padded.split(_BATCH_SIZE):
                self.network(batch, (batch != PADDING_ID).long()).argmax(1)


@dataclass(kw_only=True)
class ScikitLearnModel(Jieba):
    """jieba, then scikit-learn with the default options of the classifier `name`."""

    name: str
    train: LabelledTexts

    def load(self) -> None:
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.neighbors import KNeighborsClassifier
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import LinearSVC

        super().load()
        options: Any = tourism_nlp.create(self.name).base_classifier
        vectorizer = TfidfVectorizer(
            tokenizer=self.cut,
            token_pattern=None,
            ngram_range=(1, options.order),
            min_df=2,
            sublinear_tf=True,
        )
        if self.name == "svm":
            head = LinearSVC(C=options.c)
        else:
            head = KNeighborsClassifier(options.k, metric="cosine", n_jobs=get_thread_count())
        self.pipeline = make_pipeline(vectorizer, head).fit(*self.train)

    def run(self, texts: list[str]) -> None:
        self.pipeline.predict(texts)


def _build_pair(context: Context, name: str, train: LabelledTexts) -> tuple[Path, Subject]:
    """Return the directory of our trained model, and its peer."""

    def build(directory: Path) -> None:
        options = {"embeddings": "random", "epochs": 1} if name in _NETWORKS else {}
        count = _NETWORK_LABEL_COUNT if name in _NETWORKS else len(train.texts)
        model = tourism_nlp.create(name, "zh", device="cpu", **options)
        model.fit(train.texts[:count], train.labels[:count], unlabelled=train.texts[count:])
        model.save(directory)

    directory = context.get_cached(f"baseline-{name}", build)
    if name in _NETWORKS:
        return directory, EagerNetwork(model_directory=directory)
    return directory, ScikitLearnModel(name=name, train=train)


def prepare_baselines(context: Context) -> Measure:
    """The nine word-level networks, `svm` and `knn`."""
    train = context.sample_training_rows("zh")
    names = [*(_NETWORKS[:1] if context.tiny else _NETWORKS), "svm", "knn"]
    pairs = {name: _build_pair(context, name, train) for name in names}

    def measure() -> Section:
        workload, ratios = context.build_workload("zh"), []
        for name, (directory, peer) in pairs.items():
            peer_name = "eager torch" if name in _NETWORKS else "scikit-learn"
            contenders = {name: Contender(directory, device="cpu"), peer_name: peer}
            results = context.measure(contenders, workload).results
            ratios += compute_ratios(results[:1], results[1:])
        method = (
            "From raw strings to labels on the same cores. The peer is jieba, then the same "
            "weights in eager torch with fixed padding, or scikit-learn with the same settings."
        )
        return Section(method, ratios)

    return measure
