"""Reference encoders. Weights do not affect speed, so most are random."""

import zlib
from pathlib import Path
from typing import Any

import numpy as np

import tourism_nlp.neural
import tourism_nlp_electra
from timing.context import Context
from tourism_nlp.labels import SENTIMENTS

BERT = "google-bert/bert-base-chinese"
XLM_R = "FacebookAI/xlm-roberta-base"

_FIELDS = (
    "num_hidden_layers",
    "hidden_size",
    "num_attention_heads",
    "intermediate_size",
    "embedding_size",
)
_SHAPES = {"base": (12, 768, 12, 3072, 768), "small": (12, 256, 4, 1024, 128)}
_TINY_SHAPE = (2, 64, 2, 128, 64)
_REVIEWS_PER_CLASS = 200


def _load_tokenizer(context: Context, language: str) -> Any:
    import transformers

    if context.data:
        return transformers.AutoTokenizer.from_pretrained(BERT if language == "zh" else XLM_R)
    # With no data there may be no network either. BERT's Chinese tokens are characters too.
    characters = sorted(set("".join(context.read_sentiments(language, "train").texts)) - {" "})
    entries = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    entries += [f"##{character}" for character in characters]
    return transformers.BertTokenizer(vocab={entry: n for n, entry in enumerate(entries)})


def _build_random_model(context: Context, shape: str, language: str) -> tuple[Any, Any]:
    import torch
    import transformers

    transformers.utils.logging.disable_progress_bar()
    tokenizer = _load_tokenizer(context, language)
    config = transformers.ElectraConfig(
        **dict(zip(_FIELDS, _TINY_SHAPE if context.tiny else _SHAPES[shape], strict=True)),
        vocab_size=len(tokenizer),
        pad_token_id=tokenizer.pad_token_id,
        id2label=dict(enumerate(SENTIMENTS)),
    )
    torch.manual_seed(0)
    return transformers.ElectraForSequenceClassification(config), tokenizer


def build_random_classifier(context: Context, shape: str, language: str) -> Path:
    """Save ELECTRA's `base` or `small` shape, with BERT's Chinese vocabulary or XLM-RoBERTa's."""

    def save(directory: Path) -> None:
        for part in _build_random_model(context, shape, language):
            part.save_pretrained(directory)

    return context.get_cached(f"random-{shape}-{language}", save)


def build_base_classifier(context: Context, device: str = "cpu") -> Path:
    """Save Chinese BERT-base (without data, its shape) with a head fitted to a few reviews.

    A random last layer leaves the classes tied, so that labels would agree only by chance.
    """
    if context.classifier:
        return context.classifier

    def save(directory: Path) -> None:
        import transformers

        if context.data:
            tokenizer = _load_tokenizer(context, "zh")
            model = transformers.AutoModelForSequenceClassification.from_pretrained(
                BERT, id2label=dict(enumerate(SENTIMENTS))
            )
        else:
            model, tokenizer = _build_random_model(context, "base", "zh")
        _fit_last_layer(model.to(device).eval(), tokenizer, context)
        model.cpu().save_pretrained(directory)
        tokenizer.save_pretrained(directory)

    return context.get_cached("bert-base" if context.data else "base-shape", save)


def describe_base_classifier(context: Context) -> str:
    """Describe the result of `build_base_classifier`, for a section's method."""
    if context.classifier:
        return "a fine-tuned classifier"
    encoder = "bert-base-chinese" if context.data else "a base shape with random weights"
    return f"{encoder} under a last layer fitted to {3 * _REVIEWS_PER_CLASS} reviews"


def _fit_last_layer(model: Any, tokenizer: Any, context: Context) -> None:
    import torch
    from sklearn.linear_model import LogisticRegression

    texts, labels = context.read_sentiments("zh", "train")
    classes = np.array([SENTIMENTS.index(label) for label in labels])
    rng = np.random.default_rng(0)
    samples = [rng.permutation(np.flatnonzero(classes == n))[:_REVIEWS_PER_CLASS] for n in range(3)]
    rows = sorted(np.concatenate(samples), key=lambda row: len(texts[row]))
    head = [part for part in model.modules() if isinstance(part, torch.nn.Linear)][-1]
    inputs_seen = []
    with (
        torch.no_grad(),
        head.register_forward_pre_hook(lambda _, x: inputs_seen.append(x[0].cpu())),
    ):
        for start in range(0, len(rows), 16):
            batch = [texts[row] for row in rows[start : start + 16]]
            inputs = tokenizer(
                batch, padding=True, truncation=True, max_length=128, return_tensors="pt"
            )
            model(**inputs.to(model.device))
        features = torch.cat(inputs_seen).numpy()
        center, scale = features.mean(0), features.std(0).mean()
        fitted = LogisticRegression(C=0.01, max_iter=1000).fit(
            (features - center) / scale, classes[rows]
        )
        head.weight.copy_(torch.from_numpy(fitted.coef_ / scale))
        head.bias.copy_(torch.from_numpy(fitted.intercept_ - fitted.coef_ @ center / scale))


def import_model(context: Context, source: Path, **options: Any) -> Path:
    """Import the classifier in `source`. The cache key includes the exporter's source code."""

    def save(directory: Path) -> None:
        from tourism_nlp_electra.exchange import import_classifier

        sample = context.read_sentiments("zh", "validation").texts[:300]
        import_classifier(source, sample=sample, device="cpu", **options).save(directory)

    settings = "".join(f"-{value}" for value in options.values())
    return context.get_cached(f"{source.name}-imported{settings}-{_hash_exporter()}", save)


def _hash_exporter() -> str:
    packages = (tourism_nlp.neural, tourism_nlp_electra)
    files = sorted(file for p in packages for file in Path(p.__file__).parent.glob("*.py"))
    return f"{zlib.crc32(b''.join(file.read_bytes() for file in files)):08x}"
