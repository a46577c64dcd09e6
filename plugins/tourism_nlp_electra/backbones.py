"""Loading encoders and tokenizers by hub name or from a directory. No remote code is run."""

import copy
import json
import os
import pickle
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import torch
import transformers

import tourism_nlp
from tourism_nlp import InputError
from tourism_nlp.neural import Frame
from tourism_nlp.pipeline import is_model
from tourism_nlp.utils import atomic_write

CONFIG = "config.json"
TOKENIZER = "tokenizer.json"
SPECIAL_TOKENS = "special_tokens.json"

_DEFAULT_POSITIONS = 512

Backbone = str | os.PathLike[str]


@contextmanager
def silence_transformers() -> Iterator[None]:
    """Silence transformers' reports about heads that are new on purpose, and its progress bars."""
    logging = transformers.utils.logging
    level, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(level)
        if bars:
            logging.enable_progress_bar()


def _is_own_model(backbone: Backbone) -> bool:
    ready_names = [record.name for record in tourism_nlp.components("model")]
    return backbone in ready_names or is_model(Path(backbone))


@contextmanager
def _resolve_backbone(backbone: Backbone) -> Iterator[str]:
    """What `from_pretrained` accepts, for a hub name, a directory, or a ready or saved model."""
    if not _is_own_model(backbone):
        yield os.fspath(backbone)
        return
    classifier: Any = tourism_nlp.load(backbone, device="cpu").classifier
    if CONFIG not in getattr(classifier, "files", ()):
        raise InputError(f"backbone={str(backbone)!r} is not an electra, bert or roberta model.")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as temp_directory:
        directory = Path(temp_directory, "model")
        save_pretrained(classifier.network().model, rebuild_tokenizer(classifier.files), directory)
        yield str(directory)


@contextmanager
def _translate_load_errors(backbone: Backbone) -> Iterator[None]:
    """Raise `InputError` with the innermost cause, which transformers wraps, and its remedy."""
    try:
        yield
    except Exception as error:  # Each weight and tokenizer format has its own exception classes.
        root: BaseException = error
        while root.__cause__:
            root = root.__cause__
        cause = f"{type(root).__name__}: {str(root).strip().partition(chr(10))[0].rstrip('.')}"
        path = Path(backbone)
        if isinstance(root, pickle.UnpicklingError):
            remedy = (
                "torch cannot safely read its pytorch_model.bin, which is damaged or predates "
                "torch 1.6. Use a copy of the model that has model.safetensors."
            )
        elif not path.is_dir() and (
            path.is_absolute() or len(path.parts) > 2 or _is_local(backbone)
        ):
            cause, remedy = "no such directory", "Give a hub name or an existing directory."
        elif not path.is_dir():
            remedy = (
                "Check the name, set HF_ENDPOINT to a mirror that you can reach, give a local "
                "directory, or start from a ready model, which needs no download, such as "
                "backbone='electra-zh'."
            )
        elif any(path.glob("*.model")) and not (path / TOKENIZER).exists():
            remedy = "It has no tokenizer.json. To convert its own: pip install sentencepiece."
        else:
            remedy = "A file may be missing, truncated or a Git LFS pointer. Download it again."
        raise InputError(
            f"The backbone {str(backbone)!r} could not be loaded ({cause[:200]}). {remedy}"
        ) from error


def _is_local(backbone: Backbone) -> bool:
    return not isinstance(backbone, str) or backbone.startswith((".", "~"))


def load_tokenizer(backbone: Backbone) -> Any:
    """The fast tokenizer of `backbone`."""
    with (
        silence_transformers(),
        _resolve_backbone(backbone) as source,
        _translate_load_errors(backbone),
    ):
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
    if len(tokenizer) <= len(tokenizer.all_special_tokens) or not tokenizer.is_fast:
        raise InputError(f"The backbone {str(backbone)!r} has no tokenizer.json or vocab.txt.")
    return tokenizer


def knows_case_or_accents(backbone: Backbone) -> bool:
    """Whether `backbone` was trained on text with capitals or accents, judging by its tokens."""
    if _is_own_model(backbone):
        return tourism_nlp.load(backbone, "cpu").preprocessor.clean("Más") == "Más"
    tokenizer = load_tokenizer(backbone)
    for raw, normalized in (("The", "the"), ("más", "mas")):
        ids, normalized_ids = tokenizer([raw, normalized], add_special_tokens=False)["input_ids"]
        if ids != normalized_ids and tokenizer.unk_token_id not in ids:
            return True
    return False


