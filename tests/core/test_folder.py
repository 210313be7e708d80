import json
import subprocess
import sys
import zlib
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import coursewise
from coursewise.search.index import build_search
from coursewise.training import from_text


@pytest.fixture
def saved(blend, tmp_path):
    blend.save(tmp_path / "model")
    return tmp_path / "model"


@pytest.fixture(scope="module")
def other():
    return coursewise.fit(coursewise.read(courses=pl.DataFrame({"course_id": ["A"], "title": ["Archery"]})))


def test_a_folder_holds_only_open_formats(saved):
    assert {path.suffix for path in saved.rglob("*") if path.is_file()} == {".json", ".lock", ".npy", ".parquet"}


@pytest.mark.parametrize("pattern", ["manifest.json", "*/*.npy", "*/*.parquet"])
@pytest.mark.parametrize("harm", [lambda data: data[: len(data) // 2], lambda data: data[:-40] + b"7" + data[-39:]])
def test_a_damaged_file_is_refused(saved, pattern, harm):
    path = max(saved.glob(pattern), key=lambda path: path.stat().st_size)
    path.write_bytes(harm(path.read_bytes()))
    with pytest.raises(coursewise.ModelError, match="damaged"):
        coursewise.load(saved)


def test_a_missing_file_or_folder_is_refused(saved):
    next(saved.glob("*/*.npy")).unlink()
    with pytest.raises(coursewise.ModelError, match="is missing"):
        coursewise.load(saved)
    with pytest.raises(coursewise.ModelError, match="no model"):
        coursewise.load(saved / "elsewhere")


def test_a_newer_format_is_refused(saved):
    manifest = json.loads((saved / "manifest.json").read_text())
    (saved / "manifest.json").write_text(json.dumps(manifest | {"format": 99}))
    with pytest.raises(coursewise.ModelError, match="newer Coursewise"):
        coursewise.load(saved)


@pytest.mark.parametrize("name", ["thesis.txt", "manifest.json"])
def test_a_folder_that_is_no_model_is_left_alone(other, tmp_path, name):
    (tmp_path / name).write_text("{}")
    for place in (tmp_path, tmp_path / name):
        with pytest.raises(coursewise.ModelError, match="not a Coursewise model"):
            other.save(place)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "{}")]


@pytest.mark.parametrize(
    ("fault", "raised"), [(KeyboardInterrupt, KeyboardInterrupt), (OSError, coursewise.ModelError)]
)
def test_a_failed_save_leaves_the_earlier_model(blend, other, saved, monkeypatch, fault, raised):
    def fail(*args, **kwargs):
        raise fault

    before = sorted(saved.rglob("*"))
    monkeypatch.setattr(np, "save", fail)
    with pytest.raises(raised):
        other.save(saved)
    assert sorted(saved.rglob("*")) == before
    assert coursewise.load(saved).recommend("L7") == blend.recommend("L7")


def test_an_open_model_outlives_its_files(blend, other, saved):
    opened = coursewise.load(saved)
    other.save(saved)
    assert len(list(saved.glob("parts-*"))) == 1
    assert coursewise.load(saved).summary.courses == 1
    assert opened.recommend("L7") == blend.recommend("L7")
    assert opened.data.enrolments.equals(blend.data.enrolments)


@pytest.mark.parametrize("method", ["blend", "content"])
def test_serving_loads_no_training_code(saved, sample, method):
    if method != "blend":
        coursewise.fit(sample, method).save(saved)
    # Numba imports scipy.linalg, which in some versions brings scipy.sparse.
    script = "import sys, scipy.linalg; before = set(sys.modules); import coursewise; "
    script += f"coursewise.load({str(saved)!r}).recommend('L7'); print(*sys.modules.keys() - before)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "coursewise.ranking.network" in loaded
    assert not {"coursewise.training", "gensim", "pydantic", "scipy.sparse", "sqlalchemy", "torch"} & set(loaded)


def test_a_save_over_a_named_one_yields_to_a_later_save(blend, other, tmp_path):
    first = other.save(tmp_path)
    second = other.save(tmp_path, over=first)
    with pytest.raises(coursewise.ModelError, match="Another model"):
        blend.save(tmp_path, over=first)
    assert [path.name for path in tmp_path.glob("parts-*")] == [second]
    assert coursewise.load(tmp_path).summary.courses == 1


def test_a_save_removes_only_its_own_earlier_files(other, tmp_path):
    other.save(tmp_path)
    (tmp_path / "parts-to-order").mkdir()
    other.save(tmp_path)
    assert (tmp_path / "parts-to-order").exists()


@pytest.mark.parametrize("module", ["os", "coursewise.record.saved"])
def test_a_cache_can_name_only_fitted_classes(other, tmp_path, module):
    other.save(tmp_path)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    body = json.dumps(manifest["model"]).replace("coursewise.ranking.scorer", module)
    manifest |= {"model": json.loads(body), "checksum": zlib.crc32(body.encode())}
    (tmp_path / "manifest.json").write_text(json.dumps(manifest))
    with pytest.raises(coursewise.ModelError, match="damaged"):
        coursewise.load(tmp_path)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the process's maps")
def test_an_open_model_holds_none_of_its_files(saved):
    opened = coursewise.load(saved)
    assert opened.recommend("L7")
    assert str(saved) not in Path("/proc/self/maps").read_text()


def test_what_a_fit_leaves_for_later_is_built_by_the_save(sample, tmp_path, monkeypatch):
    built = []
    monkeypatch.setattr(from_text, "build_search", lambda *given: built.append(build_search(*given)) or built[-1])
    model = coursewise.fit(sample, "popular")
    model.recommend_many()
    assert not built
    model.save(tmp_path)
    assert coursewise.load(tmp_path).search("calculus") == model.search("calculus") != []
    assert len(built) == 1
