"""Trainable offsets for the embeddings of the tokens in corrected texts."""

from typing import Any

import numpy as np
import torch

from tourism_nlp import FineTuningData, Ragged

_RARITY_POWER = 2.0


class OffsetEmbeddings(torch.nn.Module):
    """A frozen embedding table plus trainable offsets for `token_ids`, each with its own scale."""

    def __init__(self, table: Any, token_ids: np.ndarray, scales: np.ndarray) -> None:
        super().__init__()
        self.table = table.requires_grad_(False)
        # Row 0 has scale 0 and serves every other token.
        rows = torch.zeros(table.num_embeddings, dtype=torch.int64)
        rows[token_ids] = torch.arange(len(token_ids)) + 1
        self.register_buffer("rows", rows)
        self.register_buffer("scales", torch.tensor([0.0, *scales], dtype=torch.float32)[:, None])
        self.offsets = torch.nn.Embedding.from_pretrained(
            torch.zeros(len(token_ids) + 1, table.embedding_dim), freeze=False
        )

    def forward(self, ids: Any) -> Any:
        rows = self.rows[ids]
        return self.table(ids) + self.offsets(rows) * self.scales[rows]

    def merge_offsets(self) -> Any:
        """Return the plain table with the offsets added."""
        self.table.weight.data += (self.offsets.weight.data * self.scales)[self.rows]
        return self.table


def measure_rarities(data: FineTuningData, ids: Ragged) -> tuple[np.ndarray, np.ndarray]:
    """Return the tokens of the corrected texts, and a weight up to 1 that falls with frequency."""
    token_ids = np.unique(ids.values[data.is_correction.repeat(ids.lengths)])
    counts = np.bincount(ids.values[data.has_label.repeat(ids.lengths)])[token_ids]
    row_count = data.has_label.sum() + 1
    idf = np.log(np.maximum(row_count / counts, 1))
    return token_ids, (idf / np.log(row_count)) ** _RARITY_POWER
