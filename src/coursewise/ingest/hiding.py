"""The many ways in which a catalogue says that a course is not on offer."""

import re

import polars as pl

from coursewise.data.report import listed
from coursewise.ingest.dates import times
from coursewise.ingest.headers import FIELDS, key_of
from coursewise.ingest.reading import Reading
from coursewise.ingest.table import text
from coursewise.ingest.values import FLAGS, as_flags, chosen_meanings, flags, keywords

OFFERED, HIDDEN = "offered", "hidden"
_NOT_OFFERED = (
    "hidden|draft|unpublished|private|archived|retired|inactive|closed|cancell?ed|deleted|discontinued|withdrawn|"
    "suspended|disabled|expired|unavailable|unlisted|completed|concluded|ended|"
    "not (offered|available|published|active)|hide|trash|removed|no|n|false|"
    "隐藏|草稿|未发布|不公开|私有|已?下架|停开|已?停用|已关闭|已取消|已删除|已结[束课]"
)
_OFFERED = (
    "active|open|published|public|visible|available|offered|enabled|listed|live|current|running|upcoming|"
    "publish|show|everyone|ongoing|in progress|in session|scheduled|self paced|yes|y|true|"
    "core|compulsory|mandatory|required|elective|optional|"  # a course's status in a curriculum
    "正常|公开|已?启用|已发布|已?上架|开课中?|进行中|正在进行|即将开[课始]|报名中|必修|选修"
)
_VALUES_NAMED = 10
# A table may have several columns for one of these fields, such as `hidden` and `deleted`. Each of them counts.
_FIELD_OF = {
    key: field
    for field in ("hidden", "visible", "deleted_at", "status", "visibility")
    for keys in FIELDS["courses"][field]
    for key in keys
}
# These count only with such a word in them: a state may be a place, a public an audience, and access free or paid.
_DOUBTFUL = {
    "state": ("status", f"{_NOT_OFFERED}|{_OFFERED}"),
    "public": ("visible", "|".join(map(re.escape, FLAGS))),
    "access": ("visibility", "private|hidden|internal|restricted"),
}


def with_hidden(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """The rows with one column `hidden` in place of all those that can hide a course."""
    fields = {name: _FIELD_OF[key_of(name)] for name in rows.columns if key_of(name) in _FIELD_OF}
    for name, (field, words) in _DOUBTFUL.items():
        if (
            name in rows.columns
            and reading.chosen("courses").get(field) != ""
            and _are(keywords(rows[name]), words).any()
        ):
            fields[name] = field
    reasons = [_hides(rows, name, field, reading) for name, field in fields.items()]
    return rows.drop(fields).with_columns(hidden=pl.any_horizontal(False, *reasons).fill_null(False))


def _are(words: pl.Series, pattern: str) -> pl.Series:
    return words.str.contains(f"^({pattern})$")


def _hides(rows: pl.DataFrame, name: str, field: str, reading: Reading) -> pl.Series:
    if field == "deleted_at":
        return times(rows, name, reading).is_not_null()
    if field in ("hidden", "visible"):
        return flags(rows, name, reading, field) == (field == "hidden")
    words = keywords(rows[name])
    chosen = chosen_meanings("--course-status", reading.course_statuses, (OFFERED, HIDDEN))
    hides = words.replace_strict(chosen, default=None, return_dtype=pl.String) == HIDDEN
    known = _are(words, f"{_NOT_OFFERED}|{_OFFERED}").fill_null(False)
    hides = hides.fill_null(_are(words, _NOT_OFFERED).set(~known, None))
    if field == "visibility":
        nobody = text(rows[name]).str.to_lowercase() == "none"  # which elsewhere is a blank
        hides = hides.fill_null(~as_flags(rows[name])) | nobody
    unknown = words.is_not_null() & hides.is_null()
    others = words.filter(unknown).unique(maintain_order=True).slice(1)
    named = [repr(word[:40]) for word in others.head(_VALUES_NAMED) if "@" not in word]
    problem = (
        f"is not a known {field}{f', nor is {listed(named, len(others))}' if named else ''}. Say what each means with "
        f"--course-status VALUE={OFFERED} or VALUE={HIDDEN}; or leave the column out with --column courses.{field}=''."
    )
    reading.refuse(rows, name, unknown, problem)
    return hides
