"""What the catalogue alone says about how courses relate. It is all there is for a course that nobody has taken."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints, owners_of
from coursewise.data.links import Links
from coursewise.data.strongest import strongest
from coursewise.signals.attributes import Attributes, index_attributes
from coursewise.text.index import TextIndex

RESEMBLED = 100
ATTRIBUTE_WEIGHT = 0.4  # of sharing one attribute's rarest value, against a text similarity of 1
_MOST_HOLDERS = 500  # a commoner value finds no neighbours, which keeps the work linear


@dataclass(frozen=True)
class Content:
    text: TextIndex
    attributes: Attributes
    resembles: Links  # each course's nearest by text and attributes
    places: Floats  # of each id among all, in natural order: ids tend to follow a series, or the date of launch

    def with_course(self, row: int, courses: pl.DataFrame) -> Self:
        """After a change to this row of `courses`, or its addition."""
        course = courses[row]
        text, attributes = self.text.with_course(row, course), self.attributes.with_course(row, course)
        shares = _shares(attributes)
        own = np.zeros(len(attributes.rarity), np.float32)
        values, weights = shares.row(row)
        own[values] = weights
        scores = np.bincount(owners_of(shares.starts), shares.weights * own[shares.targets], len(shares)).astype(
            np.float32
        )
        neighbours, similarities = text.neighbours.row(row)
        scores[neighbours] += similarities
        scores[row] = 0
        nearest = best_of(scores, RESEMBLED)
        resembles = self.resembles.with_row(row, *nearest).with_column(row, *nearest)
        return type(self)(text, attributes, resembles, _natural_places(courses["course_id"]))


def build_content(courses: pl.DataFrame, text: TextIndex) -> Content:
    attributes, count = index_attributes(courses), len(courses)
    shares = _shares(attributes).to_scipy(len(attributes.rarity))
    holders, neighbours = shares.T.tocsr(), text.listed_neighbours.to_scipy(count)
    blocks = []
    for start in range(0, count, 4096):
        block = Links.from_scipy(shares[start : start + 4096] @ holders + neighbours[start : start + 4096])
        block.weights[block.targets == owners_of(block.starts) + start] = 0
        blocks.append(strongest(block, RESEMBLED))
    return Content(text, attributes, Links.stacked(blocks), _natural_places(courses["course_id"]))


def best_of(scores: Floats, count: int) -> tuple[Ints, Floats]:
    """The places and values of the `count` greatest positive scores."""
    positive = np.flatnonzero(scores > 0).astype(np.int32)
    best = strongest(Links(np.array([0, len(positive)]), positive, scores[positive]), count)
    return best.targets, best.weights


def _natural_places(ids: pl.Series) -> Floats:
    """Each id's rank when its numbers count as numbers, so that CS 99 comes before CS 100."""
    padded = ids.str.replace_all(r"\d+", "0" * 20 + "${0}").str.replace_all(r"0*(\d{20})", "${1}")
    return padded.rank("ordinal").cast(pl.Float32).to_numpy(writable=True)


def _shares(attributes: Attributes) -> Links:
    """Course-to-value weights whose products are the attributes' part in resemblance."""
    held = attributes.held
    rare = np.bincount(held.targets, minlength=len(attributes.rarity)) <= _MOST_HOLDERS
    weights = held.weights * np.sqrt(ATTRIBUTE_WEIGHT * attributes.rarity)[held.targets]
    return Links(held.starts, held.targets, weights).keep(rare[held.targets])
