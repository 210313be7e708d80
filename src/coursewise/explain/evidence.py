"""Find what each recommendation rests on."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from coursewise.data.arrays import Floats, Ints
from coursewise.data.links import Rows
from coursewise.graph.entities import CONCEPTS
from coursewise.graph.knowledge import REQUIRES, Connection, Edge
from coursewise.kernels import kernel
from coursewise.knowledge import Knowledge
from coursewise.signals.co_enrolments import FEWEST_LEARNERS
from coursewise.signals.recent import RecentHistories

Kind = Literal[
    "path",
    "learners",
    "keywords",
    "related",
    "interests",
    "search",
    "search_related",
    "starter",
    "popular",
    "catalogue",
]

_FEW_COURSES = 12
_MANY_LEARNERS = 10


@dataclass(frozen=True)
class Evidence:
    """The facts behind a reason. Which fields are filled depends on `kind`."""

    kind: Kind
    course_id: str | None = None  # the course that is cited
    path: tuple[Edge, ...] = ()  # from that course to this one; each edge is in the graph
    keywords: tuple[str, ...] = ()  # that the two share
    learners: int | None = None  # who took both; never below 5


def link_evidence(knowledge: Knowledge, ids: list[str], sources: Ints, targets: Ints) -> list[Evidence]:
    """The most telling link from each source course to its target."""
    connections = knowledge.graph.connect(sources, targets)
    counts = weights_between(knowledge.co_enrolments.rows, sources, targets).tolist()
    found = []
    for source, target, connection, count in zip(sources.tolist(), targets.tolist(), connections, counts, strict=True):
        learners = int(count) if count >= FEWEST_LEARNERS else None
        if connection and _is_close(connection):
            found.append(Evidence("path", ids[source], connection.edges, learners=learners))
        elif count >= _MANY_LEARNERS:
            found.append(Evidence("learners", ids[source], learners=learners))
        elif keywords := tuple(knowledge.content.text.shared_keywords(source, target)):
            found.append(Evidence("keywords", ids[source], keywords=keywords, learners=learners))
        elif connection and _is_plain(connection):
            found.append(Evidence("path", ids[source], connection.edges, learners=learners))
        else:
            found.append(Evidence("learners" if learners else "related", ids[source], learners=learners))
    return found


def similar_evidence(knowledge: Knowledge, ids: list[str], source: int, targets: Ints) -> list[Evidence]:
    """The keywords that each target shares with `source`, or where there are none, another link."""
    others = link_evidence(knowledge, ids, np.full_like(targets, source), targets)
    shared = (tuple(knowledge.content.text.shared_keywords(source, target)) for target in targets.tolist())
    return [
        Evidence("keywords", ids[source], keywords=keywords, learners=other.learners) if keywords else other
        for keywords, other in zip(shared, others, strict=True)
    ]


def _is_close(connection: Connection) -> bool:
    """An edge, or something that few courses share, such as a teacher. One rare word in common is mostly chance."""
    if not connection.via:
        return True
    return connection.via_row < 0 and connection.shared_by <= _FEW_COURSES and connection.edges[0].relation != CONCEPTS


def _is_plain(connection: Connection) -> bool:
    """A path through a third course is hard to follow, so it is used only where both require that course."""
    both_require = all((edge.relation, edge.tail) == (REQUIRES, connection.via) for edge in connection.edges)
    return connection.via_row < 0 or both_require


@kernel
def weights_between(links: Rows, sources: Ints, targets: Ints) -> Floats:
    weights = np.zeros(len(sources), np.float32)
    for pair in range(len(sources)):
        for link in range(links.starts[sources[pair]], links.starts[sources[pair] + 1]):
            if links.targets[link] == targets[pair]:
                weights[pair] = links.weights[link]
    return weights


@kernel
def strongest_causes(pulls: Floats, recent: RecentHistories) -> Ints:
    """For each row of `pulls` (a course's weight from each entry of one history), the entry that adds most; else -1.

    An entry counts only if the score would fall without it, once the earlier steps have moved up in its place.
    """
    causes = np.full(len(pulls), -1, np.int32)
    for line in range(len(pulls)):
        best, regained = 0.0, 0.0
        for entry in range(len(recent.courses)):
            added = pulls[line, entry] * recent.weights[entry]
            shares_step = (entry > 0 and recent.back[entry - 1] == recent.back[entry]) or (
                entry + 1 < len(recent.courses) and recent.back[entry + 1] == recent.back[entry]
            )
            if added > best and (shares_step or added > regained):
                best, causes[line] = added, entry
            regained += added / max(recent.back[entry], 1)
    return causes
