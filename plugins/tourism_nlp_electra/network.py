"""A Hugging Face sequence classifier with a per-token aspect head, for the shared training loop."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import torch

from tourism_nlp.labels import ASPECT_PREFIX, OPINION_CLASSES, Label
from tourism_nlp_electra import fast_forward

_INITIAL_STD = 0.02
_PADDING_PENALTY = -1e4
"""Added to the token logits of padding. It is finite in float16."""


class Network(torch.nn.Module):
    """The model keeps its own head, so it can go back to transformers with the same predictions.

    With `aspect:` tasks it also has `token_head`, which reads the input of the last layer at every
    position. Its columns are the classes of each aspect task, then the four `OPINION_CLASSES` of a
    general opinion. The tasks are recorded in the label names of `model.config`.
    """

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model
        self.token_head: Any = None
        self._token_names: list[str] = []
        self._resize_token_head()

    def forward(self, ids: Any, mask: Any) -> Any:
        """Review logits of shape (batch, classes of all tasks)."""
        return self.forward_with_tokens(ids, mask)[0]

    def forward_with_tokens(self, ids: Any, mask: Any) -> tuple[Any, Any]:
        """Review logits, and token logits of shape (batch, length, columns) or `None`.

        An aspect task's review logits include the maximum of its token logits over the unmasked
        positions. Token logits at masked positions are arbitrary.
        """
        logits, states = self._run_model(ids, mask)
        if self.token_head is None:
            return logits, None
        token_logits = self.token_head(states)
        penalty = (1 - mask[:, :, None].to(token_logits.dtype)) * _PADDING_PENALTY
        pooled = (token_logits + penalty).amax(1)
        return logits + pooled @ self.token_to_review.to(pooled.dtype), token_logits

    def _run_model(self, ids: Any, mask: Any) -> tuple[Any, Any]:
        """The logits of the model's own head, and the input states of its last layer."""
        model = self.model
        if not fast_forward.is_supported(model.config):
            needs_states = self.token_head is not None
            output = model(input_ids=ids, attention_mask=mask, output_hidden_states=needs_states)
            return output.logits, output.hidden_states[-2] if needs_states else None
        first, states = fast_forward.encode_first_position(model.base_model, ids, mask)
        if model.config.model_type == "bert":
            first = model.dropout(model.base_model.pooler(first))
        return model.classifier(first), states

    @property
    def output(self) -> Any:
        """The head's last linear layer. Some models list their head before their encoder."""
        encoder = set(self.model.base_model.modules())
        head = [part for part in self.model.modules() if part not in encoder]
        return [part for part in head if isinstance(part, torch.nn.Linear)][-1]

    def set_tasks(self, classes: Mapping[str, Sequence[Label]]) -> None:
        """Resize both heads for `classes`. Tasks whose labels are unchanged keep their weights."""
        names = get_output_names(classes)
        self.set_output(*_select_rows(self.output, self._get_label_names(), names), names)

    def set_output(self, weight: Any, bias: Any, names: list[str]) -> None:
        """Replace the rows of the last layer, with one of `names` for each row."""
        layer = self.output
        layer.weight, layer.bias = torch.nn.Parameter(weight), torch.nn.Parameter(bias)
        layer.out_features = self.model.num_labels = len(names)
        config = self.model.config
        config.id2label = dict(enumerate(names))
        config.label2id = {name: index for index, name in enumerate(names)}
        config.problem_type = "single_label_classification"
        self._resize_token_head()

    def freeze(self, layers: int) -> None:
        """Exclude the embeddings and the lowest `layers` layers from training."""
        if not layers:
            return
        encoder = self.model.base_model
        stack = next(part for part in encoder.modules() if isinstance(part, torch.nn.ModuleList))
        embeddings = getattr(encoder, "embeddings", None) or encoder.get_input_embeddings()
        for part in (embeddings, *stack[:layers]):
            part.requires_grad_(False)

    def _get_label_names(self) -> list[str]:
        return [str(name) for _, name in sorted(self.model.config.id2label.items())]

    def _resize_token_head(self) -> None:
        names = self._get_label_names()
        columns = [i for i, name in enumerate(names) if name.startswith(f'["{ASPECT_PREFIX}')]
        if not columns:
            self.token_head, self._token_names = None, []
            return
        token_names = [*(names[column] for column in columns), *OPINION_CLASSES]
        head = torch.nn.Linear(self.model.config.hidden_size, len(token_names))
        rows = _select_rows(self.token_head or head, self._token_names, token_names)
        head.weight.data, head.bias.data = rows
        self.token_head, self._token_names = head.to(self.output.weight.device), token_names
        # A product with this 0/1 matrix moves each token column to its review column.
        scatter = torch.zeros(len(token_names), len(names), device=self.output.weight.device)
        scatter[range(len(columns)), columns] = 1
        self.register_buffer("token_to_review", scatter, persistent=False)


def get_output_names(classes: Mapping[str, Sequence[Label]]) -> list[str]:
    """One name per review logit, which identifies its task, the task's labels and its label."""
    return [
        json.dumps([task, list(labels), label], ensure_ascii=False)
        for task, labels in classes.items()
        for label in labels
    ]


def _select_rows(layer: Any, old_names: list[str], new_names: list[str]) -> tuple[Any, Any]:
    """A weight and a bias for `new_names`: the rows of `layer` where known, otherwise random."""
    device = layer.weight.device
    weight = _INITIAL_STD * torch.randn(len(new_names), layer.in_features).to(device)
    bias = torch.zeros(len(new_names), device=device)
    old_rows = {name: row for row, name in enumerate(old_names)}
    for row, name in enumerate(new_names):
        if name in old_rows:
            weight[row] = layer.weight.data[old_rows[name]]
            bias[row] = layer.bias.data[old_rows[name]]
    return weight, bias
