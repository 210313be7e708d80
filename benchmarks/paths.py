"""Plans a path to every course of each catalogue, and checks it against the declared requirements.

python benchmarks/paths.py DATA_FOLDER [NAME...]
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterator
from math import inf
from pathlib import Path

import coursewise
from coursewise.planning.path import Step
from coursewise.requirements import Prerequisites, read_prerequisites
from coursewise.requirements.logic import attainable, is_met


def faults_in(path: list[Step], goal: str, declared: Prerequisites) -> Iterator[str]:
    stages = {one: step.stage for step in path for one in declared.equivalents.get(step.course_id, [step.course_id])}
    if path[-1].course_id != goal:
        yield "the goal is not last"
    for step in path:
        rule, stage = declared.requirement(step.course_id), step.stage
        on_time = is_met(rule.enforced, lambda one, stage=stage: stages.get(one.key, inf) < stage + one.concurrent)
        if not on_time and not (rule.open_by_schooling and step.conditions):
            yield f"{step.course_id} comes before its prerequisites"
        partners = attainable(rule.corequisites, lambda one: one.key in declared.rows)
        if not is_met(partners, lambda one, stage=stage: stages.get(one.key, inf) <= stage):
            yield f"{step.course_id} comes before its corequisites"
        same = declared.equivalents.get(step.course_id, ())
        if any(stages.get(other, inf) <= stage for other in rule.barred_by if other not in same):
            yield f"{step.course_id} is barred"


def sweep(folder: Path) -> None:
    data = coursewise.read(courses=folder / "courses.csv")
    model, declared = coursewise.fit(data), read_prerequisites(data.courses)
    counts: Counter[str] = Counter()
    seconds = []
    for goal in model.catalogue.ids:
        started = time.process_time()
        try:
            path = model.path(goal)
        except coursewise.InputError as error:
            print(error)
            counts["refused"] += 1
            continue
        seconds.append(time.process_time() - started)
        faults = list(faults_in(path, goal, declared))
        counts.update({"valid": not faults, "proven shortest": path.shortest})
        if faults:
            print(goal, *faults, sep="; ")
        if done := [step.course_id for step in path if step.stage == 1 < path[-1].stage]:
            rest = {step.course_id for step in model.path(goal, taken=[done])}
            counts["steady" if rest == {step.course_id for step in path[len(done) :]} else "changed"] += 1
    print(f"{folder.name}: {len(model.catalogue.ids):,} goals; {dict(counts)}")
    print(f"CPU a path: mean {1000 * sum(seconds) / len(seconds):.1f} ms, most {1000 * max(seconds[1:]):.0f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds the catalogues")
    parser.add_argument("names", nargs="*", default=["uiuc", "ubc", "unsw", "ucsd"])
    arguments = parser.parse_args()
    for name in arguments.names:
        sweep(arguments.data / name)


if __name__ == "__main__":
    main()
