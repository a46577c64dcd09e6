"""Fine-tuning any Hugging Face encoder: one implementation under three names."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from tourism_nlp import Dataset, FineTuningData, Ragged, Views
from tourism_nlp.errors import require_modules
from tourism_nlp.neural import NeuralClassifier
from tourism_nlp.screening import detect_language
from tourism_nlp_electra.tokenizer import SubwordTokenizer


@dataclass(kw_only=True, eq=False)
class Transformer(NeuralClassifier):
    """A fine-tuned encoder. Calling `fit` on a trained one continues from its own weights.

    Attributes:
        backbone: A hub name, a transformers directory, a ready model's name or a saved model. By
            default it depends on the language of the texts.
        frozen_layers: Leave the embeddings and this many of the lowest layers as they are.
    """

    default_backbones: ClassVar[dict[str | None, str]]
    """By language; `None` stands for any other."""

    unsaved_options: ClassVar[frozenset[str]] = NeuralClassifier.unsaved_options | {"backbone"}

    can_fine_tune: ClassVar[bool] = True

    backbone: str | None = None
    frozen_layers: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_integer(0, "frozen_layers")

    def prefers_raw_text(self, texts: list[str]) -> bool:
        """True for a backbone that knows case or accents, which a language's preprocessor drops."""
        language = detect_language(texts)
        if language is None or not language.spaced:
            return False
        require_modules("Fine-tuning a transformer", "torch", "transformers")
        from tourism_nlp_electra import backbones

        return backbones.knows_case_or_accents(self._choose_backbone(texts, language.name))

    def prepare(self, train: Dataset) -> Any:
        require_modules("Fine-tuning a transformer", "transformers")
        from tourism_nlp_electra import backbones
        from tourism_nlp_electra.network import Network

        if self.files:
            network, tokenizer = self.network(), backbones.rebuild_tokenizer(self.files)
        else:
            backbone = self._choose_backbone(train.texts.raw, train.texts.preprocessor.language)
            model, tokenizer, _ = backbones.load_backbone(
                backbone, "AutoModelForSequenceClassification"
            )
            network = Network(model)
        network.set_tasks(self.classes)
        network.freeze(self.frozen_layers)
        self.set_tokenizer(network.model.config, tokenizer)
        return network

    def fine_tune(self, data: FineTuningData) -> None:
        require_modules("Fine-tuning a transformer", "torch", "onnx", "transformers")
        from tourism_nlp.neural import training
        from tourism_nlp_electra import backbones, fine_tuning

        with training.fork_rng(self.seed):
            network = self.network()
            fine_tuning.select_outputs(network, data)
        network.freeze(self.frozen_layers)
        self.set_tokenizer(network.model.config, backbones.rebuild_tokenizer(self.files))
        ids = self._truncate_ids(self.encode(data.train.texts))
        learning_rate = self.default_learning_rate(network)
        fine_tuning.train_network(network, data, self.frame, ids, self, learning_rate)
        self.export_network(network, data.train.texts)

    def set_tokenizer(self, config: Any, tokenizer: Any) -> None:
        """Store what is needed to tokenize, and to rebuild the network, offline."""
        from tourism_nlp_electra import backbones

        self.files = self.files | backbones.serialize_backbone(config, tokenizer)
        self.frame = backbones.get_frame(tokenizer)
        self.max_length = min(self.max_length, backbones.get_max_positions(config))

    def build_network(self) -> Any:
        require_modules("Reading a transformer's float weights", "transformers")
        from tourism_nlp_electra import backbones
        from tourism_nlp_electra.network import Network

        return Network(backbones.rebuild_model(self.files))

    def encode(self, texts: Views) -> Ragged:
        return self._tokenizer.encode(texts.clean)

    def measure_clauses(
        self, ids: Ragged, clauses: Views, clause_rows: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Sizes in characters, which needs no second tokenization, for texts where they add up."""
        token_sizes, points = self._tokenizer.token_lengths[ids.values], clauses.code_points
        is_space = np.strings.isspace(points.values.astype(np.uint32).view("U1"))
        clause_sizes = points.sum_rows(~is_space, np.int64)
        is_inexact = ids.sum_rows(token_sizes) != np.bincount(clause_rows, clause_sizes, len(ids))
        if len(indices := np.flatnonzero(is_inexact[clause_rows])):
            token_sizes[np.repeat(is_inexact, ids.lengths)] = 1
            clause_sizes[indices] = self.encode(clauses.take(indices)).lengths
        return token_sizes, clause_sizes

    def default_learning_rate(self, network: Any) -> float:
        """The usual 3e-5 at BERT-base's width, and more for narrower encoders."""
        return min(1e-3, 3e-5 * (768 / int(network.model.config.hidden_size)) ** 1.5)

    def _choose_backbone(self, texts: list[str], language: str | None = None) -> str:
        if self.backbone:
            return self.backbone
        language = language or getattr(detect_language(texts), "name", None)
        return self.default_backbones.get(language, self.default_backbones[None])

    @cached_property
    def _tokenizer(self) -> SubwordTokenizer:
        return SubwordTokenizer(self.files["tokenizer.json"])


class Electra(Transformer):
    """ELECTRA; by default, the encoder of the language's ready model."""

    default_backbones: ClassVar[dict[str | None, str]] = {
        "zh": "electra-zh",
        "es": "electra-es",
        "en": "electra-en",
        None: "FacebookAI/xlm-roberta-base",
    }


class Bert(Transformer):
    """BERT."""

    default_backbones: ClassVar[dict[str | None, str]] = {
        "zh": "google-bert/bert-base-chinese",
        None: "google-bert/bert-base-multilingual-cased",
    }


class Roberta(Transformer):
    """RoBERTa."""

    default_backbones: ClassVar[dict[str | None, str]] = {None: "FacebookAI/xlm-roberta-base"}
