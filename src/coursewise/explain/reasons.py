"""Give each course of ranked lists its evidence. Lists repeat each other, so each distinct case is worked out once."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import islice

import numpy as np

from coursewise.data.arrays import Bools, Ints, Offsets
from coursewise.data.histories import FEWEST_LEARNERS, Histories
from coursewise.data.links import Links
from coursewise.data.states import CREDITS
from coursewise.explain.causes import is_strong, strongest_causes
from coursewise.explain.evidence import Evidence, Facts, link_evidence, may_name_between, own_keywords
from coursewise.ranking.request import Request, interests_of
from coursewise.ranking.scorer import Scorer
from coursewise.search.interests import TRUE_MATCH, split_interests

_POPULAR = 0.05  # of the learners of the course that is most popular now
_MOST_REMEMBERED = 50_000  # pairs of courses; the common ones are among the first to be asked about
_OPEN, _EMPTY = -1, -2  # in `Explanations.chosen`: a place with no evidence yet, and one with no course


class Explanations:
    """Distinct pieces of `evidence`, and the number of the one `chosen` for each place of the flattened lists."""

    def __init__(self, facts: Facts, histories: Histories, lists: Ints) -> None:
        self.evidence: list[Evidence] = []
        self.chosen = np.where(lists.ravel() >= 0, _OPEN, _EMPTY)
        self._facts, self._histories, self._courses, self._width = facts, histories, lists.ravel(), lists.shape[1]

    def in_order(self) -> list[Evidence]:
        """For each place that holds a course."""
        return [self.evidence[number] for number in self.chosen.tolist() if number >= 0]

    def cite(self, sources: Ints) -> None:
        """Give each open place the link from its course in `sources`, if it has one that is worth telling."""
        if not len(places := ((self.chosen == _OPEN) & (sources >= 0)).nonzero()[0]):
            return
        facts, sources, targets = self._facts, sources[places], self._courses[places]
        names_via = may_name_between(facts, sources, targets)
        if not facts.nameable[self._histories.courses].all():
            between = facts.knowledge.graph.courses_between(sources, targets)
            names_via |= self._histories.entries_of(places // self._width, between) >= 0
        cases = (sources * np.int64(len(facts.ids)) + targets) * 2 + names_via

        def find(examples: Offsets) -> list[Evidence | None]:
            keys, new = cases[examples].tolist(), {}
            if len(at := examples[[key not in facts.told for key in keys]]):
                links = link_evidence(facts, sources[at], targets[at], names_via[at])
                new = dict(zip(cases[at].tolist(), links, strict=True))
                facts.told.update(islice(new.items(), max(0, _MOST_REMEMBERED - len(facts.told))))
            return [new[key] if key in new else facts.told[key] for key in keys]

        self._settle(places, cases, find)

    def name(self, sources: Ints, links: Links) -> None:
        """Give each open place just the name of its course in `sources`, if that has a strong link to it."""
        if not len(places := ((self.chosen == _OPEN) & (sources >= 0)).nonzero()[0]):
            return
        ids, sources, targets = self._facts.ids, sources[places], self._courses[places]

        def find(at: Offsets) -> Iterable[Evidence | None]:
            for source, target in zip(sources[at].tolist(), targets[at].tolist(), strict=True):
                yield Evidence("history", ids[source]) if is_strong(links, source, target) else None

        self._settle(places, sources * np.int64(len(ids)) + targets, find)

    def describe(self, wanted: Bools, evidence_of: Callable[[int], Evidence | None]) -> None:
        """Give each open place that is `wanted` the evidence that follows from its course alone."""
        if len(places := ((self.chosen == _OPEN) & wanted).nonzero()[0]):
            courses = self._courses[places]
            self._settle(places, courses, lambda at: map(evidence_of, courses[at].tolist()))

    def _settle(
        self, places: Offsets, cases: Ints | Offsets, find: Callable[[Offsets], Iterable[Evidence | None]]
    ) -> None:
        """`find` is asked about one of the `places` for each distinct case."""
        examples = alike = np.arange(len(places))
        if len(self._histories) > 1:  # one list never repeats itself
            _, examples, alike = np.unique(cases, return_index=True, return_inverse=True)
        numbers = []
        for evidence in find(examples):
            numbers.append(len(self.evidence) if evidence else _OPEN)
            if evidence:
                self.evidence.append(evidence)
        self.chosen[places] = np.array(numbers)[alike]


def explain_lists(
    scorer: Scorer,
    facts: Facts,
    histories: Histories,
    lists: Ints,
    request: Request,
    interests: str,
    cited: int | None = None,
) -> Explanations:
    """Cite the course in each history that added most to the first-stage score, unless the interests are matched.

    Where that course has no link worth telling, the next is tried. Another version of a taken course always says so.
    `lists` has a row for each history, with -1 in empty places. A `cited` course is tried before any other.
    """
    recent, found = interests_of(histories, request.decay), Explanations(facts, histories, lists)
    found.cite(_versions_taken(histories, lists, facts.outline.titles))
    interest = None if request.interest is None else request.interest[lists.ravel()]
    if interest is not None:
        found.describe(interest >= TRUE_MATCH, lambda course: _by_interests(facts, course, interests))
    if cited is not None:
        found.cite(np.full(lists.size, cited, np.int32))
    causes = strongest_causes(scorer, recent, lists, request.decay).T
    for sources in causes:
        found.cite(sources)
    if interest is not None:
        found.describe(interest != 0, lambda course: Evidence("interests_related"))
    if (found.chosen == _OPEN).any():
        newcomers = (np.diff(recent.starts) == 0).repeat(lists.shape[1])
        found.describe(newcomers, lambda course: _as_starter(scorer, facts, course))
        found.describe(~newcomers, lambda course: _by_standing(scorer, facts, course, _POPULAR))
        found.name(causes[0], scorer.links)
        found.describe(~newcomers, lambda course: Evidence("catalogue", keywords=own_keywords(facts, course)))
    return found


def _versions_taken(histories: Histories, lists: Ints, titles: Ints) -> Ints:
    """For each place: the latest course of its title that the learner has credit for, or -1."""
    versions, owners = np.full(lists.shape, -1, np.int32), histories.owners
    same = (titles[lists][owners] == titles[histories.courses, None]) & CREDITS[histories.states, None]
    entries, places = same.nonzero()
    versions[owners[entries], places] = histories.courses[entries]
    return versions.ravel()


def _by_interests(facts: Facts, course: int, interests: str) -> Evidence:
    """Name the interests that are keywords of the course. Half of one, such as "machine", would mislead."""
    wanted = {interest.strip().casefold() for interest in split_interests(interests)}
    named = (word for word in facts.knowledge.content.text.keywords(course) if word.casefold() in wanted)
    return Evidence("interests", keywords=tuple(named)[:3])


def _as_starter(scorer: Scorer, facts: Facts, course: int) -> Evidence:
    if standing := _by_standing(scorer, facts, course, least_share=0):
        return replace(standing, kind="starter")
    return Evidence("starter", keywords=own_keywords(facts, course))


def _by_standing(scorer: Scorer, facts: Facts, course: int, least_share: float) -> Evidence | None:
    """That it is popular, with at least `least_share` of the top course's learners, or that several build on it."""
    takers, dependants = int(facts.knowledge.takers[course]), int(facts.outline.dependants[course])
    fewest = max(FEWEST_LEARNERS, least_share * facts.knowledge.takers[scorer.order[0]])
    if takers >= fewest and scorer.prior[course] > scorer.prior[scorer.order[len(scorer.order) // 4]]:
        return Evidence("popular", learners=takers)
    return Evidence("foundation", dependants=dependants) if dependants > 1 else None
