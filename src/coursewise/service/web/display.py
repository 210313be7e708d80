"""A catalogue as the pages show it: cards, filters, and a course's place in the graph."""

import re
import zlib
from dataclasses import dataclass
from itertools import chain, groupby, zip_longest
from typing import Any
from weakref import WeakKeyDictionary

import polars as pl
from fastapi import Request

from coursewise.data.dataset import attributes_of
from coursewise.graph.entities import CONCEPTS, COURSE
from coursewise.graph.knowledge import ADVISED, FOLLOWS, REQUIRES, SAME_AS
from coursewise.model import Model
from coursewise.recommender.fitted import Fitted
from coursewise.service.context import course_of, is_visible

MOST_FILTERS = 4
MOST_CHOICES = 500  # in one filter
MOST_A_SIDE = 7
_EDGES = 200  # of a course, to choose from
_HUES = 8
_MOST_TAGS = 3
_MOST_A_RELATION = 4
_CODE = re.compile(r"[A-Za-z&]{2,8}[ -]?\d{1,4}[A-Za-z]?")  # any other id is a key that means nothing to a learner
_FIRST = ("category", "department", "level", "language", "school")
_FILTERS: WeakKeyDictionary[Fitted, dict[str, list[str]]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Neighbour:
    name: str
    relation: str
    course_id: str = ""  # empty for a teacher, a concept and the like


def filters_of(model: Model) -> dict[str, list[str]]:
    """The attributes that divide the catalogue usefully, with their values."""
    if model.fitted not in _FILTERS:
        courses = model.catalogue.courses.filter(~pl.col("hidden"))
        names = [name for name in attributes_of(courses) if name != CONCEPTS]
        names.sort(key=lambda name: _FIRST.index(name) if name in _FIRST else len(_FIRST))
        values = {name: courses[name].explode().drop_nulls().unique().sort() for name in names}
        useful = [name for name in names if 2 <= len(values[name]) <= MOST_CHOICES]
        _FILTERS[model.fitted] = {name: values[name].to_list() for name in useful[:MOST_FILTERS]}
    return _FILTERS[model.fitted]


def card_of(request: Request, model: Model, course_id: str) -> dict[str, Any]:
    course = course_of(request, model, course_id)
    tags = [course[name][0] for name in dict.fromkeys([*_FIRST, *filters_of(model)]) if course.get(name)][:_MOST_TAGS]
    facts = {name: course[name] for name in attributes_of(model.catalogue.courses) if course[name] and name != CONCEPTS}
    is_code = _CODE.fullmatch(course_id) and course_id != course["title"]
    curriculum, row = model.catalogue.curriculum, model.catalogue.row(course_id)
    return course | {
        "prerequisites": course["prerequisites"] or curriculum.missing(row, ()),  # a cross-listing has its twin's
        "code": course["code"] or (course_id if is_code else ""),
        "tags": tags,
        "facts": facts,
        "hue": zlib.crc32((tags or [course_id])[0].encode()) % _HUES,
    }


def neighbours_of(request: Request, model: Model, course_id: str) -> tuple[list[Neighbour], list[Neighbour]]:
    """What is drawn before the course and after it. Whatever has no order goes where there is room."""
    before: dict[str, Neighbour] = {}
    after: dict[str, Neighbour] = {}
    others = []
    for edge in model.graph.neighbourhood(model.catalogue.row(course_id), _EDGES).iter_rows(named=True):
        outward = (edge["head"], edge["head_kind"]) == (course_id, COURSE)
        name, kind = (edge["tail"], edge["tail_kind"]) if outward else (edge["head"], edge["head_kind"])
        relation = edge["relation"]
        if kind != COURSE:
            others.append(Neighbour(name, relation))
        elif is_visible(request, model, name):
            later = not outward and relation in (REQUIRES, ADVISED, FOLLOWS)
            neighbour = Neighbour(model.catalogue.title_of(name), f"{relation}_by" if later else relation, name)
            (after if later or relation == SAME_AS else before).setdefault(name, neighbour)
    sides = list(before.values())[: MOST_A_SIDE - 1], list(after.values())[: MOST_A_SIDE - 1]
    # Each relation gives its most telling entity in turn, so that concepts never crowd out a teacher.
    by_relation = [list(group)[:_MOST_A_RELATION] for _, group in groupby(others, key=lambda other: other.relation)]
    for other in filter(None, chain(*zip_longest(*by_relation))):
        if len(shorter := min(sides, key=len)) < MOST_A_SIDE:
            shorter.append(other)
    return sides