def load_backbone(
    backbone: Backbone, auto_class: str, **settings: Any
) -> tuple[Any, Any, set[str]]:
    """The model of `backbone`, its tokenizer, and the names of the weights that it lacks."""
    with silence_transformers(), _resolve_backbone(backbone) as source:
        with _translate_load_errors(backbone):
            model, report = getattr(transformers, auto_class).from_pretrained(
                source,
                trust_remote_code=False,
                dtype=torch.float32,
                attn_implementation="eager",
                output_loading_info=True,
                **settings,
            )
        tokenizer = load_tokenizer(source)
    missing = set(report["missing_keys"])
    if any("embeddings.word_embeddings" in name for name in missing):
        raise InputError(f"The weights of {str(backbone)!r} do not fit its config.json.")
    return model, tokenizer, missing


def check_destination(directory: Path) -> None:
    """Raise `InputError` if `directory` is a file or is not empty."""
    if directory.exists() and (directory.is_file() or any(directory.iterdir())):
        raise InputError(f"{directory} exists and is not empty. Choose a new directory.")


def save_pretrained(model: Any, tokenizer: Any, directory: Path) -> None:
    """Write a standard transformers directory, atomically."""
    check_destination(directory)
    for parameter in model.parameters():
        parameter.data = parameter.data.contiguous()
    with atomic_write(directory) as temp_directory, silence_transformers():
        model.save_pretrained(temp_directory)
        tokenizer.save_pretrained(temp_directory)


def get_frame(tokenizer: Any) -> Frame:
    """The special tokens that a tokenizer puts around one text."""
    encoding = tokenizer("a", return_special_tokens_mask=True)
    ids, special = encoding["input_ids"], encoding["special_tokens_mask"]
    first, after_last = special.index(0), len(ids) - special[::-1].index(0)
    return Frame(tuple(ids[:first]), tuple(ids[after_last:]), tokenizer.pad_token_id or 0)


def get_max_positions(config: Any) -> int:
    """How many tokens the encoder has positions for."""
    count = getattr(config, "max_position_embeddings", None) or 0
    with torch.device("meta"), silence_transformers():
        encoder = transformers.AutoModel.from_config(copy.deepcopy(config), trust_remote_code=False)
    table = getattr(getattr(encoder, "embeddings", None), "position_embeddings", None)
    # RoBERTa and its relatives number their positions from the padding id up.
    if (padding_id := getattr(table, "padding_idx", None)) is not None:
        count -= padding_id + 1
    return int(count) if count > 0 else _DEFAULT_POSITIONS


def serialize_backbone(config: Any, tokenizer: Any) -> dict[str, bytes]:
    """The files from which `rebuild_model` and `rebuild_tokenizer` work offline."""
    settings = {key: value for key, value in config.to_dict().items() if not key.startswith("_")}
    special = {name: str(token) for name, token in tokenizer.special_tokens_map.items()}
    return {
        CONFIG: json.dumps(settings, indent=1).encode(),
        TOKENIZER: tokenizer.backend_tokenizer.to_str().encode(),
        SPECIAL_TOKENS: json.dumps(special).encode(),
    }


def rebuild_model(files: Mapping[str, bytes]) -> Any:
    """An untrained sequence classifier of the saved shape."""
    # Private keys can name attention kernels that transformers would download and run.
    settings = {k: v for k, v in json.loads(files[CONFIG]).items() if not k.startswith("_")}
    return transformers.AutoModelForSequenceClassification.from_config(
        transformers.AutoConfig.for_model(**settings),
        trust_remote_code=False,
        dtype=torch.float32,
        attn_implementation="eager",
    )


def rebuild_tokenizer(files: Mapping[str, bytes]) -> Any:
    """The saved tokenizer, as transformers holds one."""
    from tokenizers import Tokenizer

    special = json.loads(files[SPECIAL_TOKENS])
    return transformers.PreTrainedTokenizerFast(
        tokenizer_object=Tokenizer.from_str(files[TOKENIZER].decode()),
        split_special_tokens=True,  # A literal "[SEP]" in a review stays text.
        **{name: token for name, token in special.items() if name.endswith("_token")},
    )
