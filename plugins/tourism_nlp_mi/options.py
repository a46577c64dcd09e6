"""The options of `mi`, and the defaults that depend on the kind of unit."""

from collections.abc import Sequence
from dataclasses import dataclass

from tourism_nlp import InputError
from tourism_nlp.component import Component
from tourism_nlp_mi.score_table import VOCABULARY_CLASSES
from tourism_nlp_mi.vocabulary import Vocabulary


@dataclass(frozen=True)
class UnitDefaults:
    """The defaults that depend on how much text one unit holds."""

    order: int
    negation_reach: int
    tail_size: int
    batch_characters: int
    """Characters scored at once: few enough for the cache, enough to amortize each call."""


_CHARACTER_DEFAULTS = UnitDefaults(3, negation_reach=5, tail_size=24, batch_characters=256_000)
_WORD_DEFAULTS = UnitDefaults(2, negation_reach=3, tail_size=30, batch_characters=500_000)
_MAX_ORDER = 8


def get_unit_defaults(vocabulary: Vocabulary) -> UnitDefaults:
    """Return the defaults for the kind of unit of `vocabulary`."""
    return _WORD_DEFAULTS if vocabulary.separator else _CHARACTER_DEFAULTS


@dataclass(kw_only=True)
class Options(Component):
    """The keywords of `create("mi", ...)`.

    Args:
        unit: What n-grams are made of: `"character"`, `"word"` (runs of letters in the clean
            text) or `"token"` (the preprocessor's words). `"auto"` picks one of the first two.
        order: The longest n-gram. By default 3 for characters and otherwise 2.
        min_count: Rarer n-grams are dropped. By default 1 to 3, by the number of texts.
        max_features: How many n-grams each task keeps; `None` keeps all.
        selection: What ranks them: `"mi"` or `"chi2"`.
        shrinkage: The pseudo-count that smooths each n-gram's class counts.
        passes: Epochs of gradient descent on the scores. 0 uses the counts alone.
        negators: Words after which an n-gram gets a score of its own. By default those of the
            preprocessor's language; `[]` for none.
        ending: How many last units of a long text are also scored alone. 0 for none.
        threads: By default every core that the process may use.
    """

    unsaved_options = frozenset({"threads"})

    unit: str = "auto"
    order: int | None = None
    min_count: int | None = None
    max_features: int | None = 50_000
    selection: str = "mi"
    shrinkage: float = 5.0
    passes: int = 3
    negators: Sequence[str] | None = None
    ending: int | None = None
    threads: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        self.check_choice("unit", "auto", *VOCABULARY_CLASSES)
        self.check_choice("selection", "mi", "chi2")
        self.check_choice("order", None, *range(1, _MAX_ORDER + 1))
        self.check_integer(1, "order", "min_count", "max_features", "threads", optional=True)
        self.check_integer(0, "ending", optional=True)
        self.check_integer(0, "passes", "seed")
        self.check_at_least(0, "shrinkage")
        if self.negators is not None and not (
            isinstance(self.negators, list | tuple)
            and all(isinstance(w, str) for w in self.negators)
        ):
            raise InputError(f"negators must be a list of words, not {self.negators!r}.")

    def get_min_count(self, text_count: int) -> int:
        """Return `min_count`, or its default for `text_count` texts."""
        return self.min_count or 1 + (text_count >= 1000) + (text_count >= 20_000)

    def get_tail_size(self, vocabulary: Vocabulary) -> int:
        """Return `ending`, or its default for `vocabulary`."""
        return get_unit_defaults(vocabulary).tail_size if self.ending is None else self.ending
