"""The words that are shown for a course, or for what two courses share."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints, owners_of
from coursewise.data.links import Links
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
        return self._best(*self.rows.row(row), k)

    def shared(self, a: int, b: int, k: int) -> list[str]:
        """In the words of `b`."""
        (ours, our_weights), (theirs, their_weights) = self.rows.row(a), self.rows.row(b)
        if not len(ours):
            return []
        our_terms, their_terms = self.terms[ours], self.terms[theirs]
        at = our_terms[:-1].searchsorted(their_terms)
        both = (our_terms[at] == their_terms).nonzero()[0]
        return self._best(theirs[both], np.sqrt(our_weights[at[both]] * their_weights[both]), k) if len(both) else []

    def _best(self, forms: Ints, scores: Floats, k: int) -> list[str]:
        ranked = sorted(zip(scores.tolist(), forms.tolist(), strict=True), key=lambda pair: -pair[0])
        return _distinct((self.spellings.item(form) for score, form in ranked if score >= _FAINT), k)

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
