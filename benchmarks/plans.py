"""Plans every programme of a catalogue, and checks each plan against the declared rules.

python benchmarks/plans.py DATA_FOLDER [NAME...]

A catalogue without programmes.csv gets synthetic ones: a department's core, and elective lists of hundreds.
"""

import argparse
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from math import inf
from pathlib import Path
from statistics import fmean, median

import numpy as np
import polars as pl

import coursewise
from coursewise.planning.programmes.results import Plan
from coursewise.requirements import Prerequisites, read_prerequisites
from coursewise.requirements.logic import attainable, is_met

SYNTHETIC = 30
QUARTERS = ["Fall", "Winter", "Spring"]
PACES = {"unsw": (18, ["T1", "T2", "T3"]), "uiuc": (15, QUARTERS), "ubc": (15, QUARTERS), "ucsd": (16, QUARTERS)}


def with_synthetic_programmes(courses: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each course also gets one or two terms of the year at random."""
    rng = np.random.default_rng(0)
    terms = ["|".join(rng.choice(QUARTERS, rng.integers(1, 3), replace=False)) for _ in range(len(courses))]
    subjects = defaultdict(list)
    for course, cell in courses.select("course_id", "prerequisites").iter_rows():
        subjects[course.split()[0]].append((course, bool(cell)))
    largest = sorted(subjects, key=lambda name: -sum(ruled for _, ruled in subjects[name]))[:SYNTHETIC]
    rows = []
    for name in largest:
        core = rng.choice([course for course, ruled in subjects[name][:50] if ruled] or [subjects[name][0][0]], 8)
        near, far = rng.choice(largest, 3, replace=False), rng.choice(largest, 3, replace=False)
        rows += [
            (name, "Core", "all", "|".join(core)),
            (name, "Electives", "24 credits", f"{name} 100-499"),
            (name, "Related", "18 credits", "|".join(f"{other} 100-499" for other in (name, *near))),
            (name, "Breadth", "3", "|".join(f"{other} 100-499" for other in far)),
        ]
    programmes = pl.DataFrame(rows, ["programme", "requirement", "need", "courses"], orient="row")
    return courses.with_columns(terms=pl.Series(terms)), programmes


def faults_in(plan: Plan, declared: Prerequisites, limit: float) -> Iterator[str]:
    terms = {one: step.term for step in plan for one in declared.equivalents.get(step.course_id, [step.course_id])}
    for step in plan:
        rule, term = declared.requirement(step.course_id), step.term
        partners = attainable(rule.corequisites, lambda one: one.key in declared.rows)
        if not is_met(rule.enforced, lambda one, term=term: terms.get(one.key, inf) < term + one.concurrent):
            yield f"{step.course_id} comes before its prerequisites"
        if not is_met(partners, lambda one, term=term: terms.get(one.key, inf) <= term):
            yield f"{step.course_id} comes before its corequisites"
        if any(terms.get(other, inf) <= term for other in rule.barred_by):
            yield f"{step.course_id} is barred"
        if sum(other.credits or 0 for other in plan if other.term == term) > limit:
            yield f"term {term} is too heavy"


def sweep(folder: Path) -> None:
    courses, programmes = pl.read_csv(folder / "courses.csv", infer_schema=False), folder / "programmes.csv"
    if not programmes.exists():
        courses, programmes = with_synthetic_programmes(courses)
    data = coursewise.read(courses=courses, programmes=programmes)
    model, declared, (limit, calendar) = coursewise.fit(data), read_prerequisites(data.courses), PACES[folder.name]
    model.plan(goals=model.catalogue.ids[0])  # loads the solver
    counts: Counter[str] = Counter()
    seconds, wall, lengths = [], [], []
    for name in model.programmes:
        started, on_the_wall = time.process_time(), time.perf_counter()
        plan = model.plan(name, credits_per_term=limit, terms=calendar)
        seconds.append(time.process_time() - started)
        wall.append(time.perf_counter() - on_the_wall)
        faults = sorted(set(faults_in(plan, declared, limit)))
        counts.update({"valid": not faults, "whole": not plan.unmet, "proven shortest": plan.shortest})
        lengths.append(len(plan.terms))
        for line in (*faults, *plan.unmet):
            print(f"{name}: {line}")
    print(f"{folder.name}: {len(seconds)} programmes; {dict(counts)}; {fmean(lengths):.2f} terms on average")
    print(f"CPU a plan: median {median(seconds):.3f} s, most {max(seconds):.2f} s. Wall: most {max(wall):.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the catalogues")
    parser.add_argument("names", nargs="*", default=list(PACES))
    arguments = parser.parse_args()
    for name in arguments.names:
        sweep(arguments.data / name)


if __name__ == "__main__":
    main()
