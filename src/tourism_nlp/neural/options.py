"""The options of the shared training loop."""

from dataclasses import dataclass
from typing import ClassVar

from tourism_nlp.component import Component


@dataclass(kw_only=True, eq=False)
class TrainingOptions(Component):
    """How to train a network.

    Attributes:
        epochs: Passes over the data. By default `default_epochs`, or more on small data.
        batch_size: Texts per step.
        batch_tokens: If set, fill each batch to this many tokens, instead of `batch_size`.
        learning_rate: The peak rate of AdamW. By default the classifier chooses.
        weight_decay: AdamW's decay of weight matrices; 0 gives plain Adam.
        schedule: `"linear"` warms up and decays; `"constant"` does neither.
        patience: Stop after this many epochs with no better validation score; `None` never stops.
        mixed_precision: Compute in 16 bits on a GPU, or on a CPU with bfloat16 instructions.
        checkpoint_dir: Keep a checkpoint here. The same run, started again, resumes from it.
        device: `"auto"`, `"cpu"`, `"cuda"` or `"cuda:N"`.
        seed: Fixes the first weights, the batches and dropout.
    """

    default_epochs: ClassVar[int] = 3
    min_steps: ClassVar[int] = 100
    """With `epochs=None`, small data is passed over until this many steps have been taken."""

    unsaved_options: ClassVar[frozenset[str]] = frozenset({"checkpoint_dir", "device"})

    epochs: int | None = None
    batch_size: int = 32
    batch_tokens: int | None = None
    learning_rate: float | None = None
    weight_decay: float = 0.01
    schedule: str = "linear"
    patience: int | None = 2
    mixed_precision: bool = True
    checkpoint_dir: str | None = None
    device: str = "auto"
    seed: int = 0

    def __post_init__(self) -> None:
        self.check_integer(1, "epochs", "batch_tokens", "patience", optional=True)
        self.check_integer(1, "batch_size")
        self.check_integer(0, "seed")
        self.check_at_least(0, "learning_rate", optional=True)
        self.check_at_least(0, "weight_decay")
        self.check_choice("schedule", "linear", "constant")
