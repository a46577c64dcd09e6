"""Pre-training an encoder on unlabelled reviews."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers

from tourism_nlp import InputError, Preprocessor, Ragged, Views
from tourism_nlp.neural import TrainingOptions, Windows, training
from tourism_nlp.pipeline.training_data import build_valid_views
from tourism_nlp_electra import backbones, compact
from tourism_nlp_electra.replaced_token_detection import (
    GeneratorDiscriminator,
    ReplacedTokenDetection,
)

__all__ = ["pretrain"]


@dataclass(kw_only=True, eq=False)
class PretrainingOptions(TrainingOptions):
    """The training loop's options, and those of replaced-token detection.

    Attributes:
        mask_rate: The fraction of words that the generator replaces.
        discriminator_weight: Lambda in `L_MLM + lambda * L_disc`.
        max_length: Tokens per sequence. A longer review gives several.
    """

    mask_rate: float = 0.15
    discriminator_weight: float = 50.0
    max_length: int = 128

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_integer(4, "max_length")
        self.check_at_least(0, "mask_rate", "discriminator_weight")


def pretrain(
    texts: Any,
    output: str | os.PathLike[str],
    *,
    backbone: backbones.Backbone | None = None,
    preprocessor: str | Preprocessor | None = None,
    shape: compact.Shape | None = None,
    **options: Any,
) -> None:
    """Train by replaced-token detection, and write a transformers directory to use as a `backbone`.

    Args:
        texts: Unlabelled reviews.
        output: A new or empty directory.
        backbone: An encoder to continue. By default a compact one starts from scratch.
        preprocessor: Cleans the texts and finds their words. By default it goes by language.
        shape: The size of an encoder that starts from scratch.
        **options: See `PretrainingOptions`.
    """
    settings = PretrainingOptions.from_options("pretrain", options)
    backbones.check_destination(Path(output))
    if backbone and shape:
        raise InputError(f"backbone={backbone!r} cannot be combined with shape={shape!r}.")
    views = build_valid_views(texts, preprocessor)
    with training.fork_rng(settings.seed):
        model, tokenizer = _load_encoder(views, backbone, shape, settings.seed)
        pair = GeneratorDiscriminator(
            model.base_model, getattr(model, "discriminator_predictions", None)
        )
    if tokenizer.mask_token_id is None:
        raise InputError(f"The tokenizer of {backbone} has no mask token.")
    frame = backbones.get_frame(tokenizer)
    window = min(settings.max_length, backbones.get_max_positions(model.config)) - frame.size
    ids, words = encode_with_word_indices(views, tokenizer, window)
    counts = np.bincount(ids.values, minlength=len(pair.word_bias)) + 1.0
    # A new generator that knows the word frequencies makes plausible replacements at once.
    pair.word_bias.data = torch.from_numpy(np.log(counts / counts.sum())).float()
    objective = ReplacedTokenDetection(
        frame,
        ids,
        words,
        tokenizer.mask_token_id,
        settings.mask_rate,
        settings.discriminator_weight,
    )
    rate = settings.learning_rate or min(5e-4, 5e-4 * (256 / model.config.hidden_size) ** 2)
    training.train(pair, objective, settings, rate)
    backbones.save_pretrained(model, tokenizer, Path(output))


def _load_encoder(
    texts: Views, backbone: backbones.Backbone | None, shape: compact.Shape | None, seed: int
) -> tuple[Any, Any]:
    if backbone is None:
        encoder, tokenizer = compact.create_encoder(texts, shape or compact.Shape(), seed=seed)
        return transformers.ElectraForPreTraining(encoder.config), tokenizer
    model, tokenizer, _ = backbones.load_backbone(backbone, "AutoModel")
    if model.config.model_type == "electra":
        model, tokenizer, _ = backbones.load_backbone(backbone, "ElectraForPreTraining")
    return model, tokenizer


def encode_with_word_indices(texts: Views, tokenizer: Any, window: int) -> tuple[Ragged, Ragged]:
    """Token ids in sequences of at most `window`, and each token's word index from 1."""
    ids, words = [], []
    for first in range(0, len(texts), 4096):
        batch = texts.clean[first : first + 4096]
        encoded = tokenizer(
            batch, add_special_tokens=False, return_offsets_mapping=True, verbose=False
        )
        ids += encoded["input_ids"]
        for text, offsets in zip(batch, encoded["offset_mapping"], strict=True):
            starts = [start for start, _ in texts.preprocessor.word_spans(text)]
            words.append(np.searchsorted(starts, [end for _, end in offsets]).clip(1).tolist())
    full_texts = Ragged.from_rows(ids)
    lengths = Windows.cover(full_texts.lengths, window).lengths
    lengths = lengths[lengths > 0]
    if not len(lengths):
        raise InputError("The texts hold nothing to pre-train on.")
    return (
        Ragged.from_lengths(full_texts.values, lengths),
        Ragged.from_lengths(Ragged.from_rows(words).values, lengths),
    )
