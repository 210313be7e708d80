"""OneRoster 1.1 and 1.2. People enrol in classes, and each class belongs to a course."""

import polars as pl

from coursewise.ingest.folder import Folder, Picked
from coursewise.ingest.platforms.columns import columns, enrolments, is_among, is_one_of, looked_up, needed_table
from coursewise.ingest.values import lists

_PLATFORM = "a OneRoster export"
_DELETED = is_one_of("status", "tobedeleted")
_STAFF = ("teacher", "administrator", "aide", "proctor")


def read(folder: Folder) -> Picked:
    file = folder.named("courses")
    if not file or not folder.table(file).has("sourcedId", "title"):
        return {}
    reading = folder.reading
    courses = columns(
        folder.table(file),
        reading,
        {"course_id": "sourcedId", "title": "title"},
        status="status",
        code="courseCode",
        category="subjects",
        level="grades",
        school="orgSourcedId",
    )
    deleted = courses.filter(_DELETED)["course_id"]
    courses = reading.drop(courses, _DELETED, "the course is deleted").drop("status")
    courses = courses.with_columns(lists(courses[name], ",") for name in ("category", "level"))
    if file := folder.named("orgs"):
        schools = columns(folder.table(file), reading, {"id": "sourcedId", "school": "name"})
        courses = courses.with_columns(school=looked_up("school", schools, "school"))
    return {"courses": [courses], "enrolments": [_enrolments(folder, deleted)] if folder.named("enrollments") else []}


def _enrolments(folder: Folder, deleted_courses: pl.Series) -> pl.DataFrame:
    reading = folder.reading
    classes = columns(
        needed_table(folder, "classes", _PLATFORM),
        reading,
        {"id": "sourcedId", "course_id": "courseSourcedId"},
        status="status",
        term="termSourcedIds",
    )
    rows = columns(
        needed_table(folder, "enrollments", _PLATFORM),
        reading,
        {"learner_id": "userSourcedId", "class": "classSourcedId", "role": "role"},
        status="status",
        timestamp="beginDate",
    ).with_columns(course_id=looked_up("class", classes, "course_id"))
    rows = reading.drop(rows, _DELETED, "the enrolment is deleted")
    rows = reading.drop(rows, is_among("class", classes.filter(_DELETED)["id"]), "the class is deleted")
    rows = reading.drop(rows, is_among("course_id", deleted_courses), "the course is deleted")
    rows = reading.drop(rows, ~is_one_of("role", "student", *_STAFF), "neither a learner nor staff")
    if file := folder.named("users"):
        users = columns(folder.table(file), reading, {"id": "sourcedId"}, status="status")
        rows = reading.drop(rows, is_among("learner_id", users.filter(_DELETED)["id"]), "the user is deleted")
    if file := folder.named("academicsessions"):
        terms = columns(folder.table(file), reading, {"id": "sourcedId"}, start="startDate")
        classes = classes.with_columns(pl.col("term").str.split(",")).explode("term")
        starts = classes.group_by("id").agg(start=looked_up(pl.col("term").str.strip_chars(), terms, "start").min())
        rows = rows.with_columns(pl.col("timestamp").fill_null(looked_up("class", starts, "start")))
    return enrolments(rows, "timestamp", staff=is_one_of("role", *_STAFF))
