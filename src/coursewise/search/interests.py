"""Match what a learner says they like. A reason will quote the match, so it is held to more than a search is."""

import re

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Floats, Offsets
from coursewise.search.index import NAMED, SearchIndex
from coursewise.search.query import Query
from coursewise.text.index import TextIndex
from coursewise.text.pipeline import is_chinese
from coursewise.text.tally import texts_of

TRUE_MATCH = 0.5  # a course about the interest scores at least this, and one that is only related scores less

_SEPARATOR = re.compile(r"[,;，；、\n]| (?:and|or) |以及|还有|或者|(?<=..)[和与或](?=..)")
_MOST_INTERESTS = 10
_PASSING, _LOOSE = 0.4, 0.6  # of the best topical score: below these, a mention and a related course count for nothing
_MOST_READ = 200


def match_interests(search: SearchIndex, index: TextIndex, courses: pl.DataFrame, text: str, visible: Bools) -> Floats:
    """Each course's best match with any of the interests that `text` lists, from 0 to 1."""
    interests = [part for part in _SEPARATOR.split(text, _MOST_INTERESTS - 1) if part.strip()]
    scores = [_match_one(search, index, courses, interest, visible) for interest in interests]
    if len(interests) > 1:  # what answers all of them at once, such as "Science and Cooking", comes first
        whole = _match_one(search, index, courses, text, visible)
        scores = [whole, *(np.where(part >= TRUE_MATCH, np.maximum(0.9 * part, TRUE_MATCH), part) for part in scores)]
    best: Floats = np.max([np.zeros(len(courses), np.float32), *scores], axis=0)
    return best


def _match_one(search: SearchIndex, index: TextIndex, courses: pl.DataFrame, text: str, visible: Bools) -> Floats:
    matches = search.match(index, text, visible, typing=False)
    scores, true = matches.scores, matches.named.copy()
    if not scores.any():
        return scores
    top = min(scores.max(), NAMED)
    rows = np.flatnonzero(matches.direct & ~true & (scores >= _PASSING * top))
    rows = rows[np.argsort(-scores[rows], kind="stable")[:_MOST_READ]]
    true[rows[_say_it_together(index, courses, rows, matches.query)]] = True
    related = scores * (scores >= _LOOSE * top) * (0.9 * TRUE_MATCH / scores.max())
    return np.where(true, TRUE_MATCH + (1 - TRUE_MATCH) * scores / scores.max(), related).astype(np.float32)


def _say_it_together(index: TextIndex, courses: pl.DataFrame, rows: Offsets, query: Query) -> Bools:
    """A text that has "machine" in one place and "learning" in another is not about machine learning."""
    together = np.ones(len(rows), bool)
    if query.loose_pairs and len(rows):
        texts = pl.Series(texts_of(courses[index.homes[rows]], index.lexicon.attributes)).str.to_lowercase()
        for pair in query.loose_pairs:
            first, second = map(pl.escape_regex, pair)
            gap = rf"[^,.;，。；、\n]{{0,{2 if is_chinese(first) else 16}}}"
            near = texts.str.contains(f"{first}{gap}{second}|{second}{gap}{first}")
            together &= near.to_numpy().reshape(3, -1).any(axis=0)
    return together
