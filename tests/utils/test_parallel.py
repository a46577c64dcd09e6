import threading

from tourism_nlp.utils.parallel import map_threads


def test_map_threads_runs_concurrently_on_reused_threads():
    barrier = threading.Barrier(2, timeout=30)

    def get_thread_after_barrier(_):
        barrier.wait()
        return threading.current_thread()

    calls = [map_threads(get_thread_after_barrier, range(2), 2) for _ in range(20)]
    assert len({thread for call in calls for thread in call}) == 2


def test_map_threads_nested_call_preserves_order():
    rows = map_threads(lambda a: map_threads(lambda b: a * b, [1, 2], 2), [1, 2, 3], 2)
    assert rows == [[1, 2], [2, 4], [3, 6]]
