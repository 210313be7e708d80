"""The catalogue's words: what `content`, search and keywords all read."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints, Offsets
from coursewise.data.deferred import Deferrable
from coursewise.data.rows import all_rows
from coursewise.text.keywords import Keywords
from coursewise.text.pipeline import Pipeline, is_chinese
from coursewise.text.salience import choose_keywords, find_forms, salience_of
from coursewise.text.space import TermSpace
from coursewise.text.tally import BEGINNING, CHARACTER, PHRASE, Tally, tally, texts_of, without_codes

_KIND_WEIGHTS = {PHRASE: 0.8, CHARACTER: 0.8, BEGINNING: 0.45}  # against 1 for a word


@dataclass(frozen=True)
class Lexicon:
    pipeline: Pipeline
    attributes: tuple[str, ...]  # the columns that are read as text
    space: TermSpace
    # Few fits go on to show a word, so these are worked out when they are first read.
    salience: Deferrable[Floats] = Deferrable()  # noqa: RUF009  # of each term, as a keyword
    keywords: Deferrable[Keywords] = Deferrable()  # noqa: RUF009
    dictionary: Deferrable[pl.Series] = Deferrable()  # noqa: RUF009  # what a slip may stand for, commonest first

    def with_courses(self, rows: Ints, courses: pl.DataFrame) -> Self:
        """With these rows of `courses` read. They set the weight and salience of any term that is new."""
        read = courses[rows].with_columns(without_codes(courses["description"][rows], courses))
        texts, size = texts_of(read, self.attributes), len(rows)
        found = tally(self.pipeline, map(self.pipeline.words, texts), titles=size, known=self.space)
        terms, owners = found.terms, np.tile(all_rows(size), 3)
        counts = found.counts(owners, _field_weights(found), size)
        in_titles = found.counts(owners, np.repeat(np.array([1, 0, 0], np.float32), size), size)
        holders, title_holders = (np.bincount(each.targets, minlength=len(terms)) for each in (counts, in_titles))

        kinds = np.array([_KIND_WEIGHTS.get(term[0], 1) for term in terms.to_list()], np.float32)
        rarity = np.log((len(courses) + 1) / (holders + 0.5))
        # Burstiness: a text repeats the words of its subject, but uses other words once.
        uses = found.totals(np.repeat(np.array([1, 1, 0], np.float32), size))
        burstiness = np.maximum((uses + 4) / (holders + 3), 1)
        weights = (kinds * rarity * burstiness**0.35).astype(np.float32)
        space = self.space.with_counts(rows, terms, replace(counts, weights=np.log1p(counts.weights)), weights)

        words = _Words(self, rows, courses, found, space, holders, title_holders)
        later = partial(getattr, words, "salience"), partial(words.keywords), partial(words.dictionary)
        return type(self)(self.pipeline, self.attributes, space, *later)


@dataclass(frozen=True)
class _Words:
    """Adds the words that were `found` in some rows to an `earlier` lexicon. `space` already has their terms."""

    earlier: Lexicon
    rows: Ints
    courses: pl.DataFrame
    found: Tally
    space: TermSpace
    holders: Offsets
    title_holders: Offsets

    @cached_property
    def _numbers(self) -> Ints:
        return self.space.numbers(self.found.terms)

    @cached_property
    def _forms(self) -> pl.DataFrame:
        return find_forms(self.found, len(self.rows))

    @cached_property
    def salience(self) -> Floats:
        known, pipeline = self.earlier.salience, self.earlier.pipeline
        if not (new := self._numbers >= len(known)).any():
            return known
        forms = self._forms.filter(np.append(new, False)[self._forms["term"].to_numpy()])
        return np.append(known, salience_of(pipeline, self.found.terms, forms, self.holders, self.title_holders)[new])

    def keywords(self) -> Keywords:
        forms = self._forms.with_columns(term=np.append(self._numbers, -1)[self._forms["term"].to_numpy()])
        chosen = choose_keywords(self.found, forms, self.space.rows.select(self.rows), self.salience, self.courses)
        return self.earlier.keywords.with_rows(self.rows, chosen)

    def dictionary(self) -> pl.Series:
        """New words come last. Chinese words are left out, since they are never corrected."""
        uses: Counter[str] = Counter()
        for word, count in zip(self.found.written, np.bincount(self.found.uses).tolist(), strict=False):
            if count and not is_chinese(word):
                uses[word.lower()] += count
        words = pl.Series("word", sorted(sorted(uses), key=uses.__getitem__, reverse=True), pl.String)
        words = words.filter(words.str.contains(r"^[\p{L}--\p{Han}]{3,}$"))
        return pl.concat([self.earlier.dictionary, words]).unique(maintain_order=True)


def build_lexicon(courses: pl.DataFrame, pipeline: Pipeline, attributes: tuple[str, ...]) -> Lexicon:
    no_words = pl.Series("word", dtype=pl.String)
    empty = Lexicon(pipeline, attributes, TermSpace.empty(), np.empty(0, np.float32), Keywords.empty(), no_words)
    return empty.with_courses(all_rows(len(courses)), courses)


def _field_weights(found: Tally) -> Floats:
    """For all titles, then all prose, then all topics. The title keeps its share, however long the other two are."""
    _, prose, topics = found.lengths.reshape(3, -1)
    title = 1.2 + 0.06 * prose
    return np.concatenate([title, np.ones(len(prose)), 3 / np.sqrt(np.maximum(topics, 9))], dtype=np.float32)
