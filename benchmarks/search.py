"""Search: how often it finds what was meant, and how quickly.

Run `python benchmarks/search.py DATA`, where DATA holds the folders coco, uiuc, unsw and xuetang. The queries in
search_topics.csv are model-written. The others are made from titles, teachers and codes by rule. Settings were chosen
on these. `--queries` scores a file of other queries instead, with the columns catalogue, kind, query and answer.
"""

import argparse
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path
from random import Random
from statistics import fmean, median, quantiles
from string import ascii_lowercase

import polars as pl
from common import table
from synthetic import generate

import coursewise

SAMPLE = 1500  # courses of each catalogue, for topics
TOPIC_KINDS = ("topic", "sentence", "other language")
Search = Callable[[str], list[str]]


def labelled(folder: Path) -> tuple[pl.DataFrame, dict[str, set[str]]]:
    """A sample of the courses, with nothing left that gives their subjects away, and those subjects."""
    courses = table(folder / "courses.csv")
    subjects = pl.col("category") if "category" in courses.columns else pl.col("course_id").str.extract("[A-Z]+", 0)
    courses = courses.with_columns(subjects=subjects.str.split("|")).drop_nulls("subjects")
    courses = courses.sample(min(SAMPLE, len(courses)), seed=0).with_columns(course_id=pl.row_index().cast(pl.String))
    kept = [name for name in ("course_id", "title", "description", "concepts") if name in courses.columns]
    return courses[kept], {course: set(names) for course, names in courses["course_id", "subjects"].iter_rows()}


def topic_precision(name: str, search: Search, subjects: dict[str, set[str]]) -> Iterator[tuple[str, float]]:
    """The share of ten places, empty ones included, that go to a course of the query's subjects."""
    for row in table(Path(__file__).with_name("search_topics.csv")).filter(catalogue=name).iter_rows(named=True):
        wanted = set(row["subjects"].split("|"))
        for kind in TOPIC_KINDS:
            yield kind, sum(bool(subjects[course] & wanted) for course in search(row[kind])) / 10


def with_slip(word: str, random: Random) -> str:
    """One letter dropped, doubled, replaced or swapped with the next, anywhere in the word."""
    at = random.randrange(len(word) - 1)
    first, second = word[at : at + 2]
    wrong = random.choice(ascii_lowercase if word.isascii() else "意式花形")
    return word[:at] + random.choice([second, 2 * first + second, wrong + second, second + first]) + word[at + 2 :]


def known_items(courses: pl.DataFrame, count: int = 100) -> Iterator[tuple[str, str, set[str]]]:
    """The kind, a query, and the courses that would answer it."""
    random = Random(0)
    for course in courses.sample(count, seed=1).iter_rows(named=True):
        title = course["title"].lower()
        same = set(courses.filter(title=course["title"])["course_id"])
        if len(title) >= 5:
            yield "unfinished", title[: len(title) * 3 // 4], same
        if words := re.findall(r"[^\W\d]{5,}", title):
            word = random.choice(words)
            yield "typo", title.replace(word, with_slip(word, random), 1), same
        if course.get("school"):
            yield "school and title", f"{course['school'].removesuffix('大学')} {title}", {course["course_id"]}
        if teacher := (course.get("teacher") or "").partition("|")[0]:
            taught = pl.col("teacher").str.split("|").list.contains(teacher)
            yield "teacher", teacher, set(courses.filter(taught)["course_id"])
        if re.fullmatch(r"[A-Z]{2,} ?\d+", code := course["course_id"]):
            begun = courses.filter(pl.col("course_id").str.starts_with(code[:-1]))
            yield "part of a code", code[:-1].lower(), set(begun["course_id"])


def searcher(courses: pl.DataFrame, encoder: str | None = None) -> Search:
    model = coursewise.fit(coursewise.read(courses=courses), "content", settings={"text": {"encoder": encoder}})
    return lambda query: [found.course_id for found in model.search(query)]


def own_queries(data: Path, encoder: str | None) -> Iterator[tuple[str, float]]:
    for name in ("coco", "uiuc", "unsw", "xuetang"):
        sample, subjects = labelled(data / name)
        yield from topic_precision(name, searcher(sample, encoder), subjects)
        if not encoder:
            courses = table(data / name / "courses.csv")
            search = searcher(courses)
            for kind, query, answers in known_items(courses):
                yield kind, not answers.isdisjoint(search(query)[:5])


def given_queries(data: Path, encoder: str | None, file: Path) -> Iterator[tuple[str, float]]:
    """An answer is a subject of the catalogue's subjects.csv, or the ids of the courses that were meant."""
    for (name,), queries in table(file).group_by("catalogue", maintain_order=True):
        search = searcher(table(data / name / "courses.csv"), encoder)
        for kind, query, answer in queries["kind", "query", "answer"].iter_rows():
            if kind in TOPIC_KINDS:
                wanted = table(data / name / "subjects.csv").filter(subject=answer)["course_id"]
                yield kind, len(set(search(query)) & set(wanted)) / 10
            else:
                yield kind, not set(answer.split("|")).isdisjoint(search(query)[:5])


def report_accuracy(scored: Iterator[tuple[str, float]]) -> None:
    results = defaultdict(list)
    for kind, score in scored:
        results[kind].append(score)
    for kind, values in results.items():
        print(f"{kind:18} {fmean(values):.3f} of {len(values)} queries")


def report_speed(size: int) -> None:
    courses = generate(size, 1)[0]
    search, queries = searcher(courses), [query for _, query, _ in known_items(courses, 50)]
    queries += [title[:length] for title in courses["title"].sample(50, seed=2) for length in (2, 8)]
    search(queries[0])
    spent = []
    for query in queries:
        start = time.process_time()
        search(query)
        spent.append(1000 * (time.process_time() - start))
    print(f"{size:,} courses: median {median(spent):.2f} ms of CPU, 95% within {quantiles(spent, n=20)[-1]:.2f} ms")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--queries", type=Path)
    parser.add_argument("--encoder", help="A sentence-transformers model.")
    parser.add_argument("--sizes", type=int, nargs="*", default=[10_000, 100_000], help="Catalogues to time.")
    options = parser.parse_args()
    data, encoder = options.data, options.encoder
    report_accuracy(given_queries(data, encoder, options.queries) if options.queries else own_queries(data, encoder))
    for size in options.sizes:
        report_speed(size)
