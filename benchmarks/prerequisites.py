"""Scores the rule parser on the catalogues that come with answers, and times it.

python benchmarks/prerequisites.py DATA_FOLDER [--misses]
"""

import argparse
import re
import time
import zlib
from collections.abc import Iterator
from itertools import combinations, islice, product
from pathlib import Path
from statistics import fmean

import polars as pl

from coursewise.ingest import read
from coursewise.requirements import Requirement, read_prerequisites
from coursewise.requirements.logic import NOTHING, Course, Logic, all_of, any_of, is_met, replace_courses

ANSWERS = {"uiuc": "requirements.csv", "ubc": "rules.csv", "unsw": "rules.csv", "ucsd": "rules.csv"}
MOST_ROUTES = 5_000


def answer_logic(formula: str) -> Logic[str]:
    """An answer is `(A and (B or C))`, or `A & B | C`, in which "and" binds tighter."""
    tokens = iter(part.strip() for part in re.split(r"([()&|]| and | or )", formula))

    def bracket() -> Logic[str]:
        options: list[list[Logic[str]]] = [[]]
        for token in tokens:
            if token == ")":
                break
            if token in ("or", "|"):
                options.append([])
            elif token not in ("and", "&", ""):
                options[-1].append(bracket() if token == "(" else Course(token))
        return any_of(map(all_of, options))

    return bracket()


def routes(logic: Logic[str]) -> Iterator[frozenset[str]]:
    """Sets of courses that meet the logic, among them every smallest one."""
    if isinstance(logic, Course):
        yield frozenset([logic.key])
        return
    for parts in combinations(logic.parts, logic.need):
        for picked in product(*(islice(routes(part), MOST_ROUTES) for part in parts)):
            yield frozenset[str]().union(*picked)


def implies(one: Logic[str], other: Logic[str]) -> bool:
    return all(
        is_met(other, lambda course, route=route: course.key in route) for route in islice(routes(one), MOST_ROUTES)
    )


def score(folder: Path, show_misses: bool) -> None:
    courses = read(courses=folder / "courses.csv").courses
    started = time.process_time()
    rules = read_prerequisites(courses)
    read_as: dict[str, Requirement] = {course: rules.requirement(course) for course in rules.rows}
    seconds = time.process_time() - started
    texts = dict(courses.select("course_id", "prerequisites").iter_rows())
    right: tuple[list[bool], list[bool]] = [], []
    for course, formula in pl.read_csv(folder / ANSWERS[folder.name], infer_schema=False).fill_null("").iter_rows():
        others = rules.rows.keys() - {course}
        answer = replace_courses(answer_logic(formula), lambda one, known=others: one if one.key in known else NOTHING)
        logic = read_as[course].enforced
        if not (answer or logic):
            continue
        held_out = zlib.crc32(texts[course].encode()) % 2
        right[held_out].append(implies(answer, logic) and implies(logic, answer))
        if show_misses and not held_out and not right[held_out][-1]:
            print(course, texts[course], read_as[course], formula, sep="\t")
    both = right[0] + right[1]
    print(
        f"{folder.name}: {len(both):,} cells, {fmean(both):.1%} exact; seen half {fmean(right[0]):.1%}, held-out half "
        f"{fmean(right[1]):.1%}; {len(courses):,} courses read in {seconds:.2f} s of CPU"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help=f"the folder that holds {', '.join(ANSWERS)}")
    parser.add_argument("--misses", action="store_true", help="print those of the half that is not held out")
    arguments = parser.parse_args()
    for name in ANSWERS:
        score(arguments.data / name, arguments.misses)


if __name__ == "__main__":
    main()
