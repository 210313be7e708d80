"""After any change, the curriculum is the one that the changed catalogue would be given afresh."""

from dataclasses import astuple, fields
from random import Random

import numpy as np
import polars as pl
import pytest

from coursewise.curriculum import update
from coursewise.curriculum.build import build_curriculum
from coursewise.data.links import Links

TITLES = ["Calculus I", "Calculus II", "Advanced Calculus", "Rocks and Soil", "Light or Sound", "Algebra", "Ethics"]
RULES = [
    *["", "{a}", "{a} and {b}"] * 3,
    "{a} or {b}",
    "{a}, {b}",
    "{a}, {b} or {c}",
    "{a} {title}",
    "{a} (may be concurrent)",
    "{a} or placement test",
    "High school algebra",
    "Junior standing. {a} is recommended.",
    "6 credits from {a}, {b}, {c}",
    "CS 101-104",
    "Math 201",
    "courses 201, 202",
    "MATH 2X1",
]
DESCRIPTIONS = ["", "", "", "About {title}.", "Same as {a}.", "Credit is not given for both {a} and {b}."]
IDS = [f"{subject} {number}" for subject in ("CS", "MATH", "ART") for number in (101, 102, 103, 201, 202, 301, 302)]


def random_course(random, names):
    def filled(forms):
        a, b, c = random.sample(names, 3)
        return random.choice(forms).format(a=a, b=b, c=c, title=random.choice(TITLES))

    return {
        "title": random.choice(TITLES),
        "description": filled(DESCRIPTIONS),
        "prerequisites": filled(RULES),
        "exclusions": filled([""] * 12 + ["{a}", "{title}"]),
        "code": filled([""] * 12 + ["{a}"]),
        "credits": [random.choice(["3", "3", "6", "24"])],
    }


def decided(curriculum):
    def plain(value):
        if isinstance(value, Links):
            return [part.tolist() for part in astuple(value)]
        return value.rows() if isinstance(value, pl.DataFrame) else list(value)

    return {one.name: plain(getattr(curriculum, one.name)) for one in fields(curriculum) if one.name != "notes"}


@pytest.mark.parametrize("seed", range(12))
def test_an_updated_curriculum_equals_a_new_one(catalogue, seed):
    random = Random(seed)
    ids = random.sample(IDS[:14], 8)
    courses = {course: random_course(random, [*ids, random.choice(IDS)]) for course in ids}
    before = catalogue(courses)
    curriculum = build_curriculum(before)
    for _ in range(10):
        changed = random.sample(IDS, random.choice([1, 1, 2]))
        for course in changed:
            new = random_course(random, [*courses, *changed])
            field = random.choice(["title", "description", *new])
            courses[course] = {**courses[course], field: new[field]} if course in courses else new
        after = catalogue(courses)
        rows = np.int32(sorted(map(list(courses).index, changed)))
        curriculum, before = update.update_curriculum(curriculum, before, after, rows), after
        assert decided(curriculum) == decided(build_curriculum(after))


@pytest.mark.parametrize(
    "change",
    [
        {"ART 101": ""},
        {"CS 301": "CS 201 and MATH 101"},
        {"CS 101": {"title": "Programming", "description": "Loops and functions."}},
    ],
)
def test_a_common_change_compiles_no_earlier_rule_again(catalogue, monkeypatch, change):
    courses = {"CS 101": "", "MATH 101": "", "CS 201": "CS 101 or MATH 101"}
    before, after = catalogue(courses), catalogue(courses | change)
    rows = np.flatnonzero(after["course_id"].is_in(list(change))).astype(np.int32)
    monkeypatch.setattr(update, "build_curriculum", None)
    updated = update.update_curriculum(build_curriculum(before), before, after, rows)
    assert decided(updated) == decided(build_curriculum(after))
