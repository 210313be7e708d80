"""Finds the courses whose titles a prerequisites text names: 运筹学 asks for 线性代数. No match is fuzzy."""

import re

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Ints
from coursewise.requirements.incremental import incremental

COURSES_A_SUBJECT = 2
PAIR = pl.Schema({"row": pl.Int32(), "earlier": pl.Int32()})

# "(1)", "（上）", " II", "-2": what tells the parts or runs of one subject apart.
_PART = r"\s*(\([^()]*\)|\s(i{1,3}|iv|part \w+)|[0-9]+)\s*$"
_NEGATED = r"(\b(no|not|without)\b|无需|无须|不需|不必|不要求|没有)[^,;.。\n]*"
_NOT_A_COURSE = (
    r"\b(standing|majors?|admission|admitted|enrol+\w+|restricted|consent|approval|permission)"
    r" (in|to|of|by|as)\b[^;.\n]*|\bpre-\w+ 1[0-2]\b|\bhigh[- ]school \w+"
)
# A title of one word, or three characters, is often the end of another subject: "linear algebra", 空气动力学.
_ONE_WORD = re.compile(r"<\w+>|\w{3}")
_LEAD_INS = (
    *(f"<{word}>" for word in ("of", "in", "with", "and", "or", "some", "basic", "introductory", "know", "knows")),
    *"|和与及或的修过握备有习解悉成括是为",
    "基础",
)


def named_subjects(courses: pl.DataFrame, takers: Ints) -> pl.DataFrame:
    """row, earlier: the longest title at each place in a course's text. Of several so titled, the most taken."""
    if not (has_text := courses["prerequisites"] != "").any():
        return PAIR.to_frame()
    table = courses.select("course_id", "title", "prerequisites", "hidden")
    table = table.with_columns(row=np.arange(len(courses), dtype=np.int32), takers=takers)
    texts = table.filter(has_text)
    wanted = _fold(pl.col("prerequisites")).str.replace_all(_NEGATED, "").str.replace_all(_NOT_A_COURSE, "")
    texts = texts.select("row", own=_fold(pl.col("title")), text=wanted)
    titled = table.filter(pl.col("title") != pl.col("course_id"), ~pl.col("hidden"))
    titles = _titles(_begun_in(texts["text"], titled.with_columns(_fold(pl.col("title")))))
    longest_first = sorted(titles["subject"].unique(), key=lambda subject: (-len(subject), subject))
    patterns = pl.lit(longest_first, pl.List(pl.String))
    found = texts.with_columns(text="|" + _marked(pl.col("text")) + "|")
    found = found.with_columns(subject=pl.col("text").str.extract_many(patterns, leftmost=True))
    pairs = found.explode("subject").join(titles, on="subject").filter(pl.col("own") != pl.col("title"))
    whole = [_stands_whole(*pair) for pair in pairs.select("subject", "text").iter_rows()]
    return pairs.filter(pl.Series(whole, dtype=pl.Boolean)).select(PAIR.names())


def may_name(courses: pl.DataFrame, rows: Ints) -> Bools:
    """The courses whose text could name the title of one of `rows`: a quick test that misses none."""
    titles = _letters(_fold(pl.col("title")).str.replace(_PART, ""))
    wanted = courses["title"][rows].to_frame().select(titles).to_series().to_list()
    return _prerequisite_letters(courses).to_series().str.contains_any(wanted).to_numpy()


@incremental("prerequisites")
def _prerequisite_letters(courses: pl.DataFrame) -> pl.DataFrame:
    return courses.select(_letters(_fold(pl.col("prerequisites"))))


def _begun_in(texts: pl.Series, titled: pl.DataFrame) -> pl.DataFrame:
    """The courses whose title's first letters occur in the texts. This keeps the search for one changed text small."""
    heads = titled["title"].str.extract(r"\p{L}{1,4}", 0)
    patterns = pl.lit(heads.drop_nulls().unique()).implode()
    found = pl.select(_letters(pl.lit(texts)).str.extract_many(patterns, overlapping=True).explode().unique())
    return titled.filter(heads.is_in(found.to_series().drop_nulls().implode()))


def _titles(table: pl.DataFrame) -> pl.DataFrame:
    """subject, title, earlier: each title as a pattern, whole and without its part number."""
    folded = table.select("course_id", "takers", "title", earlier="row")
    forms = (pl.col("title"), pl.col("title").str.replace(_PART, ""))
    subject = pl.col("subject")
    subjects = pl.concat([folded.with_columns(subject=form) for form in forms]).unique(["subject", "earlier"])
    subjects = subjects.filter(subject.str.contains(r"\p{L}")).with_columns(_marked(subject).str.strip_chars("|"))
    # A title as short as 摄影 or "Art" counts only where it stands alone between punctuation.
    subjects = subjects.with_columns(
        subject=pl.when(subject.str.len_bytes() <= 6).then("|" + subject + "|").otherwise(subject)
    )
    ranked = subjects.sort("takers", "course_id", descending=[True, False])
    return ranked.group_by("subject", maintain_order=True).head(COURSES_A_SUBJECT).select("subject", "title", "earlier")


def _stands_whole(subject: str, text: str) -> bool:
    """A title of one word counts only after punctuation or a word such as "of"."""
    return not _ONE_WORD.fullmatch(subject) or any(before.endswith(_LEAD_INS) for before in text.split(subject)[:-1])


def _fold(text: pl.Expr) -> pl.Expr:
    return text.str.normalize("NFKC").str.to_lowercase()


def _letters(text: pl.Expr) -> pl.Expr:
    return text.str.replace_all(r"\P{L}+", "")


def _marked(text: pl.Expr) -> pl.Expr:
    """Each Latin word in angle brackets and punctuation as two bars, so that patterns match whole words."""
    words = text.str.replace_all(r"[^\p{L}\p{N}\s+#]+|\n", "||").str.replace_all(r"[\p{Latin}0-9]+[+#]*", "<$0>")
    return words.str.replace_all(r"\s+", "")
