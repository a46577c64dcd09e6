"""Feature words: the things that reviews talk about."""

from tourism_nlp_neural.features.discovery import find_feature_words
from tourism_nlp_neural.features.lexicon import FeatureWords

__all__ = ["FeatureWords", "find_feature_words"]
