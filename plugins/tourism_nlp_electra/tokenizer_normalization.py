"""Putting a preprocessor's normalization into a tokenizer, which then takes raw text."""

import sys
import unicodedata
from collections.abc import Callable, Iterator
from typing import Any

from tokenizers import Regex, normalizers

from tourism_nlp import InputError, Preprocessor, registry

_PROBE_TEXTS = [
    "¡PÉSIMO servicio!! 👎 No volvería",
    "服務態度很差，不會再來👎",
    "It wasn’t GOOD 👍",
]
_GENERATED_PROBE_COUNT = 10


def add_normalization(tokenizer: Any, preprocessor: Preprocessor) -> None:
    """Make `tokenizer` give raw text the ids that it now gives `preprocessor.clean(text)`.

    Raises:
        InputError: `preprocessor.get_replacements()` does not reproduce `clean`.
    """
    backend = tokenizer.backend_tokenizer

    def encode(texts: list[str]) -> list[list[int]]:
        return [row.ids for row in backend.encode_batch(texts, add_special_tokens=False)]

    texts = list(_PROBE_TEXTS)
    for language in registry.get_languages():
        if language.review_templates:
            texts += language.review_templates.generate(_GENERATED_PROBE_COUNT)[0]
    expected, steps = encode(preprocessor.clean(texts)), []
    for step in preprocessor.get_replacements():
        pairs = _list_character_replacements(step, encode) if callable(step) else [step]
        steps += [normalizers.Replace(Regex(pattern), content) for pattern, content in pairs]
    if steps:
        backbone_normalizer = [] if backend.normalizer is None else [backend.normalizer]
        backend.normalizer = normalizers.Sequence([*steps, *backbone_normalizer])
    if encode(texts) != expected:
        raise InputError(
            f"A tokenizer cannot reproduce the preprocessor {type(preprocessor).__name__}. Export "
            "with include_preprocessor=False (--no-preprocessor), and give the exported model the "
            "output of model.preprocessor.clean(texts)."
        )


def _list_character_replacements(
    replace: Callable[[str], str], encode: Callable[[list[str]], list[list[int]]]
) -> Iterator[tuple[str, str]]:
    """One pattern for each result of `replace`, matching the characters that give it."""
    groups: dict[str, list[int]] = {}
    for code in range(sys.maxunicode + 1):
        character = chr(code)
        is_assigned = unicodedata.category(character) not in ("Cn", "Cs")
        if is_assigned and (result := replace(character)) != character:
            groups.setdefault(result, []).append(code)
    # Each pattern is a pass over the text, so one unknown token is not replaced by another.
    for result in [result for result in groups if not result.isascii()]:
        new_ids, *old_ids = encode([result, *map(chr, groups[result])])
        if new_ids and all(ids == new_ids for ids in old_ids):
            del groups[result]
    for result, codes in groups.items():
        members = set(codes)
        firsts = [code for code in codes if code - 1 not in members]
        lasts = [code for code in codes if code + 1 not in members]
        ranges = (rf"\x{{{a:x}}}-\x{{{b:x}}}" for a, b in zip(firsts, lasts, strict=True))
        yield f"[{''.join(ranges)}]", result
