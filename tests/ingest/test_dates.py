from datetime import UTC, date, datetime, time, timedelta, timezone

import pandas as pd
import polars as pl
import pytest

from coursewise.data.histories import index_enrolments
from coursewise.errors import InputError
from coursewise.ingest import read
from coursewise.training.folds import end_of

DAY, MOMENT = datetime(2025, 9, 30), datetime(2025, 9, 30, 14, 5)


def column(header, values, field="timestamp", **options):
    """What each value becomes, given one learner a value."""
    learners = [f"L{at:03}" for at in range(len(values))]
    log = pl.DataFrame({"learner_id": learners, "course_id": "A", header: values})
    return read(log, **options).enrolments[field].to_list()


DAYS = [
    *("2025-09-30", "2025/9/30", "30/09/2025", "30.09.25", "30 Sep 2025", "30-SEP-25", "September 30th, 2025"),
    *("2025年9月30日", "２０２５－０９－３０", "20250930", "45930"),
]
MOMENTS = [
    *("2025-09-30 14:05:00", "2025-09-30T14:05:00.000Z", "2025-09-30T22:05:00+08:00", "2025-09-30 09:05-0500"),
    *("2025-09-30 14:05:00 UTC", "30/9/2025 2:05 PM", "Tuesday, 30 September 2025, 2:05 pm", "2025/9/30 下午2:05"),
    *("Tue, 30 Sep 2025 16:05:00 +0200", "1759241100", "1759241100.0", "1759241100000", "20250930140500"),
]


@pytest.mark.parametrize("first", [DAYS[0], "45930", *MOMENTS[:3], "1759241100"])
def test_spellings_even_when_mixed(first):
    assert column("date", [first, *DAYS, *MOMENTS])[1:] == [DAY] * len(DAYS) + [MOMENT] * len(MOMENTS)
    assert column("date", [first]) == [DAY if first in DAYS else MOMENT]


@pytest.mark.parametrize("headers", [("Date", "Time"), ("Enrolment Date", "Enrolment Time"), ("选课日期", "选课时间")])
@pytest.mark.parametrize(
    ("day", "clock"),
    [
        ("30/09/2025", "14:05"),
        ("45930", "2:05 PM"),
        ("2025年9月30日", "下午2:05"),
        ("2025-09-30 00:00:00", "1899-12-31 14:05:00"),
        (date(2025, 9, 30), time(14, 5)),
    ],
)
def test_a_date_and_a_time_in_two_columns_are_one_moment(headers, day, clock):
    cells = dict(zip(headers, ([day, day], [clock, None]), strict=True))
    log = pl.DataFrame({"learner_id": ["L1", "L2"], "course_id": "A", **cells})
    assert read(log).enrolments["timestamp"].to_list() == [MOMENT, DAY]


def test_only_a_dates_own_time_joins_it_and_a_bad_one_is_refused():
    log = pl.DataFrame({"learner_id": ["L1", "L2", "L3"], "course_id": "A", "time": ["01:30", "02:00", "noonish"]})
    assert set(read(log.with_columns(enrolment_date=DAY)).enrolments["timestamp"]) == {DAY}
    with pytest.raises(InputError, match="'noonish' is not a time"):
        read(log.with_columns(date=DAY))


def test_typed_columns():
    east = MOMENT.replace(tzinfo=UTC).astimezone(timezone(timedelta(hours=8)))
    assert column("date", [date(2025, 9, 30)]) == [DAY]
    assert (
        column("date", [1759241100]) == column("date", pl.Series([east]).dt.convert_time_zone("Asia/Tokyo")) == [MOMENT]
    )
    for moment in (east, MOMENT):
        log = pd.DataFrame({"user": ["a", "b"], "course": "A", "date": [moment, None]})
        assert read(log).enrolments["timestamp"].to_list() == [MOMENT, None]


def test_blanks():
    assert column("date", ["", "NULL", "0", "0000-00-00 00:00:00", "2025-09-30"]) == [None] * 4 + [DAY]


