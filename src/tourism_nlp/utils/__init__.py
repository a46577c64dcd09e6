"""Helpers that know no model and no plugin."""

from tourism_nlp.utils.atomic import atomic_write, atomic_write_text
from tourism_nlp.utils.parallel import get_thread_count, map_threads, reuse_freed_memory
from tourism_nlp.utils.progress import progress_bar

__all__ = [
    "atomic_write",
    "atomic_write_text",
    "get_thread_count",
    "map_threads",
    "progress_bar",
    "reuse_freed_memory",
]
