"""Thread counts, and a shared thread pool."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import numpy as np

_THREAD_NAME_PREFIX = "tourism-nlp-worker"
_LARGE_BLOCK_BYTES = 12 << 20


def get_thread_count() -> int:
    """Return `OMP_NUM_THREADS`, which Ray and most schedulers set, or the usable core count."""
    if (limit := os.environ.get("OMP_NUM_THREADS", "")).isdecimal() and int(limit) > 0:
        return int(limit)
    # os.process_cpu_count() needs Python 3.13, and CUDA images have 3.12.
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def get_thread_environment(threads: int) -> dict[str, str]:
    """Return the variables that limit every library in a new process to `threads` threads."""
    pools = ("OMP_NUM", "MKL_NUM", "OPENBLAS_NUM", "RAYON_NUM", "POLARS_MAX")
    return {f"{pool}_THREADS": str(threads) for pool in pools}


def reuse_freed_memory() -> None:
    """Raise glibc's trim threshold, so that each batch reuses the pages of the previous one.

    glibc retains up to twice the largest block freed so far. Otherwise it returns each batch's
    arrays to the system, and the next batch page-faults them in again. No page is touched here.
    """
    np.empty(_LARGE_BLOCK_BYTES, np.uint8)


def map_threads[Item, Result](
    function: Callable[[Item], Result], items: Sequence[Item], threads: int
) -> list[Result]:
    """Map `function` over `items` in order. Faster only if `function` releases the GIL."""
    # Nested calls run inline: a worker that waited on its own pool could deadlock.
    if (
        threads < 2
        or len(items) < 2
        or threading.current_thread().name.startswith(_THREAD_NAME_PREFIX)
    ):
        return [function(item) for item in items]
    return list(_get_pool(threads, os.getpid()).map(function, items))


@cache
def _get_pool(threads: int, process_id: int) -> ThreadPoolExecutor:
    """Cached, since each thread gets its own malloc arena. `process_id` keys out forked pools."""
    return ThreadPoolExecutor(threads, _THREAD_NAME_PREFIX)
