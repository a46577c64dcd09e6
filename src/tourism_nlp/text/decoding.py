"""The one place where a user's bytes become text."""

import codecs
import io
import json
import os
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tourism_nlp.errors import InputError

_SUPPORTED = "ascii utf-8 utf-8-sig utf-16 utf-16-le utf-16-be gb18030 big5 cp1252".split()  # noqa: SIM905
_CODEC_NAMES = {"ascii": "utf-8", "big5hkscs": "cp950"}
_SUGGESTIONS = "utf-8, gb18030, cp950 (Big5), big5hkscs, utf-16 or cp1252"
_SAMPLE_BYTES = 1_000_000
# chardet scores a right guess above 0.01, and a codec that merely accepts the bytes near 0.
_MIN_CONFIDENCE = 0.005


def _decode_euro_sign(error: UnicodeError) -> tuple[str, int]:
    """Windows writes the euro sign in GBK as 0x80, which Python's codecs reject."""
    if not isinstance(error, UnicodeDecodeError) or error.encoding not in ("gb18030", "gbk"):
        raise error
    if error.object[error.start] == 0x80:
        return "€", error.start + 1
    raise error


codecs.register_error("tourism_nlp.strict", _decode_euro_sign)


def detect_encoding(path: Path, requested: str | None, name: str) -> str:
    """Return `requested`, or else the codec of `path`. Error messages call the file `name`."""
    if requested is not None:
        try:
            io.TextIOWrapper(io.BytesIO(), requested)
        except LookupError:
            raise InputError(f"--encoding {requested} is unknown. Try {_SUGGESTIONS}.") from None
        return requested
    import chardet

    with path.open("rb") as file:
        # ASCII says nothing about the encoding, so the sample starts where it ends.
        blocks = iter(lambda: file.read(_SAMPLE_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii() or b"\0" in block), b"")
        sample += file.read(_SAMPLE_BYTES + 1)
    result = chardet.detect(
        sample,
        max_bytes=2 * _SAMPLE_BYTES,
        include_encodings=_SUPPORTED,
        no_match_encoding=None,
        compat_names=False,
    )
    if result["encoding"] is None:
        raise InputError(f"{name} does not look like text. If it is, give its --encoding.")
    if result["confidence"] < _MIN_CONFIDENCE:
        raise InputError(f"The encoding of {name} is unclear. Give --encoding {_SUGGESTIONS}.")
    return _CODEC_NAMES.get(result["encoding"], result["encoding"])


@contextmanager
def open_text(path: Path, encoding: str, name: str) -> Iterator[io.TextIOWrapper]:
    """Open a file past its byte-order mark, with line ends as written and strict decoding."""
    try:
        with path.open(encoding=encoding, errors="tourism_nlp.strict", newline="") as file:
            if file.read(1) != "\ufeff":
                file.seek(0)
            yield file
    except UnicodeError:
        raise InputError(
            f"{name} is not valid {encoding} throughout. Give its encoding with --encoding, "
            f"such as {_SUGGESTIONS}."
        ) from None


def read_text(path: str | os.PathLike[str], encoding: str | None = None) -> str:
    """A whole text file, in any supported encoding, with every line end as `\\n`."""
    file_path, name = Path(path).expanduser(), str(path)
    if not file_path.is_file():
        raise InputError(f"There is no file {name}.")
    with open_text(file_path, detect_encoding(file_path, encoding, name), name) as file:
        return file.read().replace("\r\n", "\n").replace("\r", "\n")


def read_json(path: str | os.PathLike[str]) -> Any:
    """A JSON file. A repeated key is refused, because only its last value would be kept."""

    def reject_duplicate_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        for key, count in Counter(key for key, _ in pairs).most_common(1):
            if count > 1:
                raise InputError(f"{path} names {key!r} twice. Merge the two.")
        return dict(pairs)

    try:
        return json.loads(read_text(path), object_pairs_hook=reject_duplicate_keys)
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}.") from None
