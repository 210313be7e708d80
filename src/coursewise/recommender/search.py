"""Free text against the catalogue: a search, or a learner's interests."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from coursewise.data.arrays import Bools, Floats, Ints
from coursewise.explain.evidence import Evidence
from coursewise.explain.search import providers_to_show, search_note, search_reason
from coursewise.explain.wording import Language
from coursewise.ranking.lookup import best_matches
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.results import Recommendation, page_of, recommendations
from coursewise.recommender.rules import Rules, allowed_by, check_length, check_text
from coursewise.search.corpus import Corpus
from coursewise.search.index import EXACT, Matches
from coursewise.search.interests import match_interests

_BY_POPULARITY = 0.04  # of a score: enough to order the many titles that two letters begin
_PLACEHOLDER = 0.93  # of a score, so that "art history" does not open with Topics in Art History


class SearchResults(list[Recommendation]):
    """The courses found, best first."""

    def __init__(self, found: Iterable[Recommendation] = (), note: str = "", total: int = 0) -> None:
        super().__init__(found)
        self.note = note  # why nothing was found, or which words were corrected or left out; often ""
        self.total = total  # on all pages


def search(
    fitted: Fitted, text: str, k: int, offset: int, language: Language | None, ended: bool, rules: Rules
) -> SearchResults:
    catalogue, knowledge, length = fitted.catalogue, fitted.knowledge, check_length(k, offset)
    allowed, offered = allowed_by(catalogue, rules, ended), catalogue.offered()
    matches = knowledge.search.match(_corpus(fitted), check_text(text))
    scores = _ended_last(_by_appeal(matches, knowledge.takers, catalogue.outline.placeholders), matches, offered)
    lists = best_matches(scores, fitted.scorer.first_order, allowed, catalogue.curriculum.groups, length)
    total = np.count_nonzero(np.bincount(catalogue.curriculum.groups[allowed & (scores > 0)]))
    rows, scores = page_of(lists, offset)
    found = recommendations(catalogue, rows, scores, [Evidence("search")] * len(rows), language)

    language, results = language or catalogue.language, []
    providers = providers_to_show(knowledge.search.names, catalogue.courses, rows, matches.words)
    for one, row, names in zip(found, rows.tolist(), providers, strict=True):
        direct, is_over = bool(matches.direct[row]), not offered[row]
        evidence = Evidence("search" if direct else "search_related", keywords=names)
        reason = search_reason(direct, is_over, names, language)
        results.append(replace(one, reason=reason, evidence=evidence, ended=is_over))
    return SearchResults(results, search_note(matches, allowed, catalogue.language, language), int(total))


def interest_in(fitted: Fitted, interests: str) -> Floats | None:
    """How well each course matches: at least `TRUE_MATCH` if it is about an interest, less if related; or None."""
    if not interests.strip():
        return None
    scores = match_interests(fitted.knowledge.search, _corpus(fitted), check_text(interests))
    return scores if scores.any() else None


def _corpus(fitted: Fitted) -> Corpus:
    return Corpus(fitted.catalogue.courses, fitted.knowledge.content.text, fitted.catalogue.visible)


def _by_appeal(matches: Matches, takers: Ints, placeholders: Bools) -> Floats:
    """Of courses that match alike, the popular come first and placeholders last. Codes keep their order."""
    scores, rows = matches.scores.copy(), np.flatnonzero((matches.scores > 0) & (matches.scores < EXACT))
    scores[rows[placeholders[rows]]] *= _PLACEHOLDER
    if most := takers.max():
        scores[rows] *= 1 - _BY_POPULARITY * (1 - np.sqrt(takers[rows] / most))
    scores[matches.coded] = matches.scores[matches.coded]
    return scores


def _ended_last(scores: Floats, matches: Matches, offered: Bools) -> Floats:
    """An ended course follows those on offer that match in the same way: exactly, by name, by its words, or loosely."""
    found = np.flatnonzero(scores > 0)
    if offered[found].all():
        return scores
    ways = np.sum([matches.direct[found], matches.named[found], matches.scores[found] == EXACT], axis=0)
    for way in np.unique(ways):
        rows = found[ways == way]
        ended, last = rows[~offered[rows]], scores[rows[offered[rows]]].min(initial=np.inf)
        if last <= scores[ended].max(initial=0):
            scores[ended] = last * (0.99 + 0.009 * scores[ended])
    return scores
