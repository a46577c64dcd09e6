"""Reviews joined from labelled clauses, whose targets follow from how they were joined."""

import random
from collections.abc import Callable

from corpora import SENTIMENT_TARGETS, Corpus, Distribution, Example, parse_aspects

Part = tuple[str | None, str]
"""The label and text of a clause, or `None` and the text between two clauses."""

_OPPOSITE = {"+": "-", "-": "+"}
# Without a verdict the overall sentiment is open, so these targets also weigh less.
_LEANING: dict[str, Distribution] = {"-": (0.25, 0.22, 0.03), "+": (0.03, 0.19, 0.28)}

_CONNECTIVES = {
    "zh": {
        "and": ["，", "，", "，", "。", " ", "！", "，而且", "；"],
        "then": ["，", "，", "。"],
        "unpunctuated": ["", "", "但", "可是", "，", " "],
        "but": ["，但是", "，但", "，不过", "，可是", "。但是", "，可", "，然而", "但是", "。不过"],
        "although": ["虽然", "虽说", "尽管"],
        "yet": ["，但是", "，但", "，不过", "，"],
        "only": ["，就是", "，只是", "，虽然", "，唯一的不足是", "，哪怕"],
        "so": ["，", "，", "。", "，总之", "，总的来说", "，所以", "，反正"],
        "end": ["", "", "。", "。", "！", "！！", "…", "啊", "~"],
    },
    "es": {
        "and": [", ", ", ", ". ", ". ", " y ", "; ", ", además "],
        "then": [", ", ". ", ". ", " y "],
        "unpunctuated": [" y ", " y ", " y ", " pero ", ", ", " "],
        "but": [", pero ", " pero ", ", pero ", ". Sin embargo, ", ". Pero ", "; aun así, "],
        "although": ["aunque ", "a pesar de que ", "si bien ", "pese a que "],
        "yet": [", "],
        "only": [", aunque ", ", a pesar de que ", ", eso sí, ", ", lo único es que "],
        "so": [", ", ". ", ". ", ", así que ", ". En resumen, ", ", la verdad "],
        "end": ["", "", ".", ".", "!", "!!", "..."],
    },
    "en": {
        "and": [", ", ", ", ". ", ". ", " and ", "; ", ", plus "],
        "then": [", ", ". ", ". ", " and "],
        "unpunctuated": [" and ", " and ", " and ", " but ", ", ", " "],
        "but": [", but ", " but ", ", but ", ". However, ", ". But ", "; still, ", ", yet "],
        "although": ["although ", "even though ", "while ", "though "],
        "yet": [", "],
        "only": [", although ", ", even though ", ", even if ", ", the only thing is "],
        "so": [", ", ". ", ". ", ", so ", ". Overall, ", ". All in all, ", ", honestly "],
        "end": ["", "", ".", ".", "!", "!!", "..."],
    },
}
_EMOJI = {
    "+": "👍😍😊🥰❤💯👏😁🤩😄🎉👌😘💕😃🥳🙌😋💖😀☺🤗",
    "-": "😡👎😠🤬😤🤮😞💩😒🙄😩😖🤢💔😔😫☹😣😓😑😕😟😢",
}
_DECORATIONS = ["★", "☆", "♪", "~", "～", "*", "【】", "-", "#", "→", "..."]


