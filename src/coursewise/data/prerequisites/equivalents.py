"""Groups of courses that count as one. An equal title is never evidence."""

import polars as pl

from coursewise.data.prerequisites.names import Names

_SAYS_SAME = (
    r"(?:^|[.;:(。；]\s*)(?i:same as|cross-?listed (?:as|with)|also (?:listed|offered) as):? ([^;()。；]{1,300})"
)
_SEPARATOR = r"\s*(?:[,/&、]|\band\b|\bor\b)\s*"


def find_equivalents(courses: pl.DataFrame, names: Names) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    """The sorted group of each course that has an equivalent, and the names in `same_as` that no course has."""
    groups: dict[str, list[str]] = {}
    unknown = set()
    listed = courses.select("course_id", "same_as").explode("same_as").filter(pl.col("same_as") != "")
    for declared, pairs in ((True, listed), (False, _stated(courses))):
        for course, name in pairs.iter_rows():
            if other := names.resolve(name):
                _join(groups, course, other)
            elif declared:
                unknown.add(name)
    distinct = {id(group): group for group in groups.values() if len(group) > 1}
    members = [tuple(sorted(group)) for group in distinct.values()]
    return {course: group for group in members for course in group}, sorted(unknown)


def _stated(courses: pl.DataFrame) -> pl.DataFrame:
    """Pairs of a course and what its text lists in a sentence such as "Same as ECE 374 and MATH 374."."""
    texts = pl.concat([courses.select("course_id", text=column) for column in ("description", "prerequisites")])
    text = pl.col("text")
    # "Same as CS 101" in a prerequisites cell speaks of the requirement; only a later sentence speaks of the course.
    texts = texts.with_row_index().filter(text.str.contains("(?i)same as|listed |offered as"))
    texts = texts.with_columns(pl.when(pl.col("index") < len(courses)).then(text).otherwise("-" + text).alias("text"))
    listed = text.str.extract(_SAYS_SAME).str.replace(r"(?s)\.(\s.*)?$", "")
    names = listed.str.replace_all(_SEPARATOR, "\n").str.split("\n")
    return texts.select("course_id", name=names).explode("name").filter(pl.col("name") != "")


def _join(groups: dict[str, list[str]], one: str, other: str) -> None:
    smaller, larger = sorted((groups.setdefault(course, [course]) for course in (one, other)), key=len)
    if smaller is not larger:
        larger.extend(smaller)
        groups.update(dict.fromkeys(smaller, larger))