def test_day_and_month_are_never_guessed():
    with pytest.raises(InputError, match=r"column 'date', row 2: '01/02/2025'.*--date-order"):
        column("date", ["03/03/2025", "01/02/2025"])
    with pytest.raises(InputError, match="--date-order"):
        column("date", ["01-02-03"])
    assert column("date", ["01/02/2025"], date_order="dmy") == [datetime(2025, 2, 1)]
    assert column("date", ["01/02/2025"], date_order="mdy") == [datetime(2025, 1, 2)]
    assert column("date", ["01/02/2025", "9/30/2025"]) == [datetime(2025, 1, 2), DAY]


@pytest.mark.parametrize("wrong", ["soon", "2025-02-30", "30 Feb 2025", "9/30/2025", "12", "2025-09-30 25:00"])
def test_what_is_no_date_is_refused(wrong):
    with pytest.raises(InputError, match=r"row 2: .* is not a date"):
        column("date", ["30/09/2025", wrong])


def test_small_numbers_are_an_order():
    assert column("timestamp", [3, 1, 45_000], "position") == [3, 1, 45_000]


def test_terms_that_name_a_date():
    terms = {
        **dict.fromkeys(["Fall 2025", "2025FA", "FA25", "2025秋", "2025-2026-1", "2025-2026学年第一学期"], (2025, 9)),
        **dict.fromkeys(["Spring 2026", "2025-26 Spring", "2026年春季学期", "2025-2026-2"], (2026, 2)),
        "Winter 2026": (2026, 1),
        "WS 2025/26": (2025, 10),
        "Summer 2 2026": (2026, 6),
    }
    assert column("Semester", list(terms)) == [datetime(year, month, 1) for year, month in terms.values()]


def test_a_year_and_a_season_in_two_columns():
    log = pl.DataFrame({"user": "a", "course": ["A", "B"], "year": [2026, 2025], "term": ["Spring", "Fall"]})
    assert read(log).enrolments["course_id"].to_list() == ["B", "A"]


@pytest.mark.parametrize(
    "terms",
    [["Term 2", "Term 10"], ["S2 2024", "S1 2025"], ["202430", "202510"], ["S22002", "S12003"], ["2013J", "2014B"]],
)
def test_terms_that_only_order(terms):
    earlier, later = column("term", terms, "position")
    assert earlier < later


def test_terms_that_give_no_order_are_reported():
    data = read(pl.DataFrame({"user": "a", "course": ["A", "B"], "term": ["Red", "Blue"]}))
    assert data.enrolments["position"].is_null().all()
    assert any("give no order" in note for note in data.report.notes)


@pytest.mark.parametrize(
    ("terms", "order"),
    [
        (["2013J", "2013B", "2014J"], ["J", "B"]),
        (["SS2002", "S12002", "SS2003"], ["ss", "S1"]),
        (["202530", "202510", "202630"], ["30", "10"]),
        (["Fall 2025", "Winter 2025", "Fall 2026"], ["Fall", "Winter"]),
        (["Red", "blue", "Green"], ["Red", "Blue", "Green", "Unused"]),
    ],
)
def test_the_user_gives_the_order_of_terms(terms, order):
    log = pl.DataFrame({"user": "a", "course": ["C", "B", "A"], "term": terms})
    assert read(log, term_order=order).enrolments["course_id"].to_list() == ["C", "B", "A"]
    with pytest.raises(InputError, match=r"row 2: .* is not in --term-order"):
        read(log, term_order=order[:1])


def test_one_late_date_is_not_the_end_of_a_short_log():
    days = ["2015-01-01"] * 5 + ["2016-01-01"] * 5 + ["2025-01-01"]
    data = read(pl.DataFrame({"user": range(11), "course": "A", "date": days}))
    histories = index_enrolments(data.enrolments, data.courses["course_id"])[1]
    assert end_of(histories) == (datetime(2016, 1, 1) - datetime(1970, 1, 1)).days


def test_terms_with_letters_name_the_option():
    data = read(pl.DataFrame({"user": "a", "course": ["A", "B"], "term": ["2013J", "2013B"]}))
    assert data.enrolments["position"].n_unique() == 1
    assert "no order within a year" in data.report.notes[-1] and "--term-order" in data.report.notes[-1]


def test_a_mistyped_year_is_left_out_but_another_calendar_is_not():
    assert column("date", ["2025-01-02", "2205-01-02", "2025-01-03"])[1] is None
    assert None not in column("date", ["2568-01-02", "2568-01-03"])
