"""Compile kernels on the spare cores during the first fit after an install.

Numba compiles one function at a time in a process. So further processes compile the kernels that the fit needs later,
taking the argument types from their annotations, and the fit finds them in Numba's cache.
"""

import gc
import subprocess
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from importlib import import_module
from subprocess import DEVNULL
from typing import Annotated, Any, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba.core import event

from coursewise import kernels

_MOST_PROCESSES = 3
# Modules or packages, in the order in which their kernels are compiled. The slowest comes first, so that two processes
# never work on it at once. The fit itself starts at the other end of its own kernels.
_FOR_THE_FIT = (
    "ranking.shortlist",
    "ranking.network",
    "methods.adam",
    "signals",
    "curriculum.compiled",
    "methods.linear",
)
_FOR_REQUESTS = ("ranking.arrangement", "ranking.suitability", "text.keywords", "graph", "explain")
_FOR_SOME_DATA = ("ranking.arrangement:find_sources", "signals.sequence")
_AHEAD = (*_FOR_THE_FIT, *_FOR_REQUESTS, *_FOR_SOME_DATA)


class _Launcher(event.Listener):  # type: ignore[misc]
    """Starts the processes if anything has to be compiled, and only once."""

    started = False

    def __init__(self, running: ExitStack) -> None:
        self._running = running

    def on_start(self, compiling: Any) -> None:
        if _Launcher.started or compiling.data["dispatcher"] not in kernels.CACHED:
            return
        _Launcher.started = True
        count = min(kernels.CORES - 1, _MOST_PROCESSES)
        for number in range(count):
            command = [sys.executable, "-P", "-m", __name__, str(number), str(count)]
            with suppress(OSError):  # where no process may start, the fit compiles everything itself
                process = subprocess.Popen(command, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL)
                self._running.callback(self._running.enter_context(process).kill)

    def on_end(self, compiling: Any) -> None:
        pass


@kernels.kernel
def _probe() -> None:
    """If even this has to be compiled, the cache is empty, and the processes can start at once."""


@contextmanager
def compiling_ahead() -> Iterator[None]:
    """No process outlives the block. Whatever they have not reached is compiled on its first call, as usual."""
    with ExitStack() as running, event.install_listener("numba:compile", _Launcher(running)):
        _probe()
        yield


def ahead() -> list[tuple[str, Any]]:
    """The name of each kernel that is worth compiling ahead, and the kernel."""
    for module in ("model", "signals.registry", "methods.adam", "methods.linear"):
        import_module(f"coursewise.{module}")
    named = [(f"{kernel.__module__}:{kernel.__name__}", kernel) for kernel in reversed(kernels.CACHED)]
    turns = {
        name: turn for turn, part in enumerate(_AHEAD) for name, _ in named if name.startswith(f"coursewise.{part}")
    }
    return sorted((one for one in named if one[0] in turns), key=lambda one: turns[one[0]])


def signature_of(kernel: Any) -> tuple[Any, ...]:
    """The Numba types of the arguments, as the annotations give them."""
    hints = get_type_hints(kernel.py_func, include_extras=True)
    return tuple(numba.typeof(_example(hint)) for name, hint in hints.items() if name != "return")


def _example(hint: Any, dimensions: int = 1) -> object:
    if get_origin(hint) is Annotated:
        return _example(*get_args(hint))
    if get_origin(hint) is tuple:
        return tuple(map(_example, get_args(hint)))
    if get_args(hint):  # an array, whose innermost last argument is its type of number
        while get_args(hint):
            hint = get_args(hint)[-1]
        return np.empty((0,) * dimensions, hint)
    return hint(*map(_example, get_type_hints(hint, include_extras=True).values()))  # a number or a named tuple


if __name__ == "__main__":
    gc.disable()  # it would take an eighth of this short process's time
    own_number, processes = map(int, sys.argv[1:])
    for _, wanted in ahead()[own_number::processes]:
        wanted.compile(signature_of(wanted))
