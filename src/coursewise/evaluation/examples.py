"""Lists side by side. They are for made-up histories, since a real one could identify its learner."""

from collections.abc import Mapping

import polars as pl

from coursewise.data.arrays import Ints, Offsets
from coursewise.evaluation.contenders import Contender
from coursewise.evaluation.holdout import Holdout
from coursewise.evaluation.results import Example, Listed

LENGTH = 5
DEPTHS = (0.0, 0.1, 0.4)  # how far down an order of the courses the examples are taken


def next_course_examples(contenders: Mapping[str, Contender], holdout: Holdout) -> tuple[Example, ...]:
    """For someone who took one course, from the most popular to a rare one."""
    courses = holdout.train.courses
    taken = courses.with_columns(_popularity=holdout.popularity).filter(pl.col("_popularity") > 0, ~pl.col("hidden"))
    taken = taken.sort("_popularity", descending=True, maintain_order=True)
    return tuple(
        Example(
            f"After “{title}”",
            {name: listed for name, contender in contenders.items() if (listed := contender.after(course_id, LENGTH))},
        )
        for course_id, title in taken[_places(len(taken))].select("course_id", "title").iter_rows()
    )


def similar_examples(
    ranked: Mapping[str, Ints], asked: Offsets, courses: pl.DataFrame, column: str
) -> tuple[Example, ...]:
    def listed(row: int) -> Listed:
        return Listed(courses["title"][row], ", ".join(courses[column][row]))

    examples = []
    for line in _places(len(asked)):
        course = listed(int(asked[line]))
        lists = {
            name: [listed(row) for row in table[line, :LENGTH].tolist() if row >= 0] for name, table in ranked.items()
        }
        examples.append(Example(f"Like “{course.title}” ({course.remark})", lists))
    return tuple(examples)


def _places(count: int) -> list[int]:
    return sorted({int(depth * count) for depth in DEPTHS}) if count else []
