"""An exact map from integers to integers, with vectorized lookups."""

import numpy as np

_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class PerfectHashMap:
    """One probe per lookup, with a key comparison, so there are no collisions.

    Keys are hashed into small buckets, and each bucket draws multipliers until one sends all of
    its keys to free slots. `keys` are distinct 64-bit integers; `values` are distinct and positive.
    """

    def __init__(self, keys: np.ndarray, values: np.ndarray) -> None:
        if duplicate_count := len(keys) - len(np.unique(keys, sorted=False)):
            raise ValueError(f"{duplicate_count} n-gram keys are listed twice")
        bits = max(1, len(keys).bit_length())
        self._bucket_shift, self._slot_shift = np.uint64(64 - bits), np.uint64(63 - bits)
        self._multipliers = np.ones(1 << bits, np.uint64)
        self._values = np.zeros(2 << bits, np.int64)
        self._keys = np.zeros(values.max(initial=0) + 1, np.uint64)
        self._keys[values] = keys.view(np.uint64)
        self._insert_keys(keys.view(np.uint64), values)

    def lookup_keys(self, keys: np.ndarray) -> np.ndarray:
        """Return the value of each of `keys`, or 0 where it is absent."""
        keys = keys.view(np.uint64)
        values = self._values.take(self._get_slots(keys), mode="clip")
        values *= self._keys.take(values, mode="clip") == keys
        return values

    def _get_buckets(self, hashes: np.ndarray) -> np.ndarray:
        return (hashes >> self._bucket_shift).view(np.int64)

    def _get_slots(self, keys: np.ndarray) -> np.ndarray:
        hashes = keys * _GOLDEN_RATIO
        hashes *= self._multipliers.take(self._get_buckets(hashes), mode="clip")
        hashes >>= self._slot_shift
        return hashes.view(np.int64)

    def _insert_keys(self, keys: np.ndarray, values: np.ndarray) -> None:
        rng = np.random.default_rng(0)
        buckets = self._get_buckets(keys * _GOLDEN_RATIO)
        sizes = np.bincount(buckets)[buckets]
        slot_owners = np.zeros(len(self._values), np.int64)
        has_collision = np.zeros(len(self._multipliers), bool)
        # The largest buckets go first, while most slots are free.
        for size in np.unique(sizes)[::-1]:
            pending = np.flatnonzero(sizes == size)
            while len(pending):
                active = buckets[pending]
                self._multipliers[active] = rng.integers(0, 2**64, len(active), np.uint64) | 1
                slots = self._get_slots(keys[pending])
                slot_owners[slots] = pending
                is_taken = (slot_owners[slots] != pending) | (self._values[slots] != 0)
                has_collision[active] = False
                has_collision[active[is_taken]] = True
                is_inserted = ~has_collision[active]
                self._values[slots[is_inserted]] = values[pending[is_inserted]]
                pending = pending[~is_inserted]
