"""Find what each recommendation rests on."""

import re
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np

from coursewise.curriculum.outline import SUBJECT_COLUMNS, Outline
from coursewise.data.arrays import Bools, Floats, Ints
from coursewise.data.histories import FEWEST_LEARNERS
from coursewise.data.links import Rows
from coursewise.graph.entities import CONCEPTS
from coursewise.graph.knowledge import REQUIRES, Connection, Edge
from coursewise.kernels import kernel
from coursewise.knowledge import Knowledge

Kind = Literal[
    "path",
    "version",
    "later_part",
    "earlier_part",
    "keywords",
    "learners",
    "subject",
    "related",
    "history",
    "interests",
    "interests_related",
    "search",
    "search_related",
    "starter",
    "popular",
    "foundation",
    "catalogue",
]

_WEAK = ("subject", "related", "history", "interests_related", "starter", "popular", "foundation", "catalogue")
_FEW_COURSES = 12
_CLOSE_TEXT, _RELATED_TEXT = 0.25, 0.08  # similarities; below the second, a word in common is chance
# Two texts can share a part's number, or the name of the school that wrote them.
_NO_SUBJECT = re.compile(r"\d+[A-C]|[IVX]+|first|second|third|.{2,}(?:大学|学院)|.+ University")
_INSTITUTIONS = ("school", "university", "institution", "provider", "partner", "organisation", "organization", "org")


@dataclass(frozen=True)
class Evidence:
    """The facts behind a reason. Which fields are filled depends on `kind`."""

    kind: Kind
    course_id: str | None = None  # the course that is cited
    path: tuple[Edge, ...] = ()  # from that course to this one; each edge is in the graph
    keywords: tuple[str, ...] = ()  # that it shares with that course or the interests; its own if only related
    learners: int | None = None  # who took both, or this one where no course is cited; never below 5
    share: float | None = None  # those learners, as a share of all who took the cited course
    subject: str = ""  # that both belong to
    dependants: int | None = None  # the courses that name this one as a prerequisite

    @property
    def is_weak(self) -> bool:
        """Whether it is worth saying only for want of a better reason."""
        return self.kind in _WEAK


@dataclass(frozen=True)
class Facts:
    """What reasons are drawn from."""

    knowledge: Knowledge
    outline: Outline
    ids: list[str]
    titles: list[str]
    nameable: Bools  # the courses that a reason may name, besides the learner's own
    told: dict[int, Evidence | None]  # what earlier requests found for a pair of courses


class _Pair(NamedTuple):
    source: int
    target: int
    connection: Connection | None
    names_via: bool  # whether a course that the connection runs through may be named
    took_both: float
    closeness: float  # of their texts


def link_evidence(
    facts: Facts, sources: Ints, targets: Ints, names_via: Bools, words_first: bool = False
) -> list[Evidence | None]:
    """The most telling link from each source course to its target; None where there is none worth telling."""
    knowledge, text = facts.knowledge, facts.knowledge.content.text
    connections = knowledge.graph.connect(sources, targets)
    counts = weights_between(knowledge.co_enrolments.rows, sources, targets)
    counts[counts < FEWEST_LEARNERS] = 0
    closeness = weights_between(text.neighbours.rows, text.homes[sources], text.homes[targets])
    measures = names_via.tolist(), counts.tolist(), closeness.tolist()
    pairs = map(_Pair, sources.tolist(), targets.tolist(), connections, *measures)
    found: list[Evidence | None] = []
    for pair, takers in zip(pairs, knowledge.takers[sources].tolist(), strict=True):
        kind, fields = _best_link(facts, pair, words_first)
        if pair.took_both:
            fields |= {"learners": int(pair.took_both), "share": pair.took_both / takers}
        found.append(kind and Evidence(kind, facts.ids[pair.source], **fields))
    return found


