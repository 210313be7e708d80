from datetime import date, datetime
from zipfile import ZipFile

import polars as pl
import pytest

from coursewise.cli.output import print_table, write_table
from coursewise.errors import InputError

AWKWARD = pl.DataFrame(
    {
        "text": ["=1+1", " <a> & {b} ", "线性\n代数", "bell\x07", "_x0041_", "", None, "x" * 40_000, "007"],
        "count": [1, -2, None, 4, 5, 6, 7, 8, 9],
        "score": [0.5, 1e-7, None, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0],
        "met": [True, False, None] * 3,
        "due": [date(2027, 3, 1), None, date(1999, 12, 31)] * 3,
        "at": [datetime(2027, 3, 1, 12), None, datetime(1999, 12, 31)] * 3,
    }
)


def test_the_last_rows_of_a_long_sheet_read_as_its_first(tmp_path):
    filler = AWKWARD[[0] * 52_000]
    write_table(pl.concat([AWKWARD, filler, AWKWARD]), tmp_path / "long.xlsx")
    read = pl.read_excel(tmp_path / "long.xlsx", table_name="Frame0", drop_empty_rows=False)
    assert len(read) == len(filler) + 2 * len(AWKWARD)
    assert read.tail(len(AWKWARD)).rows() == read.head(len(AWKWARD)).rows()
    assert read.head(3).rows() == AWKWARD.head(3).rows()
    with ZipFile(tmp_path / "long.xlsx") as book:
        assert b"<f>" not in book.read("xl/worksheets/sheet1.xml")


def test_more_rows_than_a_sheet_holds_are_refused(tmp_path):
    with pytest.raises(InputError, match="more than a sheet holds"):
        write_table(pl.select(rank=pl.int_range(1_048_576)), tmp_path / "long.xlsx")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("more", [{}, {"missing": ["", "CS 1"]}])
def test_a_long_remark_widens_only_its_own_row_of_a_piped_table(capsys, more):
    consent = "Consent of the instructor; " * 20
    print_table(pl.DataFrame({"course_id": ["A", "B"], "check_eligibility": [consent, ""], "title": ["a", "b"]} | more))
    heading, rule, first, second = capsys.readouterr().out.splitlines()
    assert consent.strip() in first
    assert max(map(len, (heading, rule, second))) < 40
    assert ("Needs: CS 1" in second) == bool(more)
