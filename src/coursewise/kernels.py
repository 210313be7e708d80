"""How hot loops are compiled and spread over the cores.

Kernels are serial and release the GIL, and threads run them over slices of the work. Numba's own `parallel`
compiles several times slower, and its default thread pool aborts when two requests enter it at once.
"""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# Enough freedom to vectorise sums, while NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}


def kernel(function: F) -> F:
    """Compile `function` on its first call, and keep the machine code for later processes."""
    return cast("F", numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function))


def map_slices(work: Callable[[int, int], T], total: int, size: int) -> list[T]:
    """`work(start, stop)` over `range(total)` in slices of `size`, on every core; the results in order."""
    if total <= size:
        return [work(0, total)]
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(lambda start: work(start, min(start + size, total)), range(0, total, size)))
