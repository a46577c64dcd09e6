"""One spelling for Chinese text: simplified script, plain punctuation, emoji as words."""

import re
from functools import cache, partial
from typing import Any

import numpy as np

from tourism_nlp.folding import EMOJI_BY_MOOD, Folding, Normalizer, plain_form
from tourism_nlp.text import Ragged

# For each mood: its word, then the names under which chat apps paste its stickers, as in [强].
_MOODS = {
    "approval": "赞 强 強 赞 讚 点赞 鼓掌 棒 good",
    "okay": "不错 ok 胜利 耶",
    "love": "喜欢 爱心 愛心 比心 玫瑰 色 亲亲",
    "joy": "开心 呲牙 愉快 憨笑 调皮 嘿哈 得意",
    "wonder": "很棒 哇",
    "laughter": "哈哈 偷笑 笑哭 破涕为笑",
    "tasty": "好吃 馋",
    "so-so": "一般",
    "disapproval": "差评 弱 鄙视 便便",
    "anger": "愤怒 发怒 發怒 咒骂 抓狂",
    "disgust": "恶心 吐",
    "disappointment": "失望 心碎 撇嘴 衰",
    "sadness": "难过 流泪 大哭",
    "annoyance": "无语 白眼",
    "fear": "可怕 惊恐",
    "boredom": "无聊 哈欠",
}
_WORDS = {mood: names.split()[0] for mood, names in _MOODS.items()}
_STICKERS = {name: _WORDS[mood] for mood, names in _MOODS.items() for name in names.split()}
_SPECIAL = {
    **{emoji: _WORDS[mood] for mood, group in EMOJI_BY_MOOD.items() for emoji in group},
    "〜": "~",
    "⭐": "★",
    "➕": "+",
    "・": "·",
    "妳": "你",
    "牠": "它",
    "瞭": "了",
    "乾": "乾",
}

# Two characters are traditional in some words (看著, 乾淨) and simplified in others (著名, 乾隆).
_CONTEXT_PATTERNS = {
    r"著(?<![显顯名土原巨专專编編卓昭论論所]著)(?![名作称稱述者书書有])": "着",
    r"乾(?![隆坤清陵宁寧县縣元嘉州卦])": "干",
    r"\r\n": "\n",
}
_IN_CONTEXT = re.compile("|".join([*_CONTEXT_PATTERNS, r"\[(\w{1,4}?)[Rr]?\]"]))
_REPLACED = {"著": "着", "乾": "干", "\r\n": "\n"}

_PHRASES = {
    **{f"{first}覆": f"{first}复" for first in "反回答重"},
    **{f"{first}畫": f"{first}划" for first in "計規企策"},
    **{f"藉{second}": f"借{second}" for second in "由口此機助"},
    **{f"沈{second}": f"沉{second}" for second in "浸重默迷澱悶"},
    "傢俱": "家具",
    "彷彿": "仿佛",
    "憑藉": "凭借",
    "項鍊": "项链",
    "拉鍊": "拉链",
}
"""Traditional words whose simplified form is not that of their characters, one by one."""
_PHRASE = re.compile("|".join(_PHRASES))


@cache
def _get_converter() -> Any:
    import opencc

    return opencc.OpenCC("t2s")


def _fold_character(character: str) -> str:
    if character in _SPECIAL:
        return _SPECIAL[character]
    # The main block of ideographs has no other form, and is most of what is ever asked.
    parts = character if "一" <= character <= "鿿" else plain_form(character)
    return "".join(map(_simplify_character, parts))


def _simplify_character(character: str) -> str:
    if character in _SPECIAL or character < "㐀":
        return _SPECIAL.get(character, character)
    simpler: str = _get_converter().convert(character)
    return simpler if simpler == character else _get_converter().convert(simpler)


FOLDING = Folding(_fold_character)
"""The part of normalization that needs no context."""


def _replace_match(match: re.Match[str]) -> str:
    return _STICKERS.get(match[1].lower(), match[0]) if match[1] else _REPLACED[match[0]]


def _resolve_context(text: str, convert_phrases: bool) -> str:
    text = _IN_CONTEXT.sub(_replace_match, text)
    return _PHRASE.sub(lambda match: _PHRASES[match[0]], text) if convert_phrases else text


_NEEDS_CONTEXT = np.zeros(0x10000, bool)
_NEEDS_CONTEXT[[ord(character) for character in "著乾[\r覆畫藉沈傢彿鍊"]] = True


def _find_context_rows(texts: Ragged) -> np.ndarray:
    return texts.get_row_indices(np.flatnonzero(_NEEDS_CONTEXT.take(texts.values, mode="clip")))


@cache
def get_normalizer(drop_decorations: bool, convert_phrases: bool) -> Normalizer:
    """Return the normalizer for these options of `ChinesePreprocessor`."""
    resolve = partial(_resolve_context, convert_phrases=convert_phrases)
    stickers = {rf"(?i)\[{name}r?\]": word for name, word in _STICKERS.items()}
    patterns = _CONTEXT_PATTERNS | stickers | (_PHRASES if convert_phrases else {})
    normalizer = Normalizer(FOLDING, resolve, _find_context_rows, tuple(patterns.items()))
    return normalizer.without_decorations() if drop_decorations else normalizer


normalize = get_normalizer(drop_decorations=False, convert_phrases=False)
"""Normalizes lexicons. Saved models normalize theirs again on loading, so this may not change."""
