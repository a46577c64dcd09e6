"""A batch's opinions on each aspect, from a model's probabilities and from keywords.

An aspect has one of three sources: an `aspect:` task, which judges the whole review; a `clause:`
task, which says whether a clause is about the aspect; or keywords, which do the same.
"""

from collections.abc import Callable, Mapping, Sequence
from functools import cache

import numpy as np

from tourism_nlp import registry
from tourism_nlp.aspects import verdicts
from tourism_nlp.aspects.frames import Columns
from tourism_nlp.aspects.keywords import DEFAULT_ASPECTS, AspectKeywords
from tourism_nlp.aspects.matcher import KeywordMatcher
from tourism_nlp.errors import InputError
from tourism_nlp.labels import (
    ASPECT_PREFIX,
    CLAUSE_PREFIX,
    CLAUSE_SENTIMENT,
    OPINION_CLASSES,
    Label,
    find_sentiment_task,
    get_opinion_matrix,
)
from tourism_nlp.language import Language
from tourism_nlp.text import Clauses

Probabilities = Mapping[str, np.ndarray]
Scorer = Callable[[list[str], Sequence[str]], Probabilities]
"""Returns the probabilities of the given texts for the given tasks."""


def get_aspect_tasks(classes: Mapping[str, Sequence[Label]]) -> dict[str, str]:
    """`{aspect: task}` for a model's learned aspects. `aspect:` tasks take precedence."""
    return {
        task.removeprefix(prefix): task
        for prefix in (CLAUSE_PREFIX, ASPECT_PREFIX)
        for task in classes
        if task.startswith(prefix) and task != CLAUSE_SENTIMENT
    }


def sort_aspects(names: Sequence[str]) -> list[str]:
    """The distinct `names`: the default aspects in their order, then the others."""
    return list(dict.fromkeys([*(name for name in DEFAULT_ASPECTS if name in names), *names]))


