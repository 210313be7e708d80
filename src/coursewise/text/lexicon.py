"""The catalogue's words: what `content`, search and keywords all read."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Offsets
from coursewise.data.links import Links
from coursewise.text.keywords import Keywords
from coursewise.text.pipeline import Pipeline
from coursewise.text.salience import choose_keywords, find_forms, salience_of
from coursewise.text.space import TermSpace, build_space
from coursewise.text.tally import BEGINNING, CHARACTER, PHRASE, Tally, tally, texts_of

_KIND_WEIGHTS = {PHRASE: 0.8, CHARACTER: 0.8, BEGINNING: 0.45}  # against 1 for a word


@dataclass(frozen=True)
class Lexicon:
    pipeline: Pipeline
    attributes: tuple[str, ...]  # the columns that are read as text
    space: TermSpace
    salience: Floats  # of each term, as a keyword
    keywords: Keywords
    dictionary: pl.Series  # what a mistyped word may have been, in lower case, commonest first

    def with_course(self, row: int, course: pl.DataFrame) -> Self:
        found = tally(self.pipeline, map(self.pipeline.words, texts_of(course, self.attributes)), titles=3)
        # A phrase that no fitted title holds is only two words that happen to meet.
        unseen = _kind_weights(found.terms) * np.array([term[0] != PHRASE for term in found.terms], bool)
        unseen *= _rarity(np.ones(1, np.int64), len(self.space.rows))
        space = self.space.with_row(row, found.terms, np.log1p(found.totals(_field_weights(found))), unseen)
        in_title = np.sign(found.totals(np.array([1, 0, 0], np.float32))).astype(np.int64)
        forms, numbers = find_forms(found, 1), space.numbers(found.terms)
        own = salience_of(self.pipeline, found.terms, forms, np.ones_like(in_title), in_title)
        salience = np.append(self.salience, own[numbers >= len(self.salience)])
        forms = forms.with_columns(term=np.append(numbers, -1)[forms["term"].to_numpy()])
        terms, weights = space.rows.row(row)
        keywords = choose_keywords(found, forms, Links(np.array([0, len(terms)]), terms, weights), salience, course)
        keywords, words = self.keywords.with_row(row, keywords), _dictionary(found)
        dictionary = pl.concat([self.dictionary, words.filter(~words.is_in(self.dictionary.implode()))])
        return replace(self, space=space, salience=salience, keywords=keywords, dictionary=dictionary)


def build_lexicon(courses: pl.DataFrame, pipeline: Pipeline, attributes: tuple[str, ...]) -> Lexicon:
    size = len(courses)
    found = tally(pipeline, map(pipeline.words, texts_of(courses, attributes)), titles=size)
    rows = np.tile(np.arange(size, dtype=np.int32), 3)
    counts = found.counts(rows, _field_weights(found), size)
    in_titles = found.counts(rows, np.repeat(np.array([1, 0, 0], np.float32), size), size)
    holders, title_holders = (np.bincount(each.indices, minlength=len(found.terms)) for each in (counts, in_titles))

    # A text repeats the words of its subject, and uses its filler once.
    uses = found.totals(np.repeat(np.array([1, 1, 0], np.float32), size))
    burstiness = np.maximum((uses + 4) / (holders + 3), 1)
    weights = _kind_weights(found.terms) * _rarity(holders, size) * burstiness**0.35
    counts.data = np.log1p(counts.data)
    space = build_space(pl.Series("term", found.terms, pl.String), counts, weights.astype(np.float32))
    forms = find_forms(found, size)
    salience = salience_of(pipeline, found.terms, forms, holders, title_holders)
    keywords = choose_keywords(found, forms, space.rows, salience, courses)
    return Lexicon(pipeline, attributes, space, salience, keywords, _dictionary(found))


def _field_weights(found: Tally) -> Floats:
    """For all titles, then all prose, then all topics. Neither long prose nor a long list may drown the title."""
    _, prose, topics = found.lengths.reshape(3, -1)
    title = 1.2 + 0.06 * prose
    return np.concatenate([title, np.ones(len(prose)), 3 / np.sqrt(np.maximum(topics, 9))], dtype=np.float32)


def _kind_weights(terms: list[str]) -> Floats:
    return np.array([_KIND_WEIGHTS.get(term[0], 1) for term in terms], np.float32)


def _rarity(holders: Offsets, courses: int) -> Floats:
    rarity: Floats = np.log((courses + 1) / (holders + 0.5)).astype(np.float32)
    return rarity


def _dictionary(found: Tally) -> pl.Series:
    words = pl.DataFrame(
        {
            "word": pl.Series(found.written, dtype=pl.String).str.to_lowercase(),
            "uses": np.bincount(found.uses, minlength=len(found.written)),
        }
    ).filter(pl.col("uses") > 0, pl.col("word").str.contains(r"^[\p{L}--\p{Han}]{3,}$"))
    return words.group_by("word").sum().sort("uses", "word", descending=[True, False])["word"]
