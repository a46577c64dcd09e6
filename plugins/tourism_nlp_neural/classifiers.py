"""The nine classifiers and their options. `networks` needs torch, so it is imported lazily."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tourism_nlp.errors import check_option
from tourism_nlp_neural.base import WordClassifier


@dataclass(kw_only=True, eq=False)
class Convolutional(WordClassifier):
    """A classifier with convolutions.

    Attributes:
        filters: The number of filters per window.
        windows: The width of each convolution, in words.
    """

    filters: int = 128
    windows: Sequence[int] = (2, 3)

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_integer(1, "filters")
        widths: Any = self.windows if isinstance(self.windows, list | tuple) else [self.windows]
        is_valid = bool(widths) and all(type(width) is int and width > 0 for width in widths)
        check_option("windows", self.windows, is_valid, "a list of widths such as [2, 3]")
        self.windows = list(widths)

    def build_encoder(self) -> Any:
        from tourism_nlp_neural.networks import PooledConvolutions

        return PooledConvolutions(self._build_convolutions())

    def _build_convolutions(self) -> Any:
        from tourism_nlp_neural.layers import Convolutions

        return Convolutions(self.embedding_size, self.filters, self.windows, self.layer_dropout)


@dataclass(kw_only=True, eq=False)
class Recurrent(WordClassifier):
    """A classifier with an LSTM.

    Attributes:
        hidden_size: The LSTM's hidden dimension, per direction.
    """

    hidden_size: int = 128

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_integer(1, "hidden_size")

    def _build_lstm(self, input_size: int | None = None, *, bidirectional: bool = False) -> Any:
        from tourism_nlp_neural.layers import BidirectionalLstm, ForwardLstm

        layer = BidirectionalLstm if bidirectional else ForwardLstm
        return layer(input_size or self.embedding_size, self.hidden_size, self.layer_dropout)


@dataclass(kw_only=True, eq=False)
class TextCnn(Convolutional):
    """TextCNN: convolutions of several widths, each max-pooled over the text."""

    windows: Sequence[int] = (2, 3, 4)


@dataclass(kw_only=True, eq=False)
class Cnn(Convolutional):
    """One convolution, max-pooled over the text."""

    windows: Sequence[int] = (3,)


@dataclass(kw_only=True, eq=False)
class ParallelCnn(Convolutional):
    """Convolutions max-pooled over each segment of the text, side by side.

    Attributes:
        segments: The number of equal segments per text.
    """

    segments: int = 2

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_integer(1, "segments")

    def build_encoder(self) -> Any:
        from tourism_nlp_neural.networks import SegmentConvolutions

        return SegmentConvolutions(self._build_convolutions(), self.segments)


class Lstm(Recurrent):
    """An LSTM's state after the last word."""

    def build_encoder(self) -> Any:
        from tourism_nlp_neural.networks import FinalState

        return FinalState(self._build_lstm())


class TextRnn(Recurrent):
    """TextRNN: the final states of a bidirectional LSTM."""

    def build_encoder(self) -> Any:
        from tourism_nlp_neural.networks import FinalStates

        return FinalStates(self._build_lstm(bidirectional=True))


class TextRcnn(Recurrent):
    """TextRCNN: each word between its left and right context, projected and max-pooled."""

    def build_encoder(self) -> Any:
        from tourism_nlp_neural.networks import PooledContexts

        return PooledContexts(self._build_lstm(bidirectional=True), self.embedding_size)


class TextRnnAttention(Recurrent):
    """TextRNN-Att: attention over the states of a bidirectional LSTM."""

    def build_encoder(self) -> Any:
        from tourism_nlp_neural.networks import AttendedStates

        return AttendedStates(self._build_lstm(bidirectional=True))


@dataclass(kw_only=True, eq=False)
class CnnLstm(Convolutional, Recurrent):
    """An LSTM over the max-pooled convolutions of each region of the text.

    Attributes:
        region_size: The number of words per region.
    """

    region_size: int = 5

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_integer(1, "region_size")

    def build_encoder(self) -> Any:
        from tourism_nlp_neural.networks import RegionalLstm

        convolutions = self._build_convolutions()
        return RegionalLstm(convolutions, self._build_lstm(convolutions.size), self.region_size)


@dataclass(kw_only=True, eq=False)
class CnnLstmAttention(Convolutional, Recurrent):
    """A CNN and an LSTM in parallel, joined by multichannel attention.

    Attributes:
        top_k: The k of k-max pooling.
    """

    hidden_size: int = 256
    top_k: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        self.check_integer(1, "top_k")

    def build_encoder(self) -> Any:
        from tourism_nlp_neural.networks import MultichannelAttention

        return MultichannelAttention(self._build_convolutions(), self._build_lstm(), self.top_k)
