"""How hot loops are compiled and spread over the cores.

Kernels are serial and release the GIL, and threads run them over slices of the work. Numba's own `parallel`
compiles several times slower, and its default thread pool aborts when two requests enter it at once.
"""

import logging
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.extending import register_jitable

logger = logging.getLogger(__name__)

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

# Enough freedom to vectorise sums, while NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz"}
_OPTIONS = {"fastmath": _FAST_MATH, "error_model": "numpy", "no_cfunc_wrapper": True, "no_rewrites": True}

CACHED: list[Any] = []  # the kernels whose machine code is kept


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why a first run is slow. Loading from the cache raises no event."""

    said = False
    outlook = "Only the first run needs this."

    def on_start(self, compiling: Any) -> None:
        if not self.said and compiling.data["dispatcher"].py_func.__module__.startswith("coursewise."):
            self.said = True
            logger.info("Compiling for this machine as the work goes on. %s", self.outlook)

    def on_end(self, compiling: Any) -> None:
        pass


_notice = _CompileNotice()
event.register("numba:compile", _notice)


def kernel(function: F) -> F:
    """For a function that Python calls. It is compiled on its first call, and the machine code is kept.

    It cannot make or return an array, so the caller passes it the output and any scratch space. Numba then counts no
    references and compiles none of NumPy's constructors, which would take a third of the first run's compiling.
    Annotate each argument exactly, with `FloatTable` and its like for more than one dimension: see `compiling`.
    """
    return _cached(function, _nrt=False)


def allocating_kernel(function: F) -> F:
    """As `kernel`, for a function that makes or returns an array or a list."""
    return _cached(function, _nrt=True)


def _cached(function: F, **options: bool) -> F:
    compiled = numba.njit(nogil=True, **_OPTIONS, **options)(function)
    try:
        compiled.enable_caching()
        CACHED.append(compiled)
    except RuntimeError:  # no folder can be written, as in a read-only container
        _notice.outlook = "Every run will, unless NUMBA_CACHE_DIR names a folder that can be written."
    return cast("F", compiled)


def inner_kernel(function: F) -> F:
    """For a function that kernels call, and that makes no array. It stays plain Python for any other caller.

    Numba would otherwise count a reference to each array on every call, which can cost more than the work.
    It is inlined, because a call to it may round one way when just compiled and another when loaded from the cache.
    """
    return cast("F", register_jitable(_nrt=False, forceinline=True, **_OPTIONS)(function))


def map_slices(work: Callable[[int, int], T], total: int, size: int) -> list[T]:
    """`work(start, stop)` over `range(total)` in slices of `size`, on every core; the results in order."""
    if total <= size:
        return [work(0, total)]
    with ThreadPoolExecutor(CORES) as pool:
        return list(pool.map(lambda start: work(start, min(start + size, total)), range(0, total, size)))
