"""The catalogue's words: what `content`, search and keywords all read."""

from collections import Counter
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Ints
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
    salience: Floats  # of each term, as a keyword
    keywords: Keywords
    dictionary: pl.Series  # what a mistyped word may have been, in lower case, commonest first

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

        numbers, forms = space.numbers(terms), find_forms(found, size)
        salience = self.salience
        if (new := numbers >= len(salience)).any():
            of_new_terms = forms.filter(np.append(new, False)[forms["term"].to_numpy()])
            salience = np.append(salience, salience_of(self.pipeline, terms, of_new_terms, holders, title_holders)[new])
        forms = forms.with_columns(term=np.append(numbers, -1)[forms["term"].to_numpy()])
        chosen = choose_keywords(found, forms, space.rows.select(rows), salience, courses)
        keywords = self.keywords.with_rows(rows, chosen)
        dictionary = _with_words(self.dictionary, found)
        return replace(self, space=space, salience=salience, keywords=keywords, dictionary=dictionary)


def build_lexicon(courses: pl.DataFrame, pipeline: Pipeline, attributes: tuple[str, ...]) -> Lexicon:
    no_words = pl.Series("word", dtype=pl.String)
    empty = Lexicon(pipeline, attributes, TermSpace.empty(), np.empty(0, np.float32), Keywords.empty(), no_words)
    return empty.with_courses(all_rows(len(courses)), courses)


def _field_weights(found: Tally) -> Floats:
    """For all titles, then all prose, then all topics. The title keeps its share, however long the other two are."""
    _, prose, topics = found.lengths.reshape(3, -1)
    title = 1.2 + 0.06 * prose
    return np.concatenate([title, np.ones(len(prose)), 3 / np.sqrt(np.maximum(topics, 9))], dtype=np.float32)


def _with_words(dictionary: pl.Series, found: Tally) -> pl.Series:
    """With the words that it lacks at its end, commonest first. Chinese words are never corrected."""
    uses: Counter[str] = Counter()
    for word, count in zip(found.written, np.bincount(found.uses).tolist(), strict=False):
        if count and not is_chinese(word):
            uses[word.lower()] += count
    words = pl.Series("word", sorted(sorted(uses), key=uses.__getitem__, reverse=True), pl.String)
    words = words.filter(words.str.contains(r"^[\p{L}--\p{Han}]{3,}$"))
    return pl.concat([dictionary, words]).unique(maintain_order=True)