def _best_link(facts: Facts, pair: _Pair, words_first: bool) -> tuple[Kind | None, dict[str, Any]]:
    source, target, connection, names_via, took_both, closeness = pair
    outline, text = facts.outline, facts.knowledge.content.text
    path = connection.edges if connection and _may_tell(connection, names_via) else ()
    in_series = outline.series[source] == outline.series[target]
    builds_on = path == ((facts.ids[target], REQUIRES, facts.ids[source]),)
    if in_series and outline.titles[source] == outline.titles[target] and not builds_on:
        return "version", {}
    if len(path) == 1 and not words_first:
        return "path", {"path": path}
    if in_series and outline.parts[source] != outline.parts[target]:
        return "later_part" if outline.parts[source] < outline.parts[target] else "earlier_part", {}
    related = closeness >= _RELATED_TEXT or took_both
    if connection and path and related and not words_first and _is_rare(connection):
        return "path", {"path": path}
    if words_first or closeness >= (_CLOSE_TEXT if took_both else _RELATED_TEXT):
        keywords = tuple(word for word in text.shared_keywords(source, target) if not _NO_SUBJECT.fullmatch(word))
        if keywords and (words_first or _are_telling(keywords, pair, facts.titles)):
            return "keywords", {"keywords": keywords}
    if len(path) == 1 or (path and not took_both and (related or path[0].relation == REQUIRES)):
        return "path", {"path": path}
    if took_both:
        return "learners", {}
    if outline.subjects[source] == outline.subjects[target] >= 0:
        return "subject", {"subject": outline.subject_names[outline.subjects[source]]}
    if words_first or closeness >= _CLOSE_TEXT:
        return "related", {"keywords": own_keywords(facts, target)}
    return None, {}


def similar_evidence(facts: Facts, source: int, targets: Ints) -> list[Evidence]:
    """The keywords that each target shares with `source`, or where there are none, another link."""
    sources = np.full_like(targets, source)
    found = link_evidence(facts, sources, targets, may_name_between(facts, sources, targets), words_first=True)
    return [one for one in found if one]


def own_keywords(facts: Facts, course: int) -> tuple[str, ...]:
    """Its best three, or none if they mostly repeat its title and subject."""
    subject, keywords = facts.outline.subjects[course], facts.knowledge.content.text.keywords(course, 3)
    said = f"{facts.titles[course]} {facts.outline.subject_names[subject] if subject >= 0 else ''}".casefold()
    return tuple(keywords) if 2 * sum(word.casefold() not in said for word in keywords) > len(keywords) else ()


def may_name_between(facts: Facts, sources: Ints, targets: Ints) -> Bools:
    """For each pair: whether anyone may be told of a course that lies between the two."""
    if facts.nameable.all():
        return np.ones(len(sources), bool)
    return facts.nameable[facts.knowledge.graph.courses_between(sources, targets)]


def _are_telling(keywords: tuple[str, ...], pair: _Pair, titles: list[str]) -> bool:
    """Two descriptions share filler and boilerplate by chance. A word from a title is the subject of that course."""
    ours, theirs = titles[pair.source].casefold(), titles[pair.target].casefold()
    in_titles = max((stem in ours) + (stem in theirs) for stem in [word.casefold()[:5] for word in keywords])
    signs = in_titles + (len(keywords) > 1 or " " in keywords[0]) + (pair.closeness >= _CLOSE_TEXT)
    return signs >= (3 if pair.took_both else 2)


def _may_tell(connection: Connection, names_via: bool) -> bool:
    """A shared school says nothing, and a third course is told of only if both require it, or it both."""
    if connection.via_row < 0:
        return connection.edges[0].relation not in (*_INSTITUTIONS, *SUBJECT_COLUMNS)
    first, second = connection.edges
    alike = first.relation == second.relation == REQUIRES and (first.head == second.head or first.tail == second.tail)
    return alike and names_via


def _is_rare(connection: Connection) -> bool:
    """Something that few courses share, such as a teacher. One rare word in common is mostly chance."""
    return connection.via_row < 0 and connection.shared_by <= _FEW_COURSES and connection.edges[0].relation != CONCEPTS


def weights_between(links: Rows, sources: Ints, targets: Ints) -> Floats:
    weights = np.zeros(len(sources), np.float32)
    _find_weights(links, sources, targets, weights)
    return weights


@kernel
def _find_weights(links: Rows, sources: Ints, targets: Ints, weights: Floats) -> None:
    for pair in range(len(sources)):
        for link in range(links.starts[sources[pair]], links.starts[sources[pair] + 1]):
            if links.targets[link] == targets[pair]:
                weights[pair] = links.weights[link]
