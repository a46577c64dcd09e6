"""Synthetic reviews, for tests and benchmarks that have no data."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

__all__ = ["ReviewTemplates"]


@dataclass(frozen=True)
class ReviewTemplates:
    """The phrases from which reviews in one language are generated.

    Attributes:
        subjects: Noun phrases, such as "the view".
        opinions: Five lists of predicates, for 1 to 5 stars, such as "was awful".
        facts: Clauses without an opinion, each with `{}` for a number.
        word_separator: Joins a subject to its predicate.
        clause_separator: Joins clauses.
        typical_clause_count: The value of `clauses` that gives the length of real reviews.
    """

    subjects: Sequence[str]
    opinions: Sequence[Sequence[str]]
    facts: Sequence[str]
    word_separator: str = " "
    clause_separator: str = ", "
    typical_clause_count: float = 18

    def generate(
        self, count: int, seed: int = 0, clauses: float = 3
    ) -> tuple[list[str], list[int]]:
        """Return `count` reviews and their stars, which cycle from 1 to 5.

        The stars can be learned from a few dozen rows. Lengths are log-normal, as real ones are,
        with a mean of about `clauses` clauses.
        """
        rng = random.Random(seed)

        def generate_opinion(stars: int) -> str:
            subject = rng.choice(self.subjects)
            return subject + self.word_separator + rng.choice(self.opinions[stars - 1])

        def generate_review(stars: int) -> str:
            parts = [generate_opinion(stars)] + [
                generate_opinion(stars)
                if rng.random() < 0.5
                else rng.choice(self.facts).format(rng.randint(2, 99))
                for _ in range(round(rng.lognormvariate(-0.32, 0.8) * (clauses - 1)))
            ]
            rng.shuffle(parts)
            return self.clause_separator.join(parts)

        ratings = [row % 5 + 1 for row in range(count)]
        return [generate_review(stars) for stars in ratings], ratings
