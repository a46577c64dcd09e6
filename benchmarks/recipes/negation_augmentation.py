"""Labelled clauses with a negator inserted. Beside the originals, they teach negation."""

import random
import re

_SWAP_SIGNS = str.maketrans("+-", "-+")
_UNSUITABLE = {
    "zh": r"[不没无别未难，；]|.{15}",
    "es": r"(?i)\b(?:no|ni|nunca|sin|nada|poco|pero)\b|[,;]|.{60}",
    "en": r"(?i)\b(?:no|not|never|without|nothing|but|and)\b|n['’]?t\b|[,;]|.{60}",
}
# The signs that a rule reverses, the pattern that it applies to, and the replacements of `at`.
_RULES = {
    "zh": [
        (
            "+-",
            r"(?:真的?)?(?P<at>非常|特别|十分|超级|比较|相当|很|挺|蛮|太|有点)",
            "不,不,不是很,不太,并不,一点都不,一点也不,不算,没那么,不怎么,算不上,也不是特别,没有到很",
        ),
        (
            "+-",
            r"(?<![很常别挺太得分])(?P<at>)(?:值得|推荐|喜欢|满意|后悔|失望|好玩|好吃|划算|方便|干净)",
            "不,不,不太,并不,根本不",
        ),
    ],
    "es": [
        ("+-", r"\b(?P<at>muy|bastante|demasiado|s[uú]per) ", "nada,poco,para nada"),
        (
            "+",
            r"(?i)(?P<at>)\b(?:(?:me|nos) \w+[oó]|(?:l[oa] )?recomiendo|volver(?:[ií]a|[eé]|emos)"
            r"|es|son|era|fue|est[aá]n?|estaba|estuvo|vale)\b",
            "no ,no ,no ,tampoco ",
        ),
    ],
    "en": [
        (
            "+-",
            r"\b(?:is|are|was|were) (?P<at>very|really|so|too|quite|extremely|super) ",
            "not,not at all,not very,never,not that,far from",
        ),
        ("+", r"\b(?:is|are|was|were|would|will) (?P<at>)(?!very|really|so |def)", "not "),
    ],
}


def negate_clauses(
    clauses: list[tuple[str, str]], language: str, rng: random.Random
) -> list[tuple[str, str]]:
    """Return the label and text of each short clause with a negator added and its sign reversed."""
    negated = []
    for label, text in clauses:
        if re.search(_UNSUITABLE[language], text):
            continue
        for signs, pattern, negators in _RULES[language]:
            matches = list(re.finditer(pattern, text))
            if label[0] in signs and len(matches) == 1:
                start, end = matches[0].span("at")
                changed = text[:start] + rng.choice(negators.split(",")) + text[end:]
                negated.append((label.translate(_SWAP_SIGNS), changed))
    return negated
