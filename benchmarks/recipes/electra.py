"""Build the ready ELECTRA models: `zh` alone, or `es` and `en`, which share their layers.

    python benchmarks/recipes/electra.py zh --data DATA --work WORK

Each stage leaves its result in WORK, and a second run resumes from there.
"""

import logging
import random
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import embeddings
import numpy as np
import release
import scipy.linalg
import student
import teacher
import torch
import training
import transformers
import typer
from corpora import Corpus, Example
from rating_head import refit_rating_head
from training_data import MAX_LENGTH, EncodedExample, EpochSampler, get_classes

import tourism_nlp
from tourism_nlp import Pipeline, Views, metrics
from tourism_nlp_electra.compact import Shape
from tourism_nlp_electra.network import Network

MODELS_DIRECTORY = Path(__file__).parents[2] / "plugins" / "tourism_nlp_electra" / "models"
# A report that misses complaints misleads more than one that counts a mixed review as negative.
_MIN_NEGATIVE_RECALL = 0.89
_SCALE_SAMPLE_SIZE = 1000

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class LanguagePlan:
    """The vocabulary size of one language, and the composition of its epochs."""

    vocabulary_size: int
    unlabelled_count: int
    synthetic_count: int


@dataclass(frozen=True)
class Plan:
    """One training run."""

    shape: Shape
    epoch_count: int
    languages: dict[str, LanguagePlan]


PLANS = {
    "zh": Plan(Shape(3, 128, 384), 8, {"zh": LanguagePlan(20_000, 25_000, 14_000)}),
    "es-en": Plan(
        Shape(3, 192, 384),
        6,
        {"es": LanguagePlan(18_000, 16_000, 9_000), "en": LanguagePlan(14_000, 4_000, 7_000)},
    ),
}


class Build:
    """The network of one plan over the joined vocabularies of its languages."""

    def __init__(self, plan: Plan, data_directory: Path, work_directory: Path) -> None:
        self.plan, self.samplers, self.entries = plan, {}, {}
        meanings, contexts = [], []
        for language, settings in plan.languages.items():
            corpus, directory = Corpus(data_directory, language), work_directory / language
            tokenizer, vectors = load_vocabulary(corpus, settings.vocabulary_size, directory)
            start = sum(map(len, meanings))
            self.entries[language] = slice(start, start + len(tokenizer))
            scored_reviews = teacher.load_scores(corpus, directory)
            counts = settings.unlabelled_count, settings.synthetic_count
            self.samplers[language] = EpochSampler(corpus, scored_reviews, tokenizer, *counts)
            meanings.append(vectors["meanings"] - vectors["meanings"].mean(0))
            contexts.append(vectors["contexts"])
        features = embeddings.join_features(np.vstack(meanings), scipy.linalg.block_diag(*contexts))
        torch.manual_seed(0)
        self.network: Network = student.create_network(plan.shape, len(features))
        self.network.model.set_input_embeddings(
            student.FeatureEmbedding(features, plan.shape.width)
        )
        student.initialize_local_attention(self.network)

    def sample_epoch(self, epoch: int) -> list[EncodedExample]:
        """Return the examples of one epoch in every language."""
        return [
            example
            for language, sampler in self.samplers.items()
            for example in self.encode_examples(language, sampler.sample_examples(epoch))
        ]

    def log_validation(self) -> None:
        """Log uncalibrated scores on the validation split of the opinions."""
        for language, sampler in self.samplers.items():
            rows = sampler.corpus.read_opinions("validation").select("text", "label").rows()
            examples = self.encode_examples(language, [Example.from_label(*row) for row in rows])
            examples.sort(key=lambda example: len(example.ids))
            logits = training.run_in_batches(self.network, examples)
            y_true = torch.tensor([example.review_targets[:3].argmax() for example in examples])
            expected = torch.tensor([example.aspect_indices for example in examples])
            predicted = logits[:, 11:].unflatten(1, (-1, 4)).argmax(2)
            hit_count = ((predicted == expected) & (expected != 2)).sum()
            logger.info(
                "%s: sentiment macro-F1 %.3f, loss %.3f; aspect F1 %.3f",
                language,
                metrics.macro_f1(y_true.tolist(), logits[:, :3].argmax(1).tolist()),
                torch.nn.functional.cross_entropy(logits[:, :3], y_true),
                2 * hit_count / ((predicted != 2).sum() + (expected != 2).sum()),
            )

    def save_models(self) -> None:
        """Put each language's model in the package."""
        for language, sampler in self.samplers.items():
            model, directory = (
                self._export_model(language),
                MODELS_DIRECTORY / f"electra-{language}",
            )
            release.save_ready_model(model, sampler.corpus, directory, _MIN_NEGATIVE_RECALL)

    def _export_model(self, language: str) -> Pipeline:
        """Return one language's part of the network as an uncalibrated model in int8."""
        sampler, tasks = self.samplers[language], get_classes(language)
        network = student.extract_language(
            self.network, self.plan.shape, self.entries[language], tasks
        )
        refit_rating_head(network, sampler)
        model = tourism_nlp.create(
            "electra", language, language=language, max_length=MAX_LENGTH, precision="int8"
        )
        model.classifier.classes = tasks
        model.classifier.set_tokenizer(network.model.config, sampler.tokenizer)
        # The int8 scales are static, so they must see every kind of text.
        examples = random.Random(0).sample(sampler.sample_examples(0), _SCALE_SAMPLE_SIZE)
        sample = Views(model.preprocessor, [example.text for example in examples])
        model.classifier.export_network(network, sample, "float16")
        # Fine-tuning checks int8 against fp32 again.
        model.classifier.precision = "auto"
        return model

    def encode_examples(self, language: str, examples: list[Example]) -> list[EncodedExample]:
        """Encode `examples` with the ids that `language` has in the joined vocabulary."""
        encoded = self.samplers[language].encode_examples(examples)
        for example in encoded:
            example.ids += self.entries[language].start
        return encoded


def load_vocabulary(corpus: Corpus, size: int, directory: Path) -> tuple:
    """Return the tokenizer and the entries' vectors, building them into `directory` if missing."""
    path = directory / "vectors.npz"
    if not path.exists():
        tokenizer, meanings, contexts = embeddings.build_vocabulary(corpus, size)
        tokenizer.save_pretrained(directory)
        np.savez(path, meanings=meanings, contexts=contexts)
    return transformers.PreTrainedTokenizerFast.from_pretrained(directory), np.load(path)


def main(
    plan: Annotated[str, typer.Argument(help="zh or es-en.")],
    data: Annotated[Path, typer.Option(help="The directory that docs/results/data.md describes.")],
    work: Annotated[Path, typer.Option(help="For vocabularies, scores and checkpoints.")],
) -> None:
    """Train the models of one plan and put them in the package."""
    logging.basicConfig(format="%(asctime)s %(message)s", level=logging.INFO)
    build = Build(PLANS[plan], data, work)
    training.train_network(
        build.network,
        build.sample_epoch,
        build.plan.epoch_count,
        work / f"{plan}.pt",
        build.log_validation,
    )
    build.save_models()


if __name__ == "__main__":
    typer.run(main)
