"""The plugin's entry point."""

from tourism_nlp import Record, hookimpl

_NEEDS = ("torch", "onnx", "safetensors", "fasttext")
_CLASSIFIERS = {
    "textcnn": ("TextCnn", "Convolutions of three widths, max-pooled"),
    "textrnn": ("TextRnn", "A bidirectional LSTM's final states"),
    "textrcnn": ("TextRcnn", "A bidirectional LSTM beside the words, max-pooled"),
    "textrnn-att": ("TextRnnAttention", "A bidirectional LSTM with attention"),
    "cnn": ("Cnn", "One convolution, max-pooled"),
    "lstm": ("Lstm", "An LSTM's final state"),
    "parallel-cnn": ("ParallelCnn", "Convolutions pooled over each segment of the text"),
    "cnn-lstm": ("CnnLstm", "An LSTM over a CNN's regions"),
    "cnn-lstm-att": ("CnnLstmAttention", "A CNN and an LSTM joined by multichannel attention"),
}


@hookimpl
def tourism_nlp_components() -> list[Record]:
    """Return the records of the word-level neural classifiers and the `features` command."""
    package = "tourism_nlp_neural"
    return [
        *(
            Record("classifier", name, f"{package}.classifiers:{cls}", summary, _NEEDS)
            for name, (cls, summary) in _CLASSIFIERS.items()
        ),
        Record(
            "command",
            "features",
            f"{package}.features.command:features",
            "Find the things that reviews talk about",
        ),
    ]
