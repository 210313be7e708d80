"""A course's place among the others, as its page draws it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, zip_longest

from coursewise.graph.entities import CONCEPTS, COURSE
from coursewise.graph.knowledge import REQUIRES, SAME_AS
from coursewise.requirements.logic import courses_in, restricted
from coursewise.service.web.visit import Visit

MOST_A_SIDE = 8
_MOST_COURSES = 6  # on a side
_EDGES = 2000  # of a course, to choose from
_MOST_A_RELATION = 4
_LONGEST_FAIR_LIST = 20  # a few picked at random from a longer list of concepts would misdescribe the course


@dataclass(frozen=True)
class Neighbour:
    name: str  # a course's id, or the name of a teacher, a concept and the like
    relation: str
    is_course: bool = True


Sides = tuple[list[Neighbour], list[Neighbour]]


def neighbours_of(visit: Visit, row: int, successors: list[int], keywords: Sequence[str]) -> Sides:
    """What is drawn before the course and after it. Whatever has no order goes where there is room."""
    ids, home = visit.catalogue.ids, visit.shelf.home(row)
    before, after = list(_required(visit, row)), [Neighbour(ids[one], f"{REQUIRES}_by") for one in successors]
    others, terms = [], visit.catalogue.offerings.term_names[row]
    for edge in visit.model.graph.neighbourhood(home, _EDGES).iter_rows(named=True):
        outward = (edge["head"], edge["head_kind"]) == (ids[home], COURSE)
        name, kind = (edge["tail"], edge["tail_kind"]) if outward else (edge["head"], edge["head_kind"])
        if kind != COURSE:
            # A cross-listing has a department of its own, and equal credits or terms connect nothing.
            if kind == CONCEPTS or (row == home and kind != "credits" and name not in terms):
                others.append(Neighbour(name, edge["relation"], is_course=False))
        elif edge["relation"] not in (REQUIRES, SAME_AS):
            (before if outward else after).append(Neighbour(name, edge["relation"] + ("" if outward else "_by")))

    drawn = {visit.group(ids[row])}
    sides: Sides = [], []
    for side, courses in zip(sides, (before, after), strict=True):
        for course in courses:
            if len(side) < _MOST_COURSES and visit.find(course.name) and visit.group(course.name) not in drawn:
                drawn.add(visit.group(course.name))
                side.append(course)
    # Each relation gives its most telling entity in turn, so that concepts never crowd out a teacher.
    text = " ".join(visit.catalogue.courses[name][home] for name in ("title", "description")).lower()
    groups = groupby(others, key=lambda other: other.relation)
    by_relation = [_most_telling(list(group), text, keywords) for _, group in groups]
    for other in filter(None, chain(*zip_longest(*by_relation))):
        if len(shorter := min(sides, key=len)) < MOST_A_SIDE:
            shorter.append(other)
    return sides


def _most_telling(entities: list[Neighbour], text: str, keywords: Sequence[str]) -> list[Neighbour]:
    """The course's keywords come first, then whatever else its text mentions."""
    places = {word: place for place, word in enumerate(keywords)}
    mentioned = [entity for entity in entities if entity.name in places or entity.name.lower() in text]
    mentioned.sort(key=lambda entity: places.get(entity.name, len(places)))
    rest = [entity for entity in entities if entity not in mentioned] if len(entities) <= _LONGEST_FAIR_LIST else []
    return (mentioned + rest)[:_MOST_A_RELATION]


def _required(visit: Visit, row: int) -> Iterator[Neighbour]:
    """The courses that cannot be avoided come before those that are one option among several."""
    logic = visit.catalogue.curriculum.logic(row)

    def is_option(key: int) -> bool:
        return restricted(logic, lambda other: other.key != key) is not None

    for course in sorted(courses_in(logic), key=lambda course: is_option(course.key)):
        relation = "option" if is_option(course.key) else "corequisite" if course.concurrent else REQUIRES
        yield Neighbour(visit.catalogue.ids[course.key], relation)
