"""Scores the prerequisite parser on uiuc's model-labelled requirements, and checks a path to every course.

python benchmarks/prerequisites.py DATA_FOLDER
"""

import argparse
import time
from itertools import combinations, groupby
from pathlib import Path

import numpy as np
import polars as pl

from coursewise.curriculum.curriculum import build_curriculum
from coursewise.data.links import Links
from coursewise.errors import InputError
from coursewise.ingest import read
from coursewise.planning.path import Step, plan_path
from coursewise.requirements import Prerequisites, Requirement, read_prerequisites
from coursewise.requirements.logic import Course, all_of, is_met


def same_logic(requirement: Requirement, label: str) -> bool:
    """Whether they agree on every set of the codes in either. In a label, `A & B | C` is both A and B, or else C."""
    ways = [{code.strip() for code in way.split("&") if code.strip()} for way in label.split("|")]
    codes = sorted(set(requirement.courses).union(*ways))
    sets = (set(taken) for size in range(len(codes) + 1) for taken in combinations(codes, size))
    return all(requirement.met_by(taken) == any(way <= taken for way in ways) for taken in sets)


def score_logic(prerequisites: Prerequisites, folder: Path) -> None:
    labels = pl.read_csv(folder / "requirements.csv", infer_schema=False).fill_null("").rows()
    exact = sum(same_logic(prerequisites.requirement(course), label) for course, label in labels)
    joined = 0
    for course, label in labels:
        mentions = prerequisites.names.mentions(prerequisites.texts.get(course, ""))
        codes = (Course(one.course) for one in mentions if one.course in prerequisites.rows)
        joined += same_logic(Requirement(all_of(codes)), label)
    print(f"exact logic: {exact} of {len(labels)} ({exact / len(labels):.1%})")
    print(f"every code joined with 'and': {joined} of {len(labels)} ({joined / len(labels):.1%})")


def is_valid(path: list[Step], goal: str, prerequisites: Prerequisites) -> bool:
    """Whether each step's requirement is met in time, and the goal is last."""
    stages = {
        member: step.stage
        for step in path
        for member in prerequisites.equivalents.get(step.course_id, [step.course_id])
    }

    def is_ready(step: Step) -> bool:
        logic = prerequisites.requirement(step.course_id).enforced
        return is_met(logic, lambda one: stages.get(one.key, np.inf) < step.stage + one.concurrent)

    numbers = [stage for stage, _ in groupby(step.stage for step in path)]
    return path[-1].course_id == goal and numbers == list(range(1, len(numbers) + 1)) and all(map(is_ready, path))


def check_paths(courses: pl.DataFrame, prerequisites: Prerequisites) -> None:
    started = time.process_time()
    curriculum = build_curriculum(courses)
    print(*curriculum.notes, f"reading them took {time.process_time() - started:.1f} s of CPU", sep="\n")
    size = len(courses)
    advice, interest, offered = (
        Links.empty(size),
        np.random.default_rng(0).random(size, np.float32),
        np.ones(size, bool),
    )
    valid = proven = longest = 0
    seconds = []
    for row, goal in enumerate(courses["course_id"]):
        started = time.process_time()
        try:
            path = plan_path(curriculum, advice, courses, row, [], interest, offered)
        except InputError as error:
            print(error)
            continue
        seconds.append(time.process_time() - started)
        valid += is_valid(path, goal, prerequisites)
        proven += path.shortest
        longest = max(longest, len(path))
    print(f"paths to {size:,} courses: {valid:,} valid, {proven:,} proven shortest; the longest has {longest} steps")
    print(f"CPU a path: mean {1000 * np.mean(seconds):.1f} ms, most {1000 * max(seconds):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds uiuc/")
    folder = parser.parse_args().data / "uiuc"
    courses = read(courses=folder / "courses.csv").courses
    prerequisites = read_prerequisites(courses)
    score_logic(prerequisites, folder)
    check_paths(courses, prerequisites)


if __name__ == "__main__":
    main()
