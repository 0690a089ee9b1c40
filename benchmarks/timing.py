"""How the benchmarks take a time."""

import gc
import time


def cpu_seconds(work):
    """With the garbage collector on, as users have it, but without an earlier run's garbage."""
    gc.collect()
    start = time.process_time()
    work()
    return time.process_time() - start


def best_seconds(works, repeats):
    """The works, by name, take turns, so that a busy moment hits them alike."""
    best = dict.fromkeys(works, float("inf"))
    for _ in range(repeats):
        for name, work in works.items():
            best[name] = min(best[name], cpu_seconds(work))
    return best
