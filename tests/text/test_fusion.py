"""The published formulas, against cases small enough to work out here."""

from math import log

import numpy as np
import pytest

from coursewise.errors import InputError

# count / words in the text × log(courses / courses that hold the word), for cat, dog, fish and bird
WEIGHTS = np.array(
    [
        [2 / 3 * log(3 / 1), 1 / 3 * log(3 / 2), 0, 0],
        [0, 1 / 3 * log(3 / 2), 2 / 3 * log(3 / 2), 0],
        [0, 0, 1 / 2 * log(3 / 2), 1 / 2 * log(3 / 1)],
    ]
)
VECTORS = np.array([[1, 0], [1, 1], [1, 2], [0, 1]])


def cosines(rows):
    unit = rows / np.linalg.norm(rows, axis=1, keepdims=True)
    return unit @ unit.T


@pytest.fixture
def pets(table):
    overviews = ["The cats, a cat and a dog", "dog fish fish", "fish bird"]
    return table(
        *({"title": title, "description": text} for title, text in zip(["Oak", "Elm", "Oak"], overviews, strict=True))
    )


@pytest.fixture
def vector_file(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("5 2\ncat 1 0\ndog 1 1\nfish 1 2\nbird 0 1\nhorse 9 9\n")
    return str(path)


def test_tfidf_is_the_unsmoothed_formula(fit, pets, similarities):
    assert similarities(fit(pets, "tfidf")) == pytest.approx(cosines(WEIGHTS), abs=1e-5)


@pytest.mark.parametrize(("weights", "alpha"), [({}, 0.7), ({"alpha": 0.2, "beta": 0.8}, 0.2)])
def test_fusion_mixes_the_two_cosines(fit, pets, vector_file, weights, alpha, similarities):
    index = fit(pets, "fusion", fusion={"vector_file": vector_file} | weights)
    expected = alpha * cosines(WEIGHTS) + (1 - alpha) * cosines(WEIGHTS @ VECTORS)
    assert similarities(index) == pytest.approx(expected, abs=1e-5)


def test_only_the_heaviest_words_make_the_semantic_vector(fit, pets, vector_file, similarities):
    index = fit(pets, "word2vec", fusion={"vector_file": vector_file, "keywords": 1})
    assert similarities(index) == pytest.approx(cosines(VECTORS[[0, 2, 3]]), abs=1e-5)


def test_the_fields_decide_what_is_compared(fit, pets):
    assert fit(pets, "tfidf", fusion={"fields": ["title"]}).neighbours.row(0)[0].tolist() == [2]


@pytest.mark.parametrize(
    "change",
    [
        {"architecture": "skip-gram"},
        {"loss": "hierarchical-softmax"},
        {"vectors": "fasttext"},
        {"dimensions": 8},
        {"epochs": 9},
        {"window": 1},
        {"min_count": 1},
    ],
)
def test_each_training_setting_takes_effect(fit, sample, change):
    courses = sample.courses.head(60)
    assert not np.array_equal(fit(courses, "fusion").vectors, fit(courses, "fusion", fusion=change).vectors)


@pytest.mark.parametrize(
    "content", [None, b"", b"not vectors", b"3 2\ncat 1 0\n", b"1 2\nhorse 1 0\n", b"\xff\xfe\x00"]
)
def test_an_unusable_vector_file_is_refused(fit, pets, tmp_path, content):
    path = tmp_path / "vectors.txt"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(InputError, match=r"fusion\.vector_file"):
        fit(pets, "fusion", fusion={"vector_file": str(path)})


def test_the_published_methods_refuse_an_encoder(fit, pets):
    with pytest.raises(InputError, match="takes no encoder"):
        fit(pets, "fusion", encoder="any")
