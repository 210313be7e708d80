"""One table, saved in the ways that people save it."""

import gzip
import json
from datetime import datetime

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from coursewise.errors import InputError
from coursewise.ingest import read, read_ids, read_pairs

PLAIN = 'course_id,title,credits\n007,"线性代数, 上",3.5\n12345678901234567,机器学习导论,4\nNA,概率论与数理统计,2\n'
EXPECTED = [
    ("007", "线性代数, 上", ["3.5"]),
    ("12345678901234567", "机器学习导论", ["4"]),
    ("NA", "概率论与数理统计", ["2"]),
]
FRAME = pl.read_csv(PLAIN.encode(), infer_schema=False)
SAVED = {
    "plain": PLAIN.encode(),
    "bom": PLAIN.encode("utf-8-sig"),
    "gbk": PLAIN.encode("gbk"),
    "utf-16 with tabs": FRAME.write_csv(separator="\t").encode("utf-16"),
    "utf-16 with no mark": PLAIN.encode("utf-16-le"),
    "stray control characters": PLAIN.replace("导论", "导论\x0b\x1a\x00").encode(),
    "semicolons and decimal commas": FRAME.write_csv(separator=";").replace("3.5", "3,5").encode(),
    "crlf": PLAIN.replace("\n", "\r\n").encode(),
    "cr": PLAIN.replace("\n", "\r").encode(),
    "gzip": gzip.compress(PLAIN.encode()),
    "title": f"Course list\nExported by,the office\n\n{PLAIN}".encode(),
    "empty rows": PLAIN.replace("\n", "\n\n,,\n  \n").encode(),
    "total": f"{PLAIN}Total,,9.5\n".encode(),
    "twice over": (PLAIN * 2).encode(),
    "trailing separators": PLAIN.replace("\n", ",\n").replace("credits,", "credits").encode(),
    "spaces": PLAIN.replace('7,"', '7 , "').replace("course_id,title", " Course ID , TITLE").encode(),
}


def catalogue(source):
    return read(source).courses.select("course_id", "title", "credits").rows()


@pytest.mark.parametrize("saved", SAVED)
def test_text_files(write, saved):
    assert catalogue(write("courses.CSV", SAVED[saved])) == EXPECTED


@pytest.mark.parametrize("suffix", ["parquet", "ndjson", "json", "excel"])
def test_other_formats(tmp_path, suffix):
    path = tmp_path / f"list.{suffix.replace('excel', 'xlsx')}"
    getattr(FRAME, f"write_{suffix}")(path)
    assert catalogue(path) == EXPECTED


def test_frames():
    assert catalogue(FRAME) == catalogue(FRAME.lazy()) == EXPECTED
    assert catalogue(pd.DataFrame(FRAME.to_dict(as_series=False)).set_index("course_id")) == EXPECTED


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.text("ëäôçîöéñßMaD线代ПиΩ€", min_size=1, max_size=20))
def test_utf8_is_never_taken_for_another_encoding(tmp_path_factory, course):
    path = tmp_path_factory.mktemp("text") / "ids.csv"
    path.write_bytes(f"course_id\n{course}\n".encode())
    assert read_ids(path, "course_id").to_list() == [course]


@pytest.mark.parametrize(
    ("encoding", "titles"),
    [
        ("cp1252", ["Café für Anfänger"]),
        ("gb18030", ["线性代数"]),
        ("cp1250", ["Wstęp do programowania", "Zarządzanie jakością", "Rachunkowość małych spółek"]),
        ("cp1251", ["Линейная алгебра", "Базы данных"]),
        ("cp1254", ["Doğrusal cebir", "Programlamaya giriş", "Yazılım mühendisliği", "İşletme yönetimi"]),
        ("cp1256", ["الجبر الخطي", "قواعد البيانات"]),
        ("cp932", ["線形代数", "プログラミング入門"]),
        ("cp949", ["선형대수학", "프로그래밍 입문"]),
        ("big5", ["線性代數", "程式設計導論"]),
    ],
)
def test_a_windows_code_page_is_read_and_reported_as_a_guess(write, encoding, titles):
    rows = [f"C{number},{title}" for number, title in enumerate(titles)]
    data = read(write("courses.csv", "\n".join(["course_id,title", *rows]), encoding))
    assert data.courses["title"].to_list() == titles
    assert encoding in data.report.notes[0]


def mostly_english(title):
    return "course_id,title\n" + "".join(f"C{at},A first course in the field\n" for at in range(50)) + f"X,{title}"


@pytest.mark.parametrize(
    ("encoding", "title"),
    [
        ("gbk", "数据结构"),
        ("gbk", "An introduction to 程序设计"),
        ("cp1251", "Физика ядра"),
        ("cp1252", "Café society"),
        ("cp1252", "Art \u2013 a history"),
    ],
)
def test_english_rows_do_not_outvote_the_others(write, encoding, title):
    assert read(write("courses.csv", mostly_english(title), encoding)).courses["title"][-1] == title


