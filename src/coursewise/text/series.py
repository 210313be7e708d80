"""Courses that are parts of one series, as their titles tell: Calculus I and II, 高等数学(上) and (下)."""

import re
import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints, Offsets
from coursewise.data.rows import put
from coursewise.text.pipeline import name_key, plain
from coursewise.text.tally import titles_of

_PULL = 0.5  # parts of one series close this share of the distance between them
_NUMBER = r"(?:[IVX]{1,4}|[1-9][0-9]?)[A-C]?|[A-D][1-9]?"
_CHINESE_NUMBER = r"第?[一二三四五六七八九十上中下](?:册|篇|部分?)?"
_PART = re.compile(
    rf"""(?P<name>.{{2,}}?)
    (?: \(\s*(?:[Pp]art\ )?(?P<bracketed>{_NUMBER}|{_CHINESE_NUMBER})\s*\).*
      | (?:\s(?i:part|level|course|unit|module)\s|(?<![A-Za-z0-9.]))(?P<bare>{_NUMBER})\s*(?:[:(—–-].*)?
      | [\s之](?P<chinese>{_CHINESE_NUMBER})
    )""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Series:
    names: Offsets  # a hash of each title without its part number; 0 for no title
    parts: Offsets  # a hash of the part number; 0 for none

    def pull(self, a: Ints, b: Ints, similarities: Floats) -> Floats:
        """The `similarities` of the pairs `a`, `b`, raised where the two are different parts of one series."""
        siblings = (self.names[a] == self.names[b]) & (self.parts[a] != self.parts[b])
        return np.where(siblings, similarities + _PULL * (1 - similarities), similarities)

    def with_courses(self, rows: Ints, courses: pl.DataFrame) -> Self:
        found = find_series(courses[rows])
        return type(self)(put(self.names, rows, found.names), put(self.parts, rows, found.parts))


def find_series(courses: pl.DataFrame) -> Series:
    hashes = [[zlib.crc32(name_key(text).encode()) for text in _split(title)] for title in titles_of(courses)]
    names, parts = np.array(hashes, np.int64).reshape(-1, 2).T
    return Series(names.copy(), parts.copy())


def _split(title: str) -> tuple[str, str]:
    found = _PART.fullmatch(plain(title[:200]).strip())
    return (found["name"], found["bracketed"] or found["bare"] or found["chinese"]) if found else (title, "")
