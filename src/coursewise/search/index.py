"""What a fit keeps for search, and how matches by name and by topic make one score."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Floats, Ints, Offsets
from coursewise.data.rows import all_rows
from coursewise.search.by_name import SURE, in_code_order, is_a_code, match_names, titled_with
from coursewise.search.by_topic import match_topic
from coursewise.search.corpus import Corpus
from coursewise.search.names import NameIndex, name_words
from coursewise.search.query import Query, read_query
from coursewise.search.rewording import abbreviating, respelt, with_compounds
from coursewise.search.speller import Dictionary, Speller
from coursewise.text.index import TextIndex
from coursewise.text.pipeline import is_chinese

EXACT, NAMED = 1.0, 0.7  # a sure match by name scores between these, and a match by topic below both
_BEST_NAMED = 0.95
_ABBREVIATED = 0.8  # under a close match by name, since Java Basics is no short form of "javascript basics"
_PART_OF_A_CODE, _SUBJECT_CODE = 0.98, 0.9
_POINTER = 0.99  # of a cross-listing's score, so that its home listing is the one shown


@dataclass(frozen=True)
class Matches:
    scores: Floats  # of each course, from 0 to 1
    named: Bools  # the text is surely its title, code, teacher or school, or a part of those
    direct: Bools  # it holds all that was asked for; any other course with a score is only related
    coded: Ints  # the courses whose code begins as typed; their scores keep them in that order
    words: list[str]  # as typed, but folded
    query: Query


@dataclass(frozen=True)
class SearchIndex:
    names: NameIndex
    dictionary: Dictionary

    def match(self, corpus: Corpus, text: str, typing: bool = True) -> Matches:
        """While `typing`, the last word may be unfinished, and slips are guessed at more freely."""
        text = text.encode(errors="replace").decode()  # a terminal can pass lone surrogates
        matches = self._match(corpus, text, typing)
        if (joined := with_compounds(self.names, text)) == text:
            return matches
        other = self._match(corpus, joined, typing)
        if not other.scores.any():  # only hidden courses have the compound
            return matches
        scores = np.maximum(other.scores, matches.scores * matches.direct)
        return replace(other, scores=scores, named=other.named | matches.named, direct=other.direct | matches.direct)

    def _match(self, corpus: Corpus, text: str, typing: bool) -> Matches:
        names, words, lexicon, visible = self.names, name_words(text), corpus.text.lexicon, corpus.visible
        speller = Speller(lexicon, self.dictionary, names.vocabulary, typing)
        subject = "" if is_a_code(names, words) else text  # descriptions cite codes, but are not about them
        query = read_query(subject, lexicon, speller, visible)
        topical, direct = match_topic(corpus, query, bool(titled_with(names, query.stems).any()), subject)
        sureness = match_names(names, words, speller, visible)

        scores, rows = NAMED * topical, np.flatnonzero(sureness > 0)
        meant = respelt(names, words, speller) if query.corrected else words
        fit = (topical[rows] + _title_fit(names, meant, rows)) / 2
        scores[rows] = np.maximum(scores[rows], sureness[rows] * (NAMED + (_BEST_NAMED - NAMED) * fit))
        coded = in_code_order(names, words, sureness) if typing else np.empty(0, np.int32)
        exact = names.called("".join(words))
        top = _PART_OF_A_CODE if any(map(str.isdigit, words)) else _SUBJECT_CODE
        scores[coded] = np.linspace(top, top - 0.02, len(coded))
        scores[exact] = EXACT
        if typing and not len(exact) and (short := abbreviating(names, words)):
            scores[short] = np.maximum(scores[short], _ABBREVIATED)
        pointers = np.flatnonzero(corpus.text.is_pointer)
        scores[pointers[scores[pointers] <= scores[corpus.text.homes[pointers]]]] *= _POINTER
        named = sureness >= SURE
        named[exact] = named[coded] = True
        named &= visible
        return Matches(scores * visible, named, direct | named | (sureness > 0), coded, words, query)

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
    return np.asarray(0.5 * share + 0.3 * as_typed + 0.2 * opens[rows], np.float32)
