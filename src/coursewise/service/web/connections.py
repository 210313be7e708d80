"""A course's place among the others, as its page draws it."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, groupby, zip_longest

from coursewise.graph.entities import CONCEPTS, COURSE
from coursewise.graph.knowledge import REQUIRES, SAME_AS
from coursewise.requirements.logic import courses_in, restricted
from coursewise.service.web.visit import Visit

MOST_A_SIDE = 8
_MOST_COURSES = 6  # on a side
_EDGES = 200  # of a course, to choose from
_MOST_A_RELATION = 4


@dataclass(frozen=True)
class Neighbour:
    name: str  # a course's id, or the name of a teacher, a concept and the like
    relation: str
    is_course: bool = True


def neighbours_of(visit: Visit, row: int, successors: list[int]) -> tuple[list[Neighbour], list[Neighbour]]:
    """What is drawn before the course and after it. Whatever has no order goes where there is room."""
    ids, home = visit.catalogue.ids, visit.shelf.home(row)
    before, after = list(_required(visit, row)), [Neighbour(ids[one], f"{REQUIRES}_by") for one in successors]
    others = []
    for edge in visit.model.graph.neighbourhood(home, _EDGES).iter_rows(named=True):
        outward = (edge["head"], edge["head_kind"]) == (ids[home], COURSE)
        name, kind = (edge["tail"], edge["tail_kind"]) if outward else (edge["head"], edge["head_kind"])
        if kind != COURSE:
            if row == home or kind == CONCEPTS:  # a cross-listing has a department of its own
                others.append(Neighbour(name, edge["relation"], is_course=False))
        elif edge["relation"] not in (REQUIRES, SAME_AS):
            (before if outward else after).append(Neighbour(name, edge["relation"] + ("" if outward else "_by")))

    drawn = {visit.group(ids[row])}
    sides: tuple[list[Neighbour], list[Neighbour]] = [], []
    for side, courses in zip(sides, (before, after), strict=True):
        for course in courses:
            if len(side) < _MOST_COURSES and visit.find(course.name) and visit.group(course.name) not in drawn:
                drawn.add(visit.group(course.name))
                side.append(course)
    # Each relation gives its most telling entity in turn, so that concepts never crowd out a teacher.
    by_relation = [list(group)[:_MOST_A_RELATION] for _, group in groupby(others, key=lambda other: other.relation)]
    for other in filter(None, chain(*zip_longest(*by_relation))):
        if len(shorter := min(sides, key=len)) < MOST_A_SIDE:
            shorter.append(other)
    return sides


def _required(visit: Visit, row: int) -> Iterator[Neighbour]:
    """The courses that cannot be avoided come before those that are one option among several."""
    logic = visit.catalogue.curriculum.logic(row)

    def is_option(key: int) -> bool:
        return restricted(logic, lambda other: other.key != key) is not None

    for course in sorted(courses_in(logic), key=lambda course: is_option(course.key)):
        relation = "option" if is_option(course.key) else "corequisite" if course.concurrent else REQUIRES
        yield Neighbour(visit.catalogue.ids[course.key], relation)
