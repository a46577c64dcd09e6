"""Texts to token ids, with either generation of the tokenizers library."""

import json
from functools import cached_property
from typing import Any

import numpy as np

from tourism_nlp import Ragged


class SubwordTokenizer:
    """A saved tokenizer. A literal `[SEP]` in a review stays text."""

    def __init__(self, definition: bytes) -> None:
        from tokenizers import Tokenizer

        self.definition = definition
        tokenizer: Any = Tokenizer.from_str(definition.decode())
        self.options: dict[str, Any] = {"add_special_tokens": False}
        # A light install gets tokenizers 1, while transformers holds it below that.
        if hasattr(tokenizer, "compile"):
            self.encode_batch = tokenizer.compile().encode_batch
            self.options |= {"encode_special_tokens": True, "padding": None, "truncation": None}
        else:
            tokenizer.no_padding()
            tokenizer.no_truncation()
            tokenizer.encode_special_tokens = True
            self.encode_batch = tokenizer.encode_batch_fast

    def encode(self, texts: list[str]) -> Ragged:
        """Each text's ids, with no special tokens."""
        return Ragged.from_rows([row.ids for row in self.encode_batch(texts, **self.options)])

    @cached_property
    def token_lengths(self) -> np.ndarray:
        """For each id, how many characters other than whitespace it usually stands for."""
        definition = json.loads(self.definition)
        model, vocabulary = definition["model"], definition["model"]["vocab"]
        if isinstance(vocabulary, list):  # Unigram lists (token, score) pairs.
            vocabulary = {token: index for index, (token, _) in enumerate(vocabulary)}
        added_ids = [token["id"] for token in definition.get("added_tokens", ())]
        lengths = np.ones(1 + max(*vocabulary.values(), *added_ids), np.int64)
        prefix = model.get("continuing_subword_prefix") or "▁"
        lengths[list(vocabulary.values())] = [len(t.removeprefix(prefix)) for t in vocabulary]
        lengths[added_ids] = 1
        return lengths
