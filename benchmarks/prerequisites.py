"""Scores the prerequisite parser on uiuc's model-labelled requirements.

python benchmarks/prerequisites.py DATA_FOLDER
"""

import argparse
from itertools import combinations
from pathlib import Path

import polars as pl

from coursewise.ingest import read
from coursewise.requirements import Prerequisites, Requirement, read_prerequisites
from coursewise.requirements.logic import all_of, courses_in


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
        mentions = prerequisites.names.mentions(prerequisites.written(course))
        codes = (one for mention in mentions for one in courses_in(mention.logic) if one.key in prerequisites.rows)
        joined += same_logic(Requirement(all_of(codes)), label)
    print(f"exact logic: {exact} of {len(labels)} ({exact / len(labels):.1%})")
    print(f"every code joined with 'and': {joined} of {len(labels)} ({joined / len(labels):.1%})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds uiuc/")
    folder = parser.parse_args().data / "uiuc"
    courses = read(courses=folder / "courses.csv").courses
    prerequisites = read_prerequisites(courses)
    score_logic(prerequisites, folder)


if __name__ == "__main__":
    main()