class OpinionExtractor:
    """Builds the opinion and clause tables for one model and one set of aspects.

    Args:
        classes: The labels of each of the model's tasks.
        language: Supplies the keywords of the model's aspects that it has not learned.
        model_aspects: The model's own aspects that are to be reported.
        keywords: The user's aspects. They override `model_aspects` of the same name.
        with_clauses: Whether to build the clause table.
    """

    def __init__(
        self,
        classes: Mapping[str, Sequence[Label]],
        language: Language,
        model_aspects: Sequence[str],
        keywords: Sequence[AspectKeywords],
        with_clauses: bool,
    ) -> None:
        self.classes, self.with_clauses = classes, with_clauses
        user_aspects = [name for group in keywords for name in group]
        self.aspects = list(dict.fromkeys([*model_aspects, *user_aspects]))
        if not self.aspects:
            raise InputError(f"The language {language.name!r} has no aspect words; pass aspects.")
        remaining = set(model_aspects) - set(user_aspects)
        learned = get_aspect_tasks(classes)
        self.tasks = {name: task for name, task in learned.items() if name in remaining}
        self.review_tasks = [t for t in self.tasks.values() if t.startswith(ASPECT_PREFIX)]
        self.matchers = [build_matcher(group, language) for group in keywords]
        if remaining - set(learned):
            self.matchers.insert(0, get_default_matcher(language))
        self.sentiment_task = None
        if with_clauses or len(self.review_tasks) < len(self.aspects):
            rating_names = language.column_names.get("rating", ())
            self.sentiment_task = find_sentiment_task(classes, rating_names)
            if self.sentiment_task is None:
                raise InputError(
                    "Aspects need a model whose labels are negative, neutral and positive, or "
                    f"stars in a task named 'rating' or 'sentiment'. This one has {dict(classes)}."
                )

    def extract(
        self, clauses: Clauses, reviews: Probabilities, in_context: Probabilities, score: Scorer
    ) -> tuple[Columns, Columns]:
        """The columns of the opinion table and, if requested, of the clause table.

        Args:
            clauses: The clauses of the batch.
            reviews: Each review's probabilities for `review_tasks`.
            in_context: What `predict_clauses` gave for each clause, or an empty mapping.
            score: Scores clauses on their own, for the tasks that `in_context` lacks.
        """
        has_keyword = {
            name: column
            for matcher in self.matchers
            for name, column in zip(
                matcher.aspects, matcher.find_aspects(clauses.texts).T, strict=True
            )
            if name not in self.tasks
        }
        scores, sentiments = self._score_clauses(clauses, has_keyword, in_context, score)
        has_opinion = 1 - sentiments[:, verdicts.NONE]
        relevances, results = [], []
        for name in self.aspects:
            task = self.tasks.get(name, "")
            if task.startswith(ASPECT_PREFIX):
                matrix = get_opinion_matrix(task, self.classes[task])
                opinions = scores[task] @ matrix
                relevance = 1 - opinions[:, verdicts.NONE]
                result = verdicts.select_evidence(reviews[task] @ matrix, opinions, clauses.rows)
            else:
                # An opinion on one aspect is no more probable than an opinion on anything.
                relevance = np.minimum(
                    scores[task][:, -1] if task else has_keyword[name], has_opinion
                )
                result = verdicts.aggregate_clauses(relevance, sentiments, clauses.rows)
            relevances.append(relevance)
            results.append(result)
        clause_columns: Mapping[str, np.ndarray] = {}
        if self.with_clauses:
            clause_columns = self._get_clause_columns(clauses, sentiments, relevances)
        return self._get_opinion_columns(clauses, results), clause_columns

    def _score_clauses(
        self, clauses: Clauses, has_keyword: Probabilities, in_context: Probabilities, score: Scorer
    ) -> tuple[Probabilities, np.ndarray]:
        """Each clause's probabilities by task, and its general opinion."""
        sentiment_task = self.sentiment_task
        is_separate = CLAUSE_SENTIMENT not in in_context
        tasks = [task for task in self.tasks.values() if task not in in_context]
        indices = np.arange(len(clauses))
        if not tasks and not self.with_clauses and has_keyword:
            indices = np.flatnonzero(np.any(list(has_keyword.values()), axis=0))
        if sentiment_task and is_separate:
            tasks.append(sentiment_task)
        scores = {task: np.zeros((len(clauses), len(self.classes[task]))) for task in tasks}
        if tasks and len(indices):
            distinct: dict[str, int] = {}
            inverse = [
                distinct.setdefault(clauses.texts[i], len(distinct)) for i in indices.tolist()
            ]
            for task, probabilities in score(list(distinct), tasks).items():
                scores[task][indices] = probabilities[inverse]
        if sentiment_task and is_separate:
            matrix = get_opinion_matrix(sentiment_task, self.classes[sentiment_task])
            sentiments = scores[sentiment_task] @ matrix
        else:
            unused = np.zeros((len(clauses), len(OPINION_CLASSES)))
            sentiments = in_context.get(CLAUSE_SENTIMENT, unused)
        return {**in_context, **scores}, sentiments

    def _get_opinion_columns(self, clauses: Clauses, results: list[verdicts.Verdicts]) -> Columns:
        indices, labels, confidences = map(np.concatenate, zip(*results, strict=True))
        counts = [len(result.labels) for result in results]
        return {
            "row": clauses.rows[indices],
            "aspect": np.repeat(np.array(self.aspects, object), counts),
            "sentiment": np.array(OPINION_CLASSES, object)[labels],
            "confidence": confidences,
            "evidence": np.array(clauses.texts, object)[indices],
            "start": clauses.starts[indices],
            "end": clauses.ends[indices],
        }

    def _get_clause_columns(
        self, clauses: Clauses, sentiments: np.ndarray, relevances: list[np.ndarray]
    ) -> Columns:
        threshold = np.full(len(clauses), verdicts.MIN_RELEVANCE)
        best = np.argmax([*relevances, threshold], axis=0)
        return {
            "row": clauses.rows,
            "start": clauses.starts,
            "end": clauses.ends,
            "clause": np.array(clauses.texts, object),
            **dict(zip(OPINION_CLASSES, sentiments.T, strict=True)),
            "aspect": np.array([*self.aspects, None], object)[best],
        }


def build_matcher(keywords: AspectKeywords, language: Language) -> KeywordMatcher:
    preprocessor = registry.get_component("preprocessor", language.default_preprocessor).build({})
    return KeywordMatcher(keywords, keywords.noise_words, preprocessor, language.spaced)


@cache
def get_default_matcher(language: Language) -> KeywordMatcher:
    keywords = AspectKeywords({name: list(words) for name, words in language.aspect_words.items()})
    return build_matcher(keywords, language)
