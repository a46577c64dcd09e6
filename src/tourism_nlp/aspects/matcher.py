"""Finding keywords in a batch of texts, with a trie that advances at all positions at once."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from tourism_nlp.preprocessing import Preprocessor
from tourism_nlp.text import Ragged

__all__ = ["KeywordMatcher"]

_CODE_POINT_BITS = 21
_PLURAL_SUFFIXES = ("s", "es")


class KeywordMatcher:
    """Matches keywords in any spelling that `preprocessor` normalizes to the same form.

    A match that lies inside a longer match is dropped, so a noise word hides its keywords.

    Args:
        keywords: The words and phrases of each aspect.
        noise_words: Words that are never reported, even if `keywords` has them.
        preprocessor: Normalizes both the keywords and the texts.
        spaced: Whether a match must be whole words. It may then have a plural suffix.
    """

    def __init__(
        self,
        keywords: Mapping[str, Sequence[str]],
        noise_words: Iterable[str],
        preprocessor: Preprocessor,
        spaced: bool,
    ) -> None:
        self.preprocessor, self.spaced, self.aspects = preprocessor, spaced, list(keywords)
        entries: dict[str, list[tuple[str, str]]] = {}
        for aspect, words in keywords.items():
            for word, form in zip(words, self.normalize_texts(words), strict=True):
                entries.setdefault(form, []).append((word.strip(), aspect))
        entries |= {form: [] for form in self.normalize_texts(list(noise_words))}
        entries.pop("", None)
        if spaced:
            plurals = {f + s: pairs for s in _PLURAL_SUFFIXES for f, pairs in entries.items()}
            entries = plurals | entries
        self.entries = list(entries.values())
        """For each entry index, its `(keyword, aspect)` pairs. A noise word has none."""
        self._entry_aspects = np.zeros((len(entries), len(keywords)), bool)
        for index, pairs in enumerate(self.entries):
            self._entry_aspects[index, [self.aspects.index(aspect) for _, aspect in pairs]] = True
        self._build_trie(list(entries))

    def normalize_texts(self, texts: Sequence[str]) -> list[str]:
        """The form in which keywords and texts are compared."""
        return [" ".join(text.lower().split()) for text in self.preprocessor.clean(texts)]

    def find_aspects(self, texts: Sequence[str]) -> np.ndarray:
        """A boolean matrix with a row per text and a column per aspect."""
        rows, entries = self.find_entries(texts)
        match_indices, columns = np.nonzero(self._entry_aspects[entries])
        has_aspect = np.zeros((len(texts), len(self.aspects)), bool)
        has_aspect[rows[match_indices], columns] = True
        return has_aspect

    def find_entries(
        self, texts: Sequence[str], *, use_segmenter: bool = False
    ) -> tuple[np.ndarray, np.ndarray]:
        """The row and the entry index of each match, in reading order.

        With `use_segmenter`, a match in an unspaced language must be whole words according to
        `preprocessor.word_spans`, or two or more characters inside one word.
        """
        normalized = self.normalize_texts(texts)
        # No normalized keyword holds a newline, so each walk ends at the end of its text.
        joined = Ragged.from_texts([f"{text}\n" for text in normalized])
        starts, ends, entries = self._walk_trie(joined.values)
        if use_segmenter and not self.spaced:
            keep = self._respects_words(normalized, joined, starts, ends)
            starts, ends, entries = starts[keep], ends[keep], entries[keep]
        order = np.lexsort((-ends, starts))
        order = order[np.diff(np.maximum.accumulate(ends[order]), prepend=-1) > 0]
        return joined.get_row_indices(starts[order]), entries[order]

    def _build_trie(self, forms: list[str]) -> None:
        """An edge is `node << 21 | code point`. Node 0 is the root."""
        children: dict[int, int] = {}
        leaves = []
        for form in forms:
            node = 0
            for character in form:
                edge = node << _CODE_POINT_BITS | ord(character)
                node = children.setdefault(edge, len(children) + 1)
            leaves.append(node)
        self._node_entries = np.full(len(children) + 1, -1)
        self._node_entries[leaves] = np.arange(len(leaves))
        sentinel = (np.iinfo(np.int64).max, 0)
        self._edges, self._children = np.array([*sorted(children.items()), sentinel]).T.copy()

    def _walk_trie(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The start, end and entry index of every occurrence in `codes`, overlaps included."""
        is_boundary = np.ones(len(codes), bool)
        if self.spaced:
            is_boundary = ~np.strings.isalnum(codes.view("U1"))
        starts = np.flatnonzero(np.roll(is_boundary, 1))
        ends, nodes = starts, np.zeros(len(starts), np.int64)
        matches = [np.empty((3, 0), np.int64)]
        while len(starts):
            edges = nodes << _CODE_POINT_BITS | codes[ends]
            indices = np.searchsorted(self._edges, edges)
            alive = self._edges[indices] == edges
            starts, ends, nodes = starts[alive], ends[alive] + 1, self._children[indices[alive]]
            entries = self._node_entries[nodes]
            is_match = (entries >= 0) & is_boundary[ends]
            matches.append(np.stack([starts[is_match], ends[is_match], entries[is_match]]))
        starts, ends, entries = np.hstack(matches)
        return starts, ends, entries

    def _respects_words(
        self, texts: list[str], joined: Ragged, starts: np.ndarray, ends: np.ndarray
    ) -> np.ndarray:
        is_edge = np.zeros(len(joined.values), bool)
        for row in np.unique(joined.get_row_indices(starts)).tolist():
            is_edge[joined.offsets[row] + np.ravel(self.preprocessor.word_spans(texts[row]))] = True
        word_indices = np.cumsum(is_edge)
        is_inside = (word_indices[starts] == word_indices[ends - 1]) & (ends - starts > 1)
        return np.asarray((is_edge[starts] & is_edge[ends]) | is_inside)
