"""Text input: conversion to strings, ragged arrays, file decoding and word lists."""

from tourism_nlp.text.clauses import Clauses
from tourism_nlp.text.conversion import MAX_CHARACTERS, as_list, as_texts, is_missing
from tourism_nlp.text.decoding import read_json, read_text
from tourism_nlp.text.lexicons import WordList, read_lexicon_lines, read_words
from tourism_nlp.text.ragged import Ragged, get_batch_slices, get_lengths

__all__ = [
    "MAX_CHARACTERS",
    "Clauses",
    "Ragged",
    "WordList",
    "as_list",
    "as_texts",
    "get_batch_slices",
    "get_lengths",
    "is_missing",
    "read_json",
    "read_lexicon_lines",
    "read_text",
    "read_words",
]