class ReviewSynthesizer:
    """Joins model-written and real labelled clauses into reviews."""

    def __init__(self, corpus: Corpus, rng: random.Random) -> None:
        self.rng, self.connectives = rng, _CONNECTIVES[corpus.language]
        max_length = 20 if corpus.language == "zh" else 80
        real = corpus.clauses.select("label", "text").rows()
        self.written = _group_by_kind(corpus.read_examples("clauses"))
        self.real = _group_by_kind([row for row in real if len(row[1]) <= max_length])

    def generate_reviews(self, count: int) -> list[Example]:
        """Return `count` reviews with sentiment, aspect and clause targets."""
        weights: dict[Callable[[str], tuple[list[Part], Distribution | None]], int] = {
            self._join_agreeing: 12,
            self._join_opinion_with_facts: 10,
            self._join_contrast_with_verdict: 20,
            self._join_contrast: 4,
            self._join_two_opinions: 16,
            self._join_verdict_with_reservation: 5,
            self._join_facts: 9,
            self._join_neutral: 3,
            self._repeat_opinion: 4,
            self._add_emoji: 6,
            self._add_decoration: 3,
            self._join_narrative: 4,
        }
        patterns = self.rng.choices(list(weights), list(weights.values()), k=count)
        return [self._build_example(*pattern(self.rng.choice("+-"))) for pattern in patterns]

    def _build_example(self, parts: list[Part], sentiment: Distribution | None) -> Example:
        text, clauses, aspects = "", [], {}
        for label, part in [*parts, self._pick_connective("end")]:
            if label:
                clauses.append((len(text), label))
                for letter, sign in parse_aspects(label).items():
                    aspects[letter] = sign if aspects.get(letter, sign) == sign else "="
            text += part
        return Example(text, sentiment, aspects, clauses=clauses)

    def _pick_connective(self, kind: str) -> Part:
        return None, self.rng.choice(self.connectives[kind])

    def _pick_clause(self, kind: str, real_fraction: float = 0.5) -> Part:
        use_real = self.rng.random() < real_fraction and kind in self.real
        return self.rng.choice((self.real if use_real else self.written)[kind])

    def _pick_verdict(self, sign: str) -> Part:
        return self._pick_clause(sign, real_fraction=0.15)

    def _pick_detail(self, sign: str) -> Part:
        return self._pick_clause(f"{sign}aspect")

    def _pick_opinion(self, sign: str) -> Part:
        return self.rng.choice([self._pick_verdict, self._pick_detail])(sign)

    def _pick_facts(self, min_count: int, max_count: int) -> list[Part]:
        return [self._pick_clause("0", 0.35) for _ in range(self.rng.randint(min_count, max_count))]

    def _join_clauses(self, clauses: list[Part], kind: str = "then") -> list[Part]:
        return [part for clause in clauses for part in (clause, self._pick_connective(kind))][:-1]

    def _join_opposed(self, before: Part, after: list[Part]) -> list[Part]:
        if self.rng.random() < 0.25:
            return [self._pick_connective("although"), before, self._pick_connective("yet"), *after]
        return [before, self._pick_connective("but"), *after]

    def _join_agreeing(self, sign: str) -> tuple[list[Part], Distribution]:
        opinions = [self._pick_opinion(sign) for _ in range(self.rng.randint(2, 3))]
        return self._join_clauses(opinions, "and"), SENTIMENT_TARGETS[sign]

    def _join_opinion_with_facts(self, sign: str) -> tuple[list[Part], Distribution]:
        kind = self.rng.choice([sign, f"{sign}aspect"])
        clauses = [*self._pick_facts(1, 2), self._pick_clause(kind, 0)]
        order = self.rng.choice([1, 1, -1])
        return self._join_clauses(clauses[::order]), SENTIMENT_TARGETS[sign]

    def _join_contrast_with_verdict(self, sign: str) -> tuple[list[Part], Distribution]:
        after = [self._pick_verdict(sign)]
        if self.rng.random() < 0.6:
            after = [self._pick_detail(sign), self._pick_connective("so"), *after]
        parts = self._join_opposed(self._pick_detail(_OPPOSITE[sign]), after)
        return parts, SENTIMENT_TARGETS[sign]

    def _join_contrast(self, sign: str) -> tuple[list[Part], Distribution]:
        before = self._pick_detail(_OPPOSITE[sign])
        return self._join_opposed(before, [self._pick_detail(sign)]), _LEANING[sign]

    def _join_two_opinions(self, sign: str) -> tuple[list[Part], Distribution]:
        details = [self._pick_detail(sign), self._pick_detail(_OPPOSITE[sign])]
        return self._join_clauses(details, "unpunctuated"), (0.06, 0.21, 0.03)

    def _join_verdict_with_reservation(self, _: str) -> tuple[list[Part], Distribution]:
        parts = [self._pick_verdict("+"), self._pick_connective("only"), self._pick_detail("-")]
        return parts, (0.01, 0.1, 0.49)

    def _join_facts(self, _: str) -> tuple[list[Part], Distribution]:
        return self._join_clauses(self._pick_facts(1, 3)), SENTIMENT_TARGETS["0"]

    def _join_neutral(self, _: str) -> tuple[list[Part], Distribution]:
        clauses = [self._pick_clause(kind) for kind in (self.rng.choice(["0", "=aspect"]), "=")]
        return self._join_clauses(clauses), SENTIMENT_TARGETS["="]

    def _repeat_opinion(self, sign: str) -> tuple[list[Part], Distribution]:
        clause = self._pick_clause(self.rng.choice([sign, f"{sign}aspect"]), 0.1)
        return self._join_clauses([clause] * self.rng.randint(2, 4)), SENTIMENT_TARGETS[sign]

    def _add_emoji(self, sign: str) -> tuple[list[Part], Distribution]:
        emoji = self.rng.choices(self.rng.sample(_EMOJI[sign], 2), k=self.rng.randint(1, 4))
        before = self.rng.choice([[], [], [self._pick_opinion(sign)], self._pick_facts(1, 1)])
        return [*before, (sign, "".join(emoji))], SENTIMENT_TARGETS[sign]

    def _add_decoration(self, sign: str) -> tuple[list[Part], Distribution]:
        label, text = self.rng.choice([self._pick_opinion(sign)] * 3 + self._pick_facts(1, 1))
        symbol = (None, self.rng.choice(_DECORATIONS) * self.rng.randint(1, 3))
        if self.rng.random() < 0.05:
            # Cleaning leaves nothing of this, and the network must then have no opinion.
            return [(None, "🙏")], SENTIMENT_TARGETS["0"]
        return [symbol, (label, text), symbol], SENTIMENT_TARGETS[label[0]]

    def _join_narrative(self, sign: str) -> tuple[list[Part], Distribution]:
        facts = self._pick_facts(4, 22)
        if self.rng.random() < 0.35:
            return self._join_clauses(facts), SENTIMENT_TARGETS["0"]
        ending = [self._pick_opinion(sign) for _ in range(self.rng.randint(0, 2))]
        parts = self._join_clauses([*facts, *ending, self._pick_verdict(sign)])
        return parts, SENTIMENT_TARGETS[sign]


def _group_by_kind(clauses: list[Part]) -> dict[str, list[Part]]:
    """Group `clauses` by sign, with `aspect` appended for those that are about one."""
    groups: dict[str, list[Part]] = {}
    for label, text in clauses:
        kind = f"{label[0]}aspect" if parse_aspects(label) else label[0]
        groups.setdefault(kind, []).append((label, text))
    return groups
