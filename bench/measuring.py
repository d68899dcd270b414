"""Clocks, a memory gauge, and the comparison of answers."""

import datetime
import math
import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Callable, Optional, Sequence, TypeVar

Result = TypeVar("Result")
Rows = Sequence[Sequence[Any]]

MEMORY_SAMPLE_SECONDS = 0.01
FLOAT_TOLERANCE = 1e-9


def timed(action: Callable[[], Result]) -> tuple[float, Result]:
    start = time.perf_counter()
    result = action()
    return time.perf_counter() - start, result


def with_peak_memory(process: int, action: Callable[[], Result]) -> tuple[Optional[int], Result]:
    """The most private memory, in bytes, that a process holds during action; None off Linux.

    It is sampled, because the kernel's own high-water mark also counts shared buffers.
    """
    status = Path(f"/proc/{process}/status")
    if not status.exists():
        return None, action()
    finished = threading.Event()

    def watch() -> int:
        peak = 0
        while True:
            [kilobytes] = re.findall(r"RssAnon:\s*(\d+)", status.read_text())
            peak = max(peak, int(kilobytes) * 1024)
            if finished.wait(MEMORY_SAMPLE_SECONDS):
                return peak

    with ThreadPoolExecutor(1) as thread:
        watcher = thread.submit(watch)
        try:
            result = action()
        finally:
            finished.set()
        return watcher.result(), result


def _same_value(left: Any, right: Any) -> bool:
    if left is None or right is None:
        return left is right
    if isinstance(left, float) or isinstance(right, float):
        return math.isclose(left, right, rel_tol=FLOAT_TOLERANCE)
    if isinstance(left, datetime.date) and type(left) is not type(right):
        # Some releases of DuckDB truncate a timestamp to a date.
        return bool(left.timetuple() == right.timetuple())
    return bool(left == right)


def same_answer(left: Rows, right: Rows) -> bool:
    return len(left) == len(right) and all(
        len(first) == len(second) and all(map(_same_value, first, second))
        for first, second in zip(left, right)
    )
