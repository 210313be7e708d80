"""Which terms are fit to show to people, and how they are spelt."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints, Offsets, owners_of
from coursewise.data.links import Links
from coursewise.text.pipeline import Pipeline, is_chinese
from coursewise.text.tally import Tally

# Words of every catalogue that name no subject.
_BLAND = """
    advanced approach based basic beginner class complete concept consent course cover credit easy emphasis essential
    examine explore focus foundation fundamental guide hour ii iii include instructor intermediate intro introduce
    introduction introductory iv learner lesson level module overview part prerequisite principle repeated scratch
    semester special step student study topic tutorial ultimate understand use week
    课程 本课程 本课 这门 一门 本门 学生 同学 大学生 导论 概论 基础 入门 原理 基本 介绍 内容 主要 掌握 了解 理解 知识
    重要 进行 包括 相关 学习者 专业 能力 方法 应用 培养 讲授 讲解 必修课 基础课 慕课 mooc
"""
_FAINT = 0.015  # a term that matters less than this to a course is no keyword of it
_WHOLE_FIRST = 1.5  # so that a phrase or a compound is shown rather than its halves


@dataclass(frozen=True)
class Keywords:
    spellings: pl.Series  # for each term, the way it is most often written
    salience: Floats  # for each term: 0 if it is never shown, and higher the more of its uses are in titles

    def best(self, terms: Ints, weights: Floats, k: int) -> list[str]:
        """The `k` most telling of `terms`, given their `weights` in a course. None repeats a word of another."""
        scores = weights * self.salience[terms]
        telling = (scores >= _FAINT).nonzero()[0]
        ranked = terms[telling[(-scores[telling]).argsort(kind="stable")]]
        return _distinct(map(self.spellings.item, ranked.tolist()), k)

    def best_of_each(self, rows: Links, k: int) -> pl.Series:
        """`best` for every row at once."""
        scored = Links(rows.starts, rows.targets, rows.weights * self.salience[rows.targets])
        scored = scored.keep(scored.weights >= _FAINT)
        # The bits of a positive float order as it does.
        order = np.argsort(
            (owners_of(scored.starts).astype(np.int64) << 32) - scored.weights.view(np.int32), kind="stable"
        )
        ranked, spelling = scored.targets[order], self.spellings.to_list().__getitem__
        lists = [_distinct(map(spelling, ranked[start:stop].tolist()), k) for start, stop in pairwise(scored.starts)]
        return pl.Series("keywords", lists, pl.List(pl.String))

    def extended(self, more: "Keywords", terms: Offsets) -> Self:
        """With these `terms` of `more` appended."""
        spellings = pl.concat([self.spellings, more.spellings.gather(terms)], rechunk=True)
        return type(self)(spellings, np.append(self.salience, more.salience[terms]))


def choose_keywords(pipeline: Pipeline, found: Tally, holders: Offsets, title_holders: Offsets) -> Keywords:
    """`holders` counts the courses that hold each term, and `title_holders` those that have it in their title."""
    whole = np.flatnonzero(np.diff(found.parts.starts))
    ways = pl.DataFrame(
        {
            "term": found.parts.targets[found.parts.starts[whole]],
            "written": pl.Series(found.written, dtype=pl.String).gather(whole),
            "uses": np.bincount(found.uses, minlength=len(found.written))[whole],
        }
    ).with_columns(lower=pl.col("written").str.to_lowercase())
    # Headings and sentence starts inflate the capitalised form, so lower case counts several times over.
    vote = pl.col("uses") * pl.when(pl.col("written") == pl.col("lower")).then(5).otherwise(1)
    ways = ways.sort(pl.col("uses").sum().over("lower"), vote, "written").unique("term", keep="last")

    in_titles = (title_holders + 0.3) / (holders + 3)
    bland = set(pipeline.stems(_BLAND.split()))
    spellings, salience = [""] * len(found.terms), np.zeros(len(found.terms), np.float32)
    for term, written in ways.select("term", "written").iter_rows():
        spellings[term] = written
        stems = found.terms[term].removeprefix("&").split(" ")
        phrase = len(stems) > 1
        if any(stem in bland or not _is_word(stem) for stem in stems) or (phrase and holders[term] < 2):
            continue
        if pipeline.is_common(written) and title_holders[term] < max(2, holders[term] / 8):
            continue
        compound = phrase or (is_chinese(written) and len(written) > 2 and title_holders[term] > 0)
        salience[term] = in_titles[term] ** 0.5 * (_WHOLE_FIRST if compound else 1)
    return Keywords(pl.Series("spelling", spellings, pl.String), salience)


def _distinct(words: Iterable[str], k: int) -> list[str]:
    chosen: list[str] = []
    said: set[str] = set()
    for word in words:
        if len(chosen) == k:
            break
        if said.isdisjoint(roots := _roots(word)):
            chosen.append(word)
            said |= roots
    return chosen


@lru_cache(maxsize=1 << 16)
def _roots(keyword: str) -> frozenset[str]:
    """Enough of each word to tell that two keywords overlap, without loading a stemmer."""
    if is_chinese(keyword):
        return frozenset(keyword[at : at + 2].lower() for at in range(len(keyword) - 1))
    return frozenset(word[:6].rstrip("s") for word in keyword.lower().split())


def _is_word(stem: str) -> bool:
    return stem in ("c", "r") or (len(stem) > 1 and not stem.isdigit())
