"""An index of what courses are called: their titles, codes, teachers and schools."""

import re
from bisect import bisect_left
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Floats, Ints, owners_of, pair_keys, starts_of
from coursewise.data.links import Links
from coursewise.search.vocabulary import LONGEST_WORD, Vocabulary, fold
from coursewise.text.pipeline import HAN, MARKS, is_chinese
from coursewise.text.tally import titles_of

IN_TITLE, IN_CODE, IN_PROVIDER = 1.0, 0.95, 0.6  # so "law" means the subject before it means Professor Law
PROVIDERS = ("school", "teacher")
_CODE = r"^(\p{L}{2,8}.?\d{1,5}|\d{1,3}[.-]\p{L}?\d{1,4})\p{L}{0,3}$"  # CS 225, COMP1511, 6.006; not a database key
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
        fields = _fields(courses[rows])
        words = {text: name_words(text) for field in fields for text in field.unique()}
        weighted = [(fields["titles"], IN_TITLE), (fields["searched_code"], IN_CODE), (fields["provider"], IN_PROVIDER)]
        grams = {text: _grams(words[text]) for field, _ in weighted for text in field.unique()}
        stale = np.zeros(len(courses), bool)
        stale[rows] = True

        distinct = sorted({gram for some in grams.values() for gram in some})
        vocabulary, moved = self.vocabulary.with_words(distinct)
        places = dict(zip(distinct, vocabulary.words.searchsorted(Vocabulary.of(distinct).words).tolist(), strict=True))
        kept = self.postings.keep(~stale[self.postings.targets])
        pairs, weights = [pair_keys(moved[owners_of(kept.starts)], kept.targets)], [kept.weights]
        for field, weight in weighted:
            held = np.array([places[gram] for text in field for gram in grams[text]], np.int64)
            pairs.append(pair_keys(held, np.repeat(rows, [len(grams[text]) for text in field])))
            weights.append(np.full(len(held), weight, np.float32))
        unique, first = np.unique(np.concatenate(pairs), return_index=True)  # the first is from the weightiest field
        starts = starts_of(np.bincount(unique >> 32, minlength=len(vocabulary.words)))
        postings = Links(starts, unique.astype(np.int32), np.concatenate(weights)[first])

        new = [
            pl.Series("key", ["".join(words[text]) for text in fields[name]], pl.String)
            for name in ("title", "code", "course_id")
        ]
        keys = pl.DataFrame({"key": self.keys, "row": self.key_rows}).filter(~stale[self.key_rows])
        keys = pl.concat([keys, *(pl.DataFrame({"key": key, "row": rows}).filter(key != "") for key in new)])
        keys = keys.sort("key").rechunk()
        titles = self.titles.extend_constant("", len(courses) - len(self.titles)).scatter(rows, new[0])
        lengths = titles.str.len_chars().to_numpy().astype(np.int32)
        return type(self)(vocabulary, postings, keys["key"], keys["row"].to_numpy(), titles, lengths)


def _fields(courses: pl.DataFrame) -> pl.DataFrame:
    providers = [pl.col(name).list.join("|") for name in PROVIDERS if name in courses.columns]
    if "school" in courses.columns:
        short = ["|".join(map(short_form, schools)) for schools in courses["school"].to_list()]
        providers.append(pl.lit(pl.Series(short, dtype=pl.String)))
    translated = pl.col("translations").str.splitn("\n\n", 2)  # titles, then descriptions
    return courses.select(
        "course_id",
        "code",
        title=titles_of(courses),
        titles=pl.concat_str(titles_of(courses), translated.struct[0], separator="|"),
        searched_code=pl.concat_str(
            "code", pl.col("course_id").str.extract(_CODE, 0), separator="|", ignore_nulls=True
        ),
        provider=pl.concat_str(translated.struct[1].fill_null(""), *providers, separator="|", ignore_nulls=True),
    )


def _grams(words: list[str]) -> list[str]:
    """Chinese is indexed by characters and their pairs, since a segmenter cannot read a name or half a word."""
    grams = []
    for word in words:
        if is_chinese(word):
            grams += [*word, *map(str.__add__, word, word[1:])]
        else:
            grams += {word[:LONGEST_WORD], word.removeprefix(".")[:LONGEST_WORD]}
    return grams
