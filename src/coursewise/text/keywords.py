"""The words that are shown for a course, or for what two courses share."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints, IntTable, owners_of
from coursewise.data.links import Links, Rows
from coursewise.kernels import kernel
from coursewise.text.pipeline import is_chinese

_FAINT = 0.015  # a term that matters less than this to a course is no keyword of it


@dataclass(frozen=True)
class Keywords:
    """Each course keeps its own form of a word: one on markets does not cover "marketing", though the stem is one."""

    spellings: pl.Series  # of each form
    terms: Ints  # that each form stands for
    rows: Links  # course → forms, in rising order of their terms, weighted by their merit as keywords

    @classmethod
    def empty(cls) -> Self:
        return cls(pl.Series("spelling", dtype=pl.String), np.empty(0, np.int32), Links.empty(0))

    def of(self, row: int, k: int) -> list[str]:
        return self.shared(row, row, k)

    def shared(self, a: int, b: int, k: int) -> list[str]:
        """In the words of `b`."""
        rows = self.rows
        most = rows.starts[b + 1] - rows.starts[b]
        forms, scores = np.empty((most, 2), np.int32), np.empty(most, np.float32)
        count = _find_shared_forms(rows.rows, self.terms, int(a), int(b), forms, scores)
        pairs = ((self._spelling(ours), self._spelling(theirs)) for ours, theirs in forms[:count].tolist())
        return _distinct((theirs for ours, theirs in pairs if ours == theirs or not _differ(ours, theirs)), k)

    @cached_property
    def _spelling(self) -> Callable[[int], str]:
        return lru_cache(maxsize=1 << 16)(self.spellings.item)

    def of_each(self, rows: Ints, k: int) -> pl.Series:
        """`of` for many rows at once."""
        scored = self.rows.select(rows)
        scored = scored.keep(scored.weights >= _FAINT)
        # The bits of a positive float order as it does.
        order = np.argsort(
            (owners_of(scored.starts).astype(np.int64) << 32) - scored.weights.view(np.int32), kind="stable"
        )
        ranked = self.spellings[scored.targets[order]].to_list()
        lists = ["\n".join(_distinct(ranked[start:stop], k)) for start, stop in pairwise(scored.starts.tolist())]
        return pl.Series("keywords", lists, pl.String).str.extract_all(".+")  # far quicker than from Python lists

    def with_rows(self, rows: Ints, new: Self) -> Self:
        """With the rows of `new` in place of `rows`."""
        used, forms = np.unique(new.rows.targets, return_inverse=True)
        appended = Links(new.rows.starts, (forms + len(self.terms)).astype(np.int32), new.rows.weights)
        spellings = pl.concat([self.spellings, new.spellings[used]], rechunk=True)
        return type(self)(spellings, np.append(self.terms, new.terms[used]), self.rows.with_rows(rows, appended))


@kernel
def _find_shared_forms(rows: Rows, terms: Ints, a: int, b: int, found: IntTable, scores: Floats) -> int:
    """Fill `found` with the forms that `a` and `b` have of each shared term, the most telling first, and count them."""
    starts, forms, weights = rows
    ours, size = starts[a], 0
    for theirs in range(starts[b], starts[b + 1]):
        while ours < starts[a + 1] and terms[forms[ours]] < terms[forms[theirs]]:
            ours += 1
        if ours == starts[a + 1] or terms[forms[ours]] != terms[forms[theirs]]:
            continue
        score, place = np.sqrt(weights[ours] * weights[theirs]), size
        if score >= _FAINT:
            while place and scores[place - 1] < score:
                found[place, 0], found[place, 1] = found[place - 1, 0], found[place - 1, 1]
                scores[place] = scores[place - 1]
                place -= 1
            found[place, 0], found[place, 1], scores[place] = forms[ours], forms[theirs], score
            size += 1
    return size


def _differ(one: str, other: str) -> bool:
    """Whether "-ing" makes another subject of one stem: markets and marketing, engines and engineering."""
    short, long = sorted((one.lower().removesuffix("s"), other.lower().removesuffix("s")), key=len)
    return long.endswith("ing") and long[:-3].startswith(short)


def _distinct(words: Iterable[str], k: int) -> list[str]:
    """The first `k`, of which none repeats a word of another."""
    chosen: list[str] = []
    said: set[str] = set()
    for word in words:
        if said.isdisjoint(roots := _roots(word)):
            chosen.append(word)
            said |= roots
            if len(chosen) >= k:
                break
    return chosen[:k]


@lru_cache(maxsize=1 << 16)
def _roots(keyword: str) -> frozenset[str]:
    """Enough of each word to tell that two keywords overlap, without loading a stemmer."""
    if is_chinese(keyword):
        return frozenset(keyword[at : at + 2].lower() for at in range(len(keyword) - 1))
    return frozenset(word[:5].rstrip("s") for word in keyword.lower().split())
