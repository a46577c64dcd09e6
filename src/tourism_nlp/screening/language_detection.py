"""Assigning texts to installed languages, and finding the languages of a corpus."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from tourism_nlp import registry
from tourism_nlp.errors import InputError
from tourism_nlp.language import Language
from tourism_nlp.text import Ragged
from tourism_nlp.text.language_identification import LANGUAGE_CODES, NO_WORDS, identify_languages

UNASSIGNED = -1

_DETECTION_SAMPLE_SIZE = 200
_TRAINING_SAMPLE_SIZE = 1000
_MAX_SAMPLED_CHARACTERS = 2000
_MIN_TRAINING_FRACTION = 0.01
_MAX_TRAINING_LANGUAGES = 5
_MAX_WITHHELD_FRACTION = 0.03


class _BareLanguage(Language):
    """A language that has no plugin, so that only the language identifier knows it."""

    def __init__(self, code: str) -> None:
        vars(self)["name"] = code


class LanguageGroup(Language):
    """Screens for several languages: a text may be in any, and may be the filler of any.

    Args:
        members: The languages, the most frequent first.
        check_foreign: If false, no text is foreign.
    """

    def __init__(self, members: Sequence[Language], check_foreign: bool = True) -> None:
        self.members = members
        self.check_foreign = check_foreign

    def is_foreign(self, texts: list[str], code_points: Ragged) -> np.ndarray:
        is_foreign = np.full(len(texts), self.check_foreign)
        for member in self.members:
            rows = np.flatnonzero(is_foreign)
            is_foreign[rows] = _test_foreign(member, texts, rows)
        return is_foreign

    def is_filler(self, texts: list[str], code_points: Ragged) -> np.ndarray:
        return np.any([member.is_filler(texts, code_points) for member in self.members], axis=0)


def _test_foreign(language: Language, texts: list[str], rows: np.ndarray) -> np.ndarray:
    selected = [texts[row] for row in rows.tolist()]
    if not selected:
        return np.zeros(0, bool)
    return language.is_foreign(selected, Ragged.from_texts(selected))


def resolve_language(code: str) -> Language:
    """Return the language of `code`: an installed one, or else one that the identifier knows."""
    is_installed = any(record.name == code for record in registry.components("language"))
    if code in LANGUAGE_CODES and not is_installed:
        return _BareLanguage(code)
    return registry.get_language(code)


def combine_languages(codes: Sequence[str]) -> Language | None:
    """Return what screens for all of `codes`, or `None` if there are none."""
    members = list({member.name: member for member in map(resolve_language, codes)}.values())
    return LanguageGroup(members) if len(members) > 1 else next(iter(members), None)


def assign_languages(
    texts: list[str],
    code_points: Ragged,
    languages: Sequence[Language],
    main_language: str | None = None,
) -> np.ndarray:
    """Return each text's index in `languages`, or `UNASSIGNED`.

    The language identifier chooses by score, and gives texts without words to `main_language`.
    A language that overrides `is_foreign` can refuse a text. One that the identifier does not know
    is offered the texts that are left, and as `main_language` all texts in its kind of script.
    """
    codes = [language.name for language in languages]
    identified = identify_languages(texts, code_points, main_language, codes)
    # The last element is for NO_WORDS.
    indices = [codes.index(code) if code in codes else UNASSIGNED for code in LANGUAGE_CODES]
    assigned = np.array([*indices, UNASSIGNED])[identified]
    for index, language in enumerate(languages):
        if language.name not in LANGUAGE_CODES:
            is_offered = (assigned == UNASSIGNED) & (identified != NO_WORDS)
            if language.name == main_language:
                same_script = [other.spaced == language.spaced for other in languages]
                is_offered = np.array([*same_script, True])[assigned]
            rows = np.flatnonzero(is_offered)
            assigned[rows[~_test_foreign(language, texts, rows)]] = index
        elif type(language).is_foreign is not Language.is_foreign:
            rows = np.flatnonzero(assigned == index)
            assigned[rows[_test_foreign(language, texts, rows)]] = UNASSIGNED
    return assigned


def count_languages(texts: list[str], languages: Sequence[Language]) -> np.ndarray:
    """Return how many of `texts` are in each of `languages`. Those without words do not count."""
    prefixes = [text[:_MAX_SAMPLED_CHARACTERS] for text in texts]
    assigned = assign_languages(prefixes, Ragged.from_texts(prefixes), languages)
    return np.bincount(assigned[assigned != UNASSIGNED], minlength=len(languages))


def _sample_texts(texts: list[str], size: int) -> list[str]:
    """Return the beginnings of up to `size` of `texts`, chosen reproducibly."""
    rows = np.sort(np.random.default_rng(0).choice(len(texts), min(size, len(texts)), False))
    return [texts[row][:_MAX_SAMPLED_CHARACTERS] for row in rows.tolist()]


def detect_language(texts: list[str]) -> Language | None:
    """Return the installed language of over half of the texts that have words, if there is one."""
    languages = registry.get_languages()
    sample = _sample_texts(texts, _DETECTION_SAMPLE_SIZE)
    counts = count_languages(sample, languages)
    with_words = np.sum(identify_languages(sample, Ragged.from_texts(sample)) != NO_WORDS)
    return languages[int(counts.argmax())] if 2 * counts.max(initial=0) > with_words else None


def detect_training_languages(texts: list[str], expected: str | None) -> list[str]:
    """Return the codes of the languages of at least 1% of `texts`, the most frequent first.

    The result is empty if screening for those languages would withhold labels from the texts
    themselves, as for a language that neither the identifier nor a plugin knows.

    Args:
        texts: The training texts.
        expected: The language of their preprocessor, if it has one.
    """
    sample = _sample_texts(texts, _TRAINING_SAMPLE_SIZE)
    code_points = Ragged.from_texts(sample)
    installed = {language.name for language in registry.get_languages()}
    if expected in installed - set(LANGUAGE_CODES):
        codes = [str(expected)]
    else:
        # Without a prior, short texts of the main language scatter over its neighbors.
        main_codes = _rank_codes(identify_languages(sample, code_points))[:1]
        codes = main_codes and _rank_codes(identify_languages(sample, code_points, *main_codes))
    language = combine_languages(codes)
    if language is None or len(codes) > _MAX_TRAINING_LANGUAGES:
        return []
    return (
        codes if language.is_foreign(sample, code_points).mean() <= _MAX_WITHHELD_FRACTION else []
    )


def _rank_codes(indices: np.ndarray) -> list[str]:
    counts = Counter(indices[indices != NO_WORDS].tolist())
    min_count = _MIN_TRAINING_FRACTION * len(indices)
    return [LANGUAGE_CODES[index] for index, count in counts.most_common() if count >= min_count]


def get_default_preprocessor(texts: list[str]) -> str:
    """The name of the default preprocessor for the texts' language."""
    language = detect_language(texts)
    return language.default_preprocessor if language else "plain"


def get_default_model(language: Language | None) -> str:
    """The name of a language's default model."""
    if language is None or not language.default_model:
        raise InputError("No ready model reads these texts. Name a model with --model.")
    return language.default_model
