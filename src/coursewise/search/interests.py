"""Match what a learner says they like. A reason will quote the match, so it is held to more than a search is."""

import re

import numpy as np

from coursewise.data.arrays import Floats
from coursewise.search.by_name import titled_with
from coursewise.search.corpus import Corpus
from coursewise.search.index import NAMED, SearchIndex

TRUE_MATCH = 0.5  # a course about the interest scores at least this, and one that is only related scores less

_SEPARATOR = re.compile(r"[,;，；、\n]| (?:and|or) |以及|还有|或者|(?<=..)[和与或](?=..)")
_MOST_INTERESTS = 10
_CENTRAL = 0.6  # of the best score by topic; a course below it only mentions the interest in passing


def match_interests(search: SearchIndex, corpus: Corpus, text: str) -> Floats:
    """Each course's best match with any of the interests that `text` lists, from 0 to 1."""
    best = _match_one(search, corpus, text)
    if len(interests := split_interests(text)) > 1:
        for interest in interests:
            scores = _match_one(search, corpus, interest)
            # What answers all of them at once, such as "Science and Cooking", stays ahead.
            best = np.maximum(best, np.where(scores >= TRUE_MATCH, np.maximum(0.9 * scores, TRUE_MATCH), scores))
    return best


def split_interests(text: str) -> list[str]:
    return _SEPARATOR.split(text, _MOST_INTERESTS - 1)


def _match_one(search: SearchIndex, corpus: Corpus, text: str) -> Floats:
    matches = search.match(corpus, text, typing=False)
    if not (top := matches.scores.max()):
        return matches.scores
    central, scores, true = matches.scores >= _CENTRAL * min(top, NAMED), matches.scores / top, matches.named.copy()
    query, rows = matches.query, np.flatnonzero(matches.direct & central & ~true)
    true[corpus.saying_together(rows[np.argsort(-scores[rows], kind="stable")], query.loose_pairs)] = True
    needs_its_phrase = bool(query.loose_pairs) and len(query.stems) < len(query.words)
    if needs_its_phrase and not true.any() and not corpus.text.encoding:
        # Any text may say "learning", so without "machine learning" the best matches only mention a machine.
        central &= titled_with(search.names, query.stems)
    related = 0.9 * TRUE_MATCH * scores * central
    return np.asarray(np.where(true, TRUE_MATCH + (1 - TRUE_MATCH) * scores, related), np.float32)
