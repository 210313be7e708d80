"""The checked tables that `read` returns and `fit` takes."""

from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from coursewise.data.report import ReadReport
from coursewise.data.states import STATE_TYPE
from coursewise.requirements import CORRECTION_COLUMNS, Prerequisites, Requirement, read_prerequisites
from coursewise.requirements.sheet import rule_sheet

TIME_TYPE = pl.Datetime("us")  # in UTC

IMAGE = "image"  # the detail that links to a picture of the course

# Every further column of `courses` is an attribute, held as a list of text, or a detail, held as text.
COURSE_SCHEMA = pl.Schema(
    {
        "course_id": pl.String(),
        "title": pl.String(),  # the id where there is no title; like all text here, "" and never null
        "code": pl.String(),  # a short name that people type, where it is not the id
        "description": pl.String(),
        "objectives": pl.String(),
        "prerequisites": pl.String(),  # as written: ids, a list or prose
        "corequisites": pl.String(),  # likewise: courses to take in the same term or earlier
        "exclusions": pl.String(),  # likewise: courses whose credit bars this one
        **dict.fromkeys(CORRECTION_COLUMNS, pl.String()),  # a registrar's version of those three, and of what text
        "same_as": pl.List(pl.String),
        "url": pl.String(),
        "hidden": pl.Boolean(),
        "available_until": TIME_TYPE,  # null: no end
        "translations": pl.String(),  # searched and never shown: the title and other text in further languages
    }
)
ENROLMENT_SCHEMA = pl.Schema(
    {
        "learner_id": pl.String(),
        "course_id": pl.String(),
        "state": STATE_TYPE,
        "completed": pl.Boolean(),
        "timestamp": TIME_TYPE,  # null where unknown, as are the next two
        "position": pl.Float64(),  # orders one learner's rows where there are no times
        "rating": pl.Float32(),
        "state_at": TIME_TYPE,  # where rows were merged: the time of the one that gave the state
    }
)
ENROLMENT_ORDER = ("learner_id", "timestamp", "position", "course_id")
PAIR_SCHEMA = pl.Schema({"learner_id": pl.String(), "course_id": pl.String()})
LABELLED_SCHEMA = pl.Schema({**PAIR_SCHEMA, "label": pl.Boolean()})
TRIPLE_SCHEMA = pl.Schema({"head": pl.String(), "relation": pl.String(), "tail": pl.String()})
PROGRAMME_SCHEMA = pl.Schema(
    {
        "programme": pl.String(),
        "requirement": pl.String(),
        "unit": pl.String(),  # "all", "courses" or "credits"
        "amount": pl.Float64(),  # null for "all"
        "cap": pl.Boolean(),  # the amount is the most that counts, and not a need
        "courses": pl.String(),  # as written, so that a pattern takes in a course that is added later
    }
)
LEARNER_PROGRAMME_SCHEMA = pl.Schema({"learner_id": pl.String(), "programme": pl.String(), "due": pl.Date()})
# Both are sorted by alias. The kinds are those of `data.aliases`.
LEARNER_ALIAS_SCHEMA = pl.Schema({"learner_id": pl.String(), "kind": pl.String(), "alias": pl.String()})
COURSE_ALIAS_SCHEMA = pl.Schema({"course_id": pl.String(), "kind": pl.String(), "alias": pl.String()})


@dataclass(frozen=True)
class Dataset:
    """The checked tables that `read` returns and `fit` takes.

    `courses` has a row for each course, sorted by id. `enrolments` has one for each learner and course, sorted by
    `ENROLMENT_ORDER` with nulls first.

    Every course id in the other tables is in `courses`. The fixed order makes a fit independent of the files' order.
    """

    courses: pl.DataFrame
    enrolments: pl.DataFrame = field(default_factory=ENROLMENT_SCHEMA.to_frame)
    staff: pl.DataFrame = field(default_factory=PAIR_SCHEMA.to_frame)
    not_taken: pl.DataFrame = field(default_factory=PAIR_SCHEMA.to_frame)  # rows with the label 0
    validation: pl.DataFrame = field(default_factory=LABELLED_SCHEMA.to_frame)
    triples: pl.DataFrame = field(default_factory=TRIPLE_SCHEMA.to_frame)
    report: ReadReport = field(default_factory=ReadReport)
    programmes: pl.DataFrame = field(default_factory=PROGRAMME_SCHEMA.to_frame)  # in the order written
    learner_programmes: pl.DataFrame = field(default_factory=LEARNER_PROGRAMME_SCHEMA.to_frame)
    learner_aliases: pl.DataFrame = field(default_factory=LEARNER_ALIAS_SCHEMA.to_frame)
    course_aliases: pl.DataFrame = field(default_factory=COURSE_ALIAS_SCHEMA.to_frame)

    def requirement(self, course_id: str) -> Requirement:
        """What the course with this `course_id` requires, as and/or logic over courses."""
        return self._prerequisites.requirement(course_id)

    def rule_sheet(self) -> pl.DataFrame:
        """How each course's rules were read, the doubtful ones first. `read` takes it back as `corrections`."""
        return rule_sheet(self.courses, self._prerequisites)

    @cached_property
    def _prerequisites(self) -> Prerequisites:
        return read_prerequisites(self.courses)


def attributes_of(courses: pl.DataFrame) -> list[str]:
    """The columns by which courses can be alike, such as teacher or level."""
    return [name for name, kind in courses.schema.items() if name not in COURSE_SCHEMA and kind != pl.String]


def details_of(courses: pl.DataFrame) -> list[str]:
    """The columns that are only shown and filtered by, such as a price or a start date. Bars separate their values."""
    return [name for name, kind in courses.schema.items() if name not in COURSE_SCHEMA and kind == pl.String]


def values_of(courses: pl.DataFrame, name: str) -> pl.Expr:
    """Any column as a list of text."""
    if courses[name].dtype == pl.List:
        return pl.col(name)
    return pl.col(name).cast(pl.String).fill_null("").str.split("|").list.filter(pl.element() != "")
