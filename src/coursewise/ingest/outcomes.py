"""The state that a row's status, event, grade or completion gives."""

import re

import polars as pl

from coursewise.data.states import STATE_TYPE, State
from coursewise.ingest.dates import times
from coursewise.ingest.reading import Reading
from coursewise.ingest.table import text
from coursewise.ingest.values import FLAGS, as_numbers, chosen_meanings, keywords

IGNORE = "ignore"
_WORDS = {
    State.VIEWED: "viewed view click clicked browse browsed visit visited bookmark bookmarked wishlist waitlisted "
    "waitlist invited pending 浏览 查看 点击 收藏",
    State.IN_PROGRESS: "in_progress inprogress active enrolled enrol enroll enrolment enrollment registered register "
    "started start not_started taken taking current ongoing incomplete not_completed audit auditing assigned "
    "not_yet_started not_attempted overdue past_due "
    "在读 在修 修读中 学习中 进行中 已选 已选课 选课 报名 已报名 未开始 未完成 缓考",
    State.PASSED: "passed pass completed complete completion finished finish done certified distinction merit credit "
    "satisfactory transfer exempt waived 通过 已通过 及格 合格 完成 已完成 已修 结业 优秀 良好 中等 优 良 中 免修",
    State.FAILED: "failed fail not_passed no_pass no_credit unsatisfactory 不及格 不合格 未通过 不通过 挂科 缺考",
    State.DROPPED: "dropped drop dropped_out dropout withdrawn withdraw withdrew withdrawal unenrolled unenrol "
    "unenroll cancelled canceled abandoned inactive suspended expired deleted no_show "
    "退课 已退课 退选 已退选 取消 已取消",
    State.DISMISSED: "dismissed dismiss not_interested 不感兴趣",
}
_LETTERS = {
    State.PASSED: "a+ a a- a* b+ b b- c+ c c- d+ d d- ab bc p s cr hd tr",
    State.FAILED: "f fx u nc np",  # E passes in some systems and fails in others, so the user says which
    State.DROPPED: "w wd wp wf wu",
    State.IN_PROGRESS: "i ip inc nr au",
}
# Where a row's columns disagree, the first of these wins: a course can be "completed" with an F.
_PRECEDENCE = (IGNORE, State.FAILED, State.PASSED, State.DISMISSED, State.DROPPED, State.IN_PROGRESS, State.VIEWED)
_UNSAID = "unsaid"  # such as "not completed": it counts as taken unless another column says more
_RANK = pl.Enum([*map(str, _PRECEDENCE), _UNSAID])
_USUAL_PASS_MARK = 60  # out of 100


def _meanings(words: dict[State, str]) -> dict[str, str]:
    return {word.replace("_", " "): state.value for state, spelt in words.items() for word in spelt.split()}


_YES_OR_NO = {word: State.PASSED.value if flag else _UNSAID for word, flag in FLAGS.items()}
_KNOWN = {
    "status": _meanings(_WORDS),
    "event": _meanings(_WORDS),
    "completed": _meanings(_WORDS) | _YES_OR_NO,
    "grade": _meanings(_WORDS) | _meanings(_LETTERS),
}


def with_states(rows: pl.DataFrame, reading: Reading) -> pl.DataFrame:
    """The rows with their `state`, less those that the user's `--state VALUE=ignore` drops."""
    chosen, pass_mark = _chosen(reading)
    ranks, withdrew = [], pl.lit(False)
    for name in [name for name in _KNOWN if name in rows.columns]:
        words = keywords(rows[name])
        found = words.replace_strict(_KNOWN[name] | chosen, default=None, return_dtype=_RANK)
        if name == "grade":
            found = found.fill_null(_by_mark(rows, found.is_null(), pass_mark, reading))
            withdrew = pl.lit(found == State.DROPPED.value)
        problem = (
            f"is not a known {name}. Say what it means with --state VALUE=STATE, where STATE is one of "
            f"{', '.join(reversed(_PRECEDENCE))}; or leave the column out with --column {name}=''."
        )
        reading.refuse(rows, name, found.is_null() & words.is_not_null(), problem)
        ranks.append(pl.lit(found).to_physical())
    if "completed_at" in rows.columns:
        rows = rows.with_columns(times(rows, "completed_at", reading))
        ranks.append(pl.when(pl.col("completed_at").is_not_null()).then(_PRECEDENCE.index(State.PASSED)))
    rank = pl.min_horizontal(*ranks, len(_PRECEDENCE))
    # Beside a W, "completed" says only that the record is closed.
    closed = withdrew & (rank == _PRECEDENCE.index(State.PASSED))
    rank = pl.when(closed).then(_PRECEDENCE.index(State.DROPPED)).otherwise(rank).cast(pl.UInt8)
    rows = reading.drop(rows.with_columns(state=rank), pl.col("state") == 0, f"a value set to {IGNORE} with --state")
    states = pl.Series([None, *map(str, _PRECEDENCE[1:]), State.IN_PROGRESS.value], dtype=STATE_TYPE)
    return rows.with_columns(state=states.gather(rows["state"]))


def _chosen(reading: Reading) -> tuple[dict[str, str], float | None]:
    """The user's own meanings, and the pass mark that `--state 50+=passed` sets."""
    chosen = chosen_meanings("--state", reading.states, _PRECEDENCE[::-1])
    marks = [
        value for value, state in chosen.items() if state == State.PASSED and re.fullmatch(r"\d+(\.\d+)?\+", value)
    ]
    return chosen, float(marks[-1][:-1]) if marks else None


def _by_mark(rows: pl.DataFrame, unread: pl.Series, pass_mark: float | None, reading: Reading) -> pl.Series:
    """The state of each grade that is a number."""
    marks = as_numbers(text(rows["grade"]).str.strip_suffix("%")).set(~unread, None)
    passed, failed = State.PASSED.value, State.FAILED.value
    if pass_mark is None and marks.count():
        option = "Set the pass mark as in --state 50+=passed"
        if {"status", "event", "completed", "completed_at"} & set(rows.columns):
            reading.notes.append(f"Numeric grades were not used, since another column gives the outcome. {option}.")
            pass_mark, passed, failed = 0, _UNSAID, _UNSAID
        else:
            # Scales up to 4, 5, 10 or 20 differ too much to guess, and some run downwards.
            top = marks.sort()[-1]
            problem = f"is on an unknown scale. {option}, or map each grade with --state VALUE=passed or failed."
            reading.refuse(rows, "grade", marks.is_not_null() & (not 30 < top <= 100), problem)
            pass_mark = _USUAL_PASS_MARK
            reading.notes.append(f"Grades of {pass_mark:g} or more count as passed. {option}.")
    return (marks >= (pass_mark or 0)).replace_strict({True: passed, False: failed}, default=None, return_dtype=_RANK)