def test_one_letter_is_not_enough_to_choose_another_latin_code_page(write):
    path = write("courses.csv", mostly_english("Naïve Bayes"), "cp1252")
    with pytest.raises(InputError, match="--encoding"):
        read(path)
    assert read(path, encoding="cp1252").courses["title"][-1] == "Naïve Bayes"


@pytest.mark.parametrize("title", ["茶", "医学"])  # in GBK, the second is valid UTF-8 too
def test_too_little_to_go_on_asks_for_the_encoding(write, tmp_path, title):
    write("courses.csv", mostly_english(title), "gbk")
    write("enrolments.csv", "学号,课程号\n1,X")
    with pytest.raises(InputError, match=r"courses\.csv does not show its encoding.*--encoding"):
        read(tmp_path)
    data = read(tmp_path, encoding="GBK")
    assert (data.courses["title"][-1], len(data.enrolments), data.report.notes) == (title, 1, ())
    for wrong, message in (("ascii", "is not valid ascii"), ("klingon", "is no encoding"), ("hex", "is no encoding")):
        with pytest.raises(InputError, match=message):
            read(tmp_path, encoding=wrong)


@pytest.mark.parametrize("course", ["A+ZeVnLIqe-", "~{AB~}", "线代", "Hawaiʻi"])
def test_utf8_is_no_guess_however_late_it_shows(write, course):
    data = read(write("courses.csv", "course_id\n" + "".join(f"C{number}\n" for number in range(40_000)) + course))
    assert course in data.courses["course_id"]
    assert data.report.notes == ()


def test_a_list_of_ids_takes_an_encoding(write):
    assert read_ids(write("ids.csv", "学号\n7", "gbk"), "learner_id", "gbk").to_list() == ["7"]
    assert read_pairs(write("pairs.csv", "user,course\n7,茶", "gbk"), "gbk").rows() == [("7", "茶")]


def test_a_stray_quote_is_a_character(write):
    data = read(write("courses.csv", 'course_id,title\nA,The 6" mirror\nB,The 8" mirror\nC,"Two\nlines"'))
    assert data.courses["title"].to_list() == ['The 6" mirror', 'The 8" mirror', "Two lines"]


@pytest.mark.parametrize("row", ["B,Ada Sample,extra", 'B,"Ada Sample'])
def test_a_broken_row_is_named_and_not_shown(write, row):
    with pytest.raises(InputError, match=r"courses\.csv, row 3") as error:
        read(write("courses.csv", f"course_id,title\nA,One\n{row}\nC,Three"))
    assert "Ada" not in str(error.value)


def test_a_workbook_with_both_tables(tmp_path):
    sheets = {
        "Notes": [["Ask the office"]],
        "Sheet2": [["Spring report"], [], ["学号", "课程号", "选课时间"], [1, 7, 45_658], ["001", "007", "2025/1/2"]],
        "Sheet3": [["课程号", "课程名称"], ["7", "Seven"], ["007", "Bond"]],
    }
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(at, 1, row)
    data = read(tmp_path / "book.xlsx")
    assert data.enrolments.select("learner_id", "course_id", "timestamp").rows() == [
        ("001", "007", datetime(2025, 1, 2)),
        ("1", "7", datetime(2025, 1, 1)),
    ]
    assert data.report.skipped == ("book.xlsx [Notes]",)
    assert read(courses=tmp_path / "book.xlsx").courses.equals(data.courses)


def test_json_lines_may_nest_and_mix_types(write):
    records = [{"user": {"id": 7}, "course_id": "A"}, {"course_id": 12345678901234567, "user": {"id": "007"}}]
    pairs = read_pairs(write("log.jsonl", "\n\n".join(map(json.dumps, records))))
    assert pairs.rows() == [("7", "A"), ("007", "12345678901234567")]


def test_numbers_and_text_are_one_id(write):
    courses = pd.DataFrame({"course_id": [7, "007", 8.0]})
    for log in (
        pd.DataFrame({"user": [1, 1, 1], "item_id": [7, 8, None]}),
        write("log.csv", "user,item_id\n1,7.0\n1,8.0"),
    ):
        assert read(courses=courses, enrolments=log).enrolments["course_id"].to_list() == ["7", "8"]


def test_ids_that_lost_digits_are_refused(write):
    for log in (write("log.csv", "user,course\n1.23457E+16,A"), pl.DataFrame({"user": [1.2e16], "course": ["A"]})):
        with pytest.raises(InputError, match="lost digits"):
            read(log)


def test_lists_of_ids_keep_their_order(write):
    path = write("who.csv", "Name,Student ID\nAda,9\nBo,007\nAda,9")
    assert read_ids(path, "learner_id").to_list() == ["9", "007"]
    with pytest.raises(InputError, match="no course_id column"):
        read_pairs(path)


@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.parquet", "a.jsonl", "a.zip", "a.csv.gz", "a.inter"])
@pytest.mark.parametrize("content", [b"", b"\x1f\x8b\x08junk", b"PK\x03\x04junk", b"PAR1junk", bytes(range(256))])
def test_junk_is_refused_by_name(write, name, content):
    with pytest.raises(InputError, match=name):
        read(write(name, content))
