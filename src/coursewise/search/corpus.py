"""The courses that are searched, and a close reading of a few of them."""

from typing import NamedTuple

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Offsets
from coursewise.text.index import TextIndex
from coursewise.text.pipeline import is_chinese
from coursewise.text.tally import texts_of

_MOST_READ = 200  # courses
_MOST_PAIRS = 3


class Corpus(NamedTuple):
    courses: pl.DataFrame
    text: TextIndex
    visible: Bools  # no other course may match, or bear on what does

    def saying_together(self, rows: Offsets, pairs: tuple[tuple[str, str], ...]) -> Offsets:
        """Those of the first `rows` that have the words of each pair side by side, or nearly so.

        A text that has "machine" in one place and "learning" in another is not about machine learning.
        """
        if not pairs or not len(rows):
            return rows
        rows = rows[:_MOST_READ]
        texts = pl.Series(
            texts_of(self.courses[self.text.homes[rows]], self.text.lexicon.attributes)
        ).str.to_lowercase()
        together = np.ones(len(rows), bool)
        for pair in pairs[:_MOST_PAIRS]:
            first, second = map(pl.escape_regex, pair)
            gap = rf"[^,.;，。；、\n]{{0,{2 if is_chinese(first) else 16}}}"
            near = texts.str.contains(f"{first}{gap}{second}|{second}{gap}{first}")
            together &= near.to_numpy().reshape(-1, len(rows)).any(axis=0)
        return rows[together]
