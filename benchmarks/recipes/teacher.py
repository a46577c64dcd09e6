"""Soft targets for the reviews that have stars but no opinion label.

The teacher is linear, and also reads each review's title and stars, which a ready model never
sees. The reviews on which it is unsure have labels in benchmarks/labels.
"""

from pathlib import Path

import numpy as np
import polars as pl
import scipy.sparse
from corpora import SENTIMENT_TARGETS, Corpus
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression

import tourism_nlp

_KEY = ["source", "row"]
_STAR_FEATURE_SCALE = 0.5
_STAR_TARGET_WEIGHT = 0.5
_MAX_FEATURES = 150_000


def load_scores(corpus: Corpus, directory: Path) -> pl.DataFrame:
    """Return `corpus.reviews` with their scores, which are cached in `directory`."""
    path = directory / "scores.parquet"
    if not path.exists():
        score_reviews(corpus).write_parquet(path)
    scores = pl.read_parquet(path, columns=[*_KEY, "sentiment", "stars"])
    return corpus.reviews.join(scores, _KEY, maintain_order="left")


def score_reviews(corpus: Corpus) -> pl.DataFrame:
    """Return the key of each review with the distributions `sentiment` and `stars`."""
    rows = corpus.reviews
    joined = rows.select(pl.concat_str("title", "text", separator=" . ", ignore_nulls=True))
    texts = tourism_nlp.preprocessor(corpus.language).clean_batch(joined.to_series().to_list())
    analyzer = "char" if corpus.language == "zh" else "word"
    vectorizer = TfidfVectorizer(
        analyzer=analyzer,
        ngram_range=(1, 2),
        min_df=4,
        max_features=_MAX_FEATURES,
        sublinear_tf=True,
        dtype=np.float32,
    )
    features = vectorizer.fit_transform(texts)
    stars = rows["rating"].fill_null(0).to_numpy()
    one_hot = np.eye(6, dtype=np.float32)[stars]
    with_stars = scipy.sparse.hstack([features, one_hot * _STAR_FEATURE_SCALE], "csr")
    is_labelled = rows["label"].is_not_null().to_numpy()
    labels = [np.argmax(SENTIMENT_TARGETS[label[0]]) for label in rows["label"].drop_nulls()]
    sentiment = _fit_model(with_stars[is_labelled], labels, 0.2).predict_proba(with_stars)
    # Stars are noisy, so the rating target is half what a regularized model expects.
    expected = _fit_model(features[stars > 0], stars[stars > 0], 1.0).predict_proba(features)
    rating = (1 - _STAR_TARGET_WEIGHT) * expected + _STAR_TARGET_WEIGHT * one_hot[:, 1:]
    return rows.select(_KEY).with_columns(sentiment=sentiment, stars=rating)


def _fit_model(features: scipy.sparse.csr_matrix, labels: object, penalty: float) -> object:
    return LogisticRegression(alpha=penalty, max_iter=200, tol=3e-4).fit(features, labels)
