"""An index of what courses are called: their titles, codes, teachers and schools."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Floats, Ints, owners_of, pair_keys, starts_of
from coursewise.data.links import Links
from coursewise.search.vocabulary import LONGEST_WORD, Vocabulary, fold
from coursewise.text.pipeline import HAN, MARKS, is_chinese
from coursewise.text.tally import titles_of

IN_TITLE, IN_CODE, ELSEWHERE = 1.0, 0.95, 0.6  # so "law" means the subject before it means Professor Law
_WEIGHTS = (("titles", IN_TITLE), ("codes", IN_CODE), ("elsewhere", ELSEWHERE))
_KEYS = ("title", "code", "course_id")
PROVIDERS = ("school", "teacher")
# An id that people know a course by, such as CS 225, COMP1511 or 6.006, unlike a database key.
COURSE_CODE = r"^(\p{L}{2,8}.?\d{1,5}|\d{1,3}[.-]\p{L}?\d{1,4})\p{L}{0,3}$"
_WORD = re.compile(rf"(?<!\w)\.net\b|\d+|[{HAN}]+|(?:[^\W\d_{HAN}]|[{MARKS}])+(?:\+\+|(?<=\b[cf])#)?")


def short_form(school: str) -> str:
    """浙大 for 浙江大学, and 哈工大 for 哈尔滨工业大学: the first character of each word. "" if there is none."""
    return school[0] + school[2 + len(school) % 2 :: 2] if is_chinese(school) and school.endswith("大学") else ""


def name_words(text: str) -> list[str]:
    """Folded runs of letters, of digits and of Chinese characters."""
    return _WORD.findall(fold(text))


@dataclass(frozen=True)
class NameIndex:
    vocabulary: Vocabulary  # of words, Chinese characters, and pairs of those
    postings: Links  # word → courses, weighted by the field that holds it
    keys: pl.Series  # each title, code and id with its words run together, sorted
    key_rows: Ints
    titles: pl.Series  # the key of each course's title
    title_lengths: Ints

    @classmethod
    def empty(cls) -> Self:
        texts, numbers = pl.Series("key", [], pl.String), np.empty(0, np.int32)
        return cls(Vocabulary.of([]), Links.empty(0), texts, numbers, texts, numbers)

    @cached_property
    def has_namesake(self) -> Bools:
        return (self.titles.is_duplicated() & (self.titles != "")).to_numpy()

    def called(self, key: str) -> Ints:
        return self.between(key, key + "\0")

    def beginning(self, key: str) -> Ints:
        return self.between(key, key + "\U0010ffff")

    def between(self, first: str, stop: str) -> Ints:
        """The courses with a key in this range, in the order of their keys."""
        places, key_at = range(len(self.keys)), self.keys.item
        return self.key_rows[bisect_left(places, first, key=key_at) : bisect_left(places, stop, key=key_at)]

    def holders(self, places: range) -> tuple[Ints, Floats]:
        """The courses that hold these words of the vocabulary, and the weights of the fields that do."""
        span = slice(self.postings.starts[places.start], self.postings.starts[places.stop])
        return self.postings.targets[span], self.postings.weights[span]

    def with_courses(self, rows: Ints, courses: pl.DataFrame) -> Self:
        """With these `rows` of `courses` read, in place of what was there."""
        fields, stale = _fields(courses[rows]), np.zeros(len(courses), bool)
        stale[rows] = True
        words = {text: name_words(text) for text in set(chain(*fields.values()))}
        vocabulary, postings = self._with_words(rows, stale, [(fields[name], at) for name, at in _WEIGHTS], words)

        new = [pl.Series("key", ["".join(words[text]) for text in fields[name]], pl.String) for name in _KEYS]
        keys = pl.DataFrame({"key": self.keys, "row": self.key_rows}).filter(~stale[self.key_rows])
        keys = pl.concat([keys, *(pl.DataFrame({"key": key, "row": rows}).filter(key != "") for key in new)])
        keys = keys.sort("key", "row").rechunk()
        titles = self.titles.extend_constant("", len(courses) - len(self.titles)).scatter(rows, new[0])
        lengths = titles.str.len_chars().to_numpy().astype(np.int32)
        return type(self)(vocabulary, postings, keys["key"], keys["row"].to_numpy(), titles, lengths)

    def _with_words(
        self, rows: Ints, stale: Bools, fields: list[tuple[list[str], float]], words: dict[str, list[str]]
    ) -> tuple[Vocabulary, Links]:
        """`fields` has the weightiest first, and a text for each of `rows`."""
        grams = {text: _grams(words[text]) for text in set(chain(*(texts for texts, _ in fields)))}
        distinct = sorted(set(chain(*grams.values())))
        vocabulary, moved, added = self.vocabulary.with_words(distinct)
        place_of = dict(zip(distinct, added.tolist(), strict=True)).__getitem__
        kept = self.postings.keep(~stale[self.postings.targets])
        pairs, weights = [pair_keys(moved[owners_of(kept.starts)], kept.targets)], [kept.weights]
        for texts, weight in fields:
            held = [grams[text] for text in texts]
            places = np.fromiter(map(place_of, chain(*held)), np.int64)
            pairs.append(pair_keys(places, rows.repeat(list(map(len, held)))))
            weights.append(np.full(len(places), weight, np.float32))
        unique, first = np.unique(np.concatenate(pairs), return_index=True)
        starts = starts_of(np.bincount(unique >> 32, minlength=len(vocabulary.words)))
        return vocabulary, Links(starts, unique.astype(np.int32), np.concatenate(weights)[first])


def _fields(courses: pl.DataFrame) -> dict[str, list[str]]:
    translated = pl.col("translations").str.splitn("\n\n", 2).struct  # titles, then descriptions
    elsewhere = [translated[1].fill_null(""), *(pl.col(name).list.join("|") for name in PROVIDERS if name in courses)]
    if "school" in courses:
        short = ["|".join(map(short_form, schools)) for schools in courses["school"].to_list()]
        elsewhere.append(pl.lit(pl.Series(short, dtype=pl.String)))
    titles = titles_of(courses)
    return courses.select(
        "course_id",
        "code",
        title=titles,
        titles=pl.concat_str(titles, translated[0], separator="|", ignore_nulls=True).str.strip_suffix("|"),
        codes=pl.concat_str("code", pl.col("course_id").str.extract(COURSE_CODE, 0), separator="|", ignore_nulls=True),
        elsewhere=pl.concat_str(elsewhere, separator="|", ignore_nulls=True),
    ).to_dict(as_series=False)


def _grams(words: list[str]) -> list[str]:
    """Chinese is indexed by characters and their pairs, since a segmenter cannot read a name or half a word."""
    grams = []
    for word in words:
        if is_chinese(word):
            grams += [*word, *map(str.__add__, word, word[1:])]
        else:
            grams += {word[:LONGEST_WORD], word.removeprefix(".")[:LONGEST_WORD]}
    return grams
