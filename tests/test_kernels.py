import subprocess
import sys
import time

import numba
import pytest

import coursewise
from coursewise import compiling, kernels
from coursewise.kernels import kernel


def test_a_kernel_runs_where_no_cache_can_be_kept(monkeypatch):
    monkeypatch.setattr("numba.core.caching.CacheImpl._locator_classes", [])

    def double(number):
        return 2 * number

    with pytest.raises(RuntimeError, match="no locator"):
        numba.njit(cache=True)(double)
    assert kernel(double)(21) == 42


def test_annotations_give_the_signature_of_each_kernel_that_is_compiled_ahead(sample):
    model = coursewise.fit(sample)
    model.recommend_many(["L1", "L2"], reasons=True)
    model.recommend("L7", interests="robots")
    used = {name: one for name, one in compiling.ahead() if one.signatures}
    assert len(used) > 15
    assert [name for name, one in used.items() if compiling.signature_of(one) not in one.signatures] == []
    for _, one in compiling.ahead():  # a wrong annotation on an unused kernel would stop the rest
        one.compile(compiling.signature_of(one))


def test_another_process_compiles_ahead_and_does_not_outlive_the_block(monkeypatch, tmp_path):
    def double(number):
        return 2 * number

    started, start = [], subprocess.Popen
    monkeypatch.setattr(subprocess, "Popen", lambda line, **more: started.append(start(line, **more)) or started[-1])
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    with compiling.compiling_ahead():  # this compiles its probe, unless it is in the cache
        pass
    started.clear()
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(kernels, "CORES", 3)
    monkeypatch.setattr(kernels, "CACHED", [])
    monkeypatch.setattr(compiling._Launcher, "started", False)
    with compiling.compiling_ahead():
        assert not started
        kernel(double)(1)
        while not list(tmp_path.rglob("network.*.nbi")):
            assert started[1].poll() is None
            time.sleep(0.05)
    assert [process.returncode is not None for process in started] == [True, True]


SOLVING = """
import numpy as np
from coursewise.kernels import kernel
from coursewise.signals.ridge import conjugate_gradient, solver_scratch

@kernel
def solve(gram, size, scratch):
    conjugate_gradient(gram, gram[size][:size], np.float32(1), np.float32(0), scratch)

rows, scratch = np.random.default_rng(0).random((100, 100), np.float32), solver_scratch(100)
solve(rows @ rows.T, 99, scratch)
print(hash(tuple(scratch[0, :99].tolist())))
"""


def test_a_kernel_rounds_alike_when_just_compiled_and_when_loaded_from_the_cache(tmp_path):
    (script := tmp_path / "solving.py").write_text(SOLVING)
    compiled, loaded = (subprocess.check_output([sys.executable, script]) for _ in range(2))
    assert compiled == loaded
