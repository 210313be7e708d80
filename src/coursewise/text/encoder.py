"""A sentence-transformers model, which brings knowledge from outside the catalogue and can bridge languages."""

from dataclasses import dataclass, replace
from functools import cache, cached_property
from pathlib import Path
from threading import Lock
from typing import Any, Self

import numpy as np
import polars as pl

from coursewise import progress
from coursewise.data.arrays import Floats, Ints, unit_rows
from coursewise.data.rows import put
from coursewise.errors import InputError, require_extra
from coursewise.text.pipeline import plain
from coursewise.text.tally import texts_of

# An encoder finds something close to any string. A query must be closer to a course than it is to these.
_GIBBERISH = (
    "asdfghjkl",
    "qwrtpsdf zxcvb",
    "xkcdq vvbnm jjj",
    "zzzzqqq",
    "8f3k2 9921 x7",
    "???",
    "龘靐齉爩",
    "啊啊哦额呃",
)
_BATCH = 256
_ONE_AT_A_TIME = Lock()  # a tokenizer cannot be shared by threads


@dataclass(frozen=True)
class Encoding:
    name: str
    vectors: Floats  # unit rows; zeros for a course without text
    gibberish: Floats

    @cached_property
    def _shared(self) -> Floats:
        """What all courses share, which tells none apart."""
        shared: Floats = 0.9 * self.vectors.mean(axis=0)
        return shared

    def centred(self) -> Floats:
        return unit_rows(self.vectors - self._shared * self.vectors.any(axis=1, keepdims=True))

    @cached_property
    def _centred(self) -> Floats:
        return self.centred()

    def match(self, text: str) -> tuple[Floats, Floats]:
        """For each course: how much closer `text` is to it than to gibberish, from 0 to 1; and the centred cosine."""
        query = _encode(self.name, [plain(text)])[0]
        floor = float(np.clip((self.gibberish @ query).max(), 0.3, 0.999))
        sureness = np.clip((self.vectors @ query - floor) / (1 - floor), 0, 1)
        return sureness, self._centred @ unit_rows(query - self._shared)

    def with_courses(self, rows: Ints, courses: pl.DataFrame) -> Self:
        return replace(self, vectors=put(self.vectors, rows, _course_vectors(self.name, courses[rows])))


def encode_courses(name: str, courses: pl.DataFrame) -> Encoding:
    name = str(Path(name).resolve()) if Path(name).is_dir() else name
    return Encoding(name, _course_vectors(name, courses), _encode(name, list(_GIBBERISH)))


def _course_vectors(name: str, courses: pl.DataFrame) -> Floats:
    size, texts = len(courses), texts_of(courses, ())
    titles, prose = ([plain(text).strip() for text in part] for part in (texts[:size], texts[size : 2 * size]))
    wholes = [". ".join(filter(None, pair)) for pair in zip(titles, prose, strict=True)]
    vectors = _encode(name, titles + wholes)
    return unit_rows(0.5 * vectors[:size] + vectors[size:])


def _encode(name: str, texts: list[str]) -> Floats:
    """Unit vectors; zeros for an empty text. Texts of like length go together, which saves padding."""
    distinct = sorted(set(texts), key=lambda text: (len(text), text))
    batches = [distinct[start : start + _BATCH] for start in range(0, len(distinct), _BATCH)]
    with _ONE_AT_A_TIME:
        model = _load(name)
        shown = progress.track(batches, "Encoding course text") if len(batches) > 1 else batches
        vectors = np.vstack([model.encode(batch, show_progress_bar=False) for batch in shown], dtype=np.float32)
    vectors[[not text for text in distinct]] = 0
    places = {text: place for place, text in enumerate(distinct)}
    return unit_rows(vectors)[[places[text] for text in texts]]


@cache
def _load(name: str) -> Any:
    require_extra("neural", "sentence_transformers", "A text encoder")
    from sentence_transformers import SentenceTransformer

    try:
        return SentenceTransformer(name)
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise InputError(
            f"Cannot load the encoder {name!r}: {reason} Give a sentence-transformers model's name or folder."
        ) from error
