"""The many ways in which a catalogue says that a course is not on offer."""

import polars as pl

from coursewise.ingest.dates import times
from coursewise.ingest.headers import FIELDS, key_of
from coursewise.ingest.reading import Reading
from coursewise.ingest.table import text
from coursewise.ingest.values import as_flags, chosen_meanings, flags, keywords

OFFERED, HIDDEN = "offered", "hidden"
_NOT_OFFERED = (
    "hidden|draft|unpublished|private|archived|retired|inactive|closed|cancell?ed|deleted|discontinued|withdrawn|"
    "suspended|disabled|expired|unavailable|unlisted|completed|concluded|ended|"
    "not (offered|available|published|active)|"
    "隐藏|草稿|未发布|不公开|私有|已?下架|停开|已?停用|已关闭|已取消|已删除|已结[束课]"
)
_OFFERED = (
    "active|open|published|public|visible|available|offered|enabled|listed|live|current|running|upcoming|"
    "正常|公开|已?启用|已发布|已?上架|开课中?|进行中|即将开课"
)
# A table may have several columns for one of these fields, such as `hidden` and `deleted`. Each of them counts.
_FIELD_OF = {
    key: field
    for field in ("hidden", "visible", "deleted_at", "status", "visibility")
    for keys in FIELDS["courses"][field]
    for key in keys
}


def with_hidden(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """The rows with one column `hidden` in place of all those that can hide a course."""
    fields = {name: _FIELD_OF[key_of(name)] for name in rows.columns if key_of(name) in _FIELD_OF}
    if "state" in rows.columns and keywords(rows["state"]).str.contains(f"^({_NOT_OFFERED}|{_OFFERED})$").any():
        fields["state"] = "status"  # otherwise it is a place
    reasons = [_hides(rows, name, field, reading) for name, field in fields.items()]
    return rows.drop(fields).with_columns(hidden=pl.any_horizontal(False, *reasons).fill_null(False))


def _hides(rows: pl.DataFrame, name: str, field: str, reading: Reading) -> pl.Series:
    if field == "deleted_at":
        return times(rows, name, reading).is_not_null()
    if field in ("hidden", "visible"):
        return flags(rows, name, reading, field) == (field == "hidden")
    words = keywords(rows[name])
    chosen = chosen_meanings("--course-status", reading.course_statuses, (OFFERED, HIDDEN))
    hides = words.replace_strict(chosen, default=None, return_dtype=pl.String) == HIDDEN
    known = words.str.contains(f"^({_NOT_OFFERED}|{_OFFERED})$").fill_null(False)
    hides = hides.fill_null(words.str.contains(f"^({_NOT_OFFERED})$").set(~known, None))
    if field == "visibility":
        nobody = text(rows[name]).str.to_lowercase() == "none"  # which elsewhere is a blank
        hides = hides.fill_null(~as_flags(rows[name])) | nobody
    problem = (
        f"is not a known {field}. Say what it means with --course-status VALUE={OFFERED} or VALUE={HIDDEN}; or leave "
        f"the column out with --column courses.{field}=''."
    )
    reading.refuse(rows, name, words.is_not_null() & hides.is_null(), problem)
    return hides
