import gzip
import zipfile

import polars as pl
import pytest
import xlsxwriter

from coursewise.errors import InputError
from coursewise.ingest import read


def test_a_file_that_unpacks_too_far(write, tmp_path):
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("courses.csv", bytes(65 * 2**20))
    for path in (tmp_path / "export.zip", write("courses.csv.gz", gzip.compress(bytes(2**20)) * 1000)):
        with pytest.raises(InputError, match="unpacks to more"):
            read(path)


def test_many_small_files_count_together(tmp_path):
    part = gzip.compress(b"user,course,note\n" + (b"a,A," + b"x" * 2**20 + b"\n") * 20)
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for number in range(40):
            archive.writestr(f"enrolments{number}.csv.gz", part)
    with pytest.raises(InputError, match=r"export\.zip unpacks to more"):
        read(tmp_path / "export.zip")


@pytest.mark.parametrize(
    ("rows", "course"),
    [(3_000_000, pl.lit("A")), (1_000, pl.lit("A" * 100_000)), (1, pl.repeat(1, 3_000_000).implode())],
    ids=["rows", "long cells", "long lists"],
)
def test_parquet_of_one_repeated_value(tmp_path, rows, course):
    pl.select(user=pl.repeat(1, rows), course=course).write_parquet(tmp_path / "log.parquet")
    with pytest.raises(InputError, match=r"log\.parquet unpacks to more"):
        read(tmp_path / "log.parquet")


def test_short_rows_count_for_more_than_their_bytes(write):
    with pytest.raises(InputError, match="unpacks to more"):
        read(write("log.csv.gz", gzip.compress(b"user,course\n" + b"1,A\n" * 3_000_000)))


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("courses.csv", b"course_id,title\nA," + b"x" * 9 * 2**20, "bytes in a cell"),
        ("courses.csv", b"course_id" + b",x" * 6000, "columns"),
        ("courses.csv", b"course_id" + b",x" * 4000 + b"\n1" * 20_000, "short rows"),
        ("courses.csv", b"course_id,description\nA,</p>" + b"<div>" * 40_000, "HTML tags"),
        ("courses.jsonl", b'{"course_id": ' + b"[" * 50 + b"]" * 50 + b"}", "nesting"),
        ("courses.jsonl", b'{"a":' * 50 + b"1" + b"}" * 50, "nesting"),
        ("courses.jsonl", b'{"a":' * 100_000, "nesting"),
    ],
    ids=range(7),
)
def test_past_a_limit(write, name, content, limit):
    with pytest.raises(InputError, match=f"past the limit of .*{limit}"):
        read(write(name, content))


def test_a_stray_cell_in_the_far_corner_of_a_sheet(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "courses.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "course_id")
        sheet.write("XFD1048576", "x")
    with pytest.raises(InputError, match="cells in a sheet"):
        read(tmp_path / "courses.xlsx")


def test_a_zip_writes_nothing(tmp_path, monkeypatch):
    (tmp_path / "inner").mkdir()
    monkeypatch.chdir(tmp_path / "inner")
    with zipfile.ZipFile("export.zip", "w") as archive:
        archive.writestr("courses.csv", "course_id\nA\n")
        archive.writestr("../courses.csv", "course_id\nB\n")
    assert read("export.zip").courses["course_id"].to_list() == ["A"]
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["export.zip", "inner"]
