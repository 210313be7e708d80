"""What a fit keeps for search, and how matches by name and by topic make one score."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Floats, Ints, Offsets
from coursewise.data.rows import all_rows
from coursewise.search.by_name import SURE, in_code_order, is_in_a_title, match_names
from coursewise.search.by_topic import match_topic
from coursewise.search.names import NameIndex, name_words
from coursewise.search.query import Query, read_query
from coursewise.search.speller import Dictionary, Speller
from coursewise.text.index import TextIndex
from coursewise.text.pipeline import is_chinese

EXACT, NAMED = 1.0, 0.7  # a sure match by name scores between these, and a match by topic below both
_BEST_NAMED = 0.95
_PART_OF_A_CODE, _SUBJECT_CODE = 0.98, 0.9
_POINTER = 0.99  # of a cross-listing's score, so that its home listing is the one shown


@dataclass(frozen=True)
class Matches:
    scores: Floats  # of each course, from 0 to 1
    named: Bools  # the text is surely its title, code, teacher or school, or a part of those
    direct: Bools  # it holds all that was asked for; any other course with a score is only related
    words: list[str]  # as typed, but folded
    query: Query


@dataclass(frozen=True)
class SearchIndex:
    names: NameIndex
    dictionary: Dictionary

    def match(self, index: TextIndex, text: str, visible: Bools, typing: bool = True) -> Matches:
        """Among the `visible` courses. While `typing`, the last word may be unfinished, and more slips are guessed."""
        text = text.encode(errors="replace").decode()  # a terminal can pass lone surrogates
        names, words = self.names, name_words(text)
        speller = Speller(index.lexicon, self.dictionary, names.vocabulary, typing)
        query = read_query(text, index.lexicon, speller, visible)
        in_a_title = any(is_in_a_title(names, stem) for stem in query.stems)
        topical, direct = match_topic(index, query, in_a_title, text, visible)
        sureness, key = match_names(names, words, speller, visible), "".join(words)

        scores, rows = NAMED * topical, np.flatnonzero(sureness > 0)
        fit = (topical[rows] + _title_fit(names, words, rows)) / 2
        scores[rows] = np.maximum(scores[rows], sureness[rows] * (NAMED + (_BEST_NAMED - NAMED) * fit))
        coded = in_code_order(names, words, sureness)
        top = _PART_OF_A_CODE if len(words) > 1 and not key.isalpha() else _SUBJECT_CODE
        scores[coded] = np.linspace(top, top - 0.02, len(coded))
        scores[exact := names.called(key)] = EXACT
        scores[index.is_pointer & (scores <= scores[index.homes])] *= _POINTER
        named = sureness >= SURE
        named[exact] = named[coded] = True
        return Matches(scores * visible, named & visible, direct | (sureness > 0) | (named & visible), words, query)

    def with_courses(self, rows: Ints, courses: pl.DataFrame, text: TextIndex) -> Self:
        """After these `rows` of `courses` were added or changed."""
        grown = len(text.lexicon.dictionary) > len(self.dictionary.places)
        dictionary = Dictionary.of(text.lexicon) if grown else self.dictionary
        return type(self)(self.names.with_courses(rows, courses), dictionary)


def build_search(courses: pl.DataFrame, text: TextIndex) -> SearchIndex:
    names = NameIndex.empty().with_courses(all_rows(len(courses)), courses)
    return SearchIndex(names, Dictionary.of(text.lexicon))


def _title_fit(names: NameIndex, words: list[str], rows: Offsets) -> Floats:
    """From 0 to 1: more if the query is much of the title, stands in it as typed, and opens it."""
    key, opens = "".join(words), np.zeros(len(names.titles), bool)
    opens[names.beginning(key)] = True
    can_scatter = len(words) > 1 or (len(key) > 2 and is_chinese(key))
    as_typed = np.array([key in title for title in names.titles[rows].to_list()], bool) if can_scatter else True
    share = len(key) / np.maximum(names.title_lengths[rows], len(key))
    fit: Floats = 0.5 * share + 0.3 * as_typed + 0.2 * opens[rows]
    return fit
