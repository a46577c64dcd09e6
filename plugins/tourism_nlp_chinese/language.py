"""What the core needs to know of Chinese."""

import re
from functools import cache
from pathlib import Path

import numpy as np

from tourism_nlp.language import Language
from tourism_nlp.text import Ragged
from tourism_nlp_chinese.aspect_words import ASPECT_WORDS
from tourism_nlp_chinese.export_terms import COLUMN_NAMES, EXPORT_TERMS
from tourism_nlp_chinese.normalization import FOLDING
from tourism_nlp_chinese.review_templates import REVIEW_TEMPLATES

_WHO = (
    "(?:[此该本这]位?)?(?:用户|游客|客人|顾客|客户|住客|房客|旅客|使用者|"
    "买家|评价方|网友|会员|您|ta)"
)
_NOT = "(?:[暂尚并还]时?)?(?:未|没有?|无)"
_REVIEW = "(?:点评|评价|评论|评语|留言)"
_WRITTEN = "(?:及时|按时)?(?:填写|[做作]出?|进行|发表|留下?|写下?|给出|提交|上传)?(?:任何)?"
_PLACEHOLDER_PATTERN = (
    f"(?:{_WHO}(?:很懒|太懒|比较懒)?)?(?:超时|逾期|超期|到期)?{_NOT}{_WRITTEN}"
    f"(?:(?:文字|具体|详细)?{_REVIEW}(?:内容|文字|详情)?|文字(?:内容)?)"
    # On its own, 没内容 is a complaint.
    f"|(?:{_WHO}{_NOT}{_WRITTEN}|{_NOT}填写|暂无)内容"
    f"|{_WHO}(?:很懒|太懒)(?:什么|啥)[都也]没有?(?:留下|写|说)"
    f"|(?:系统)?(?:自动|默认){{1,2}}(?:给出|给予|为)?(?:[五5]星)?(?:好评|{_REVIEW})"
    f"|[此该]?条?{_REVIEW}(?:内容)?(?:为空|已被?(?:删除|隐藏|折叠|屏蔽))"
    f"|(?:[此该本]|这)[条则]?{_REVIEW}{_NOT}(?:任何|文字|具体)?(?:内容|文字|{_REVIEW})"
    f"|{_WHO}(?:仅|只)(?:打了?分|评了?分)"
)
_FILLER = re.compile(f"(?:(?:{_PLACEHOLDER_PATTERN})[哦哟呢]?){{1,4}}")
_PLACEHOLDERS = frozenset({"无", "無", "暂无", "暫無"})
_MAX_FILLER_LENGTH = 80
_NOT_LETTERS = re.compile(r"[\W_]+")


class Chinese(Language):
    """Mandarin, in simplified or traditional script."""

    name = "zh"
    default_preprocessor = "zh"
    default_model = "electra-zh"
    spaced = False
    topic_lexicon = Path(__file__).parent / "lexicons" / "topics.toml"
    # A colon or an enumeration comma joins a topic to its verdict, so neither is a boundary.
    clause_boundary = (
        r"[\s,，﹐.．。｡!！?？;；…⋯~～〜|｜]+"
        r"|(?=但是|不[过過](?![如瘾癮分关關了])|只不[过過])(?<!只)"
    )
    aspect_words = ASPECT_WORDS
    review_templates = REVIEW_TEMPLATES
    negators = ("不", "没", "无", "未", "没有", "不是")
    false_negators = (
        *("不错", "不过", "不仅", "不但", "不管", "不愧", "不得", "不少", "不同", "不断", "不然"),
        *("无论", "无敌", "无比"),
    )
    column_names = COLUMN_NAMES
    export_terms = EXPORT_TERMS

    def is_filler(self, texts: list[str], code_points: Ragged) -> np.ndarray:
        filler = np.zeros(len(texts), bool)
        rows = np.flatnonzero(
            (code_points.lengths > 0) & (code_points.lengths <= _MAX_FILLER_LENGTH)
        )
        # Four characters from across a real review nearly always hold one that no placeholder has.
        first, span = code_points.offsets[rows, None], code_points.lengths[rows, None] - 1
        picked = code_points.values[first + span * np.arange(4) // 3]
        sample = FOLDING.code_points(Ragged.from_lengths(picked.ravel(), np.full(len(rows), 4)))
        is_real = sample.sum_rows(
            _get_non_filler_characters().take(sample.values, mode="clip"), bool
        )
        for row in rows[~is_real].tolist():
            filler[row] = _is_filler(texts[row])
        return filler


def _is_filler(text: str) -> bool:
    if text.strip(" \n。.") in _PLACEHOLDERS:
        return True
    return bool(_FILLER.fullmatch(_NOT_LETTERS.sub("", FOLDING.text(text))))


@cache
def _get_non_filler_characters() -> np.ndarray:
    table = np.zeros(0x10000, bool)
    table[ord("一") : ord("鿿") + 1] = True
    table[list(map(ord, _FILLER.pattern))] = False
    return table
