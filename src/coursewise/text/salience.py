"""Which terms are fit to show to people, and how they are spelt."""

import numpy as np
import polars as pl

from coursewise.data.arrays import Floats, Offsets, owners_of, pair_keys
from coursewise.data.links import Links
from coursewise.text.keywords import Keywords
from coursewise.text.pipeline import Pipeline, is_chinese
from coursewise.text.tally import PHRASE, Tally

# Words of every catalogue that name no subject.
_BLAND = """
    adv advanced approach based basic beginner class complete concept consent course cover credit current easy emphasis
    essential examine explore focus foundation fundamental grading graduate guide hour ii iii include instructor
    intermediate intro introduce introduction introductory issue iv learner lesson level major method module overview
    part prerequisite principle repeated scratch semester spec special step student study topic tutorial ultimate
    undergraduate understand use week
    课程 本课程 本课 这门 一门 本门 学生 同学 大学生 导论 概论 概述 基础 入门 原理 基本 介绍 内容 主要 掌握 了解 理解
    知识 重要 进行 包括 相关 学习者 专业 能力 方法 应用 培养 讲授 讲解 必修课 基础课 慕课 mooc
"""
_BLAND_ALONE = "application apply learn technique 学习"  # but "machine learning" is a subject
_WHOLE_FIRST = 2  # so that a phrase or a compound is shown rather than its halves
_NOT_A_WORD = r"^(\d*|[^cr])$"  # a number, or one character other than the languages C and R
_ADVERB = r"(al|ive|[ae]nt|ous|ed|ful|ate|ar|ing)ly$"
_CHINESE_NOUNS = "^(n|vn|j|l|x)"  # jieba's tags; x is a word that it does not know
_CHINESE_GRAMMAR = "^[cdfmpqrstu]"  # adverbs, numbers, places, pronouns, times and the like


def find_forms(found: Tally, courses: int) -> pl.DataFrame:
    """A row for each of `found.written`, which is of `texts_of` so many courses.

    term: -1 for a stop word. spelling: in its usual case. named, inside: whether a title or topic holds the term, and
    whether prose does, other than where a verb stands.
    """
    in_prose = found.texts // max(courses, 1) == 1
    kinds = {"named": ~in_prose, "inside": in_prose & ~found.leading}
    terms = np.where(np.diff(found.parts.starts), np.append(found.parts.targets, -1)[found.parts.starts[:-1]], -1)
    counts = {name: np.bincount(found.uses[at], minlength=len(terms)) for name, at in kinds.items()}
    forms = pl.DataFrame({"term": terms, "written": pl.Series(found.written, dtype=pl.String), **counts})
    written, inside = pl.col("written"), pl.col("inside")
    forms = forms.with_columns(lower=written.str.to_lowercase())
    is_lower = written == pl.col("lower")
    # Only a capital inside a sentence belongs to the word, and even there a heading may have put it.
    lower, capital = (inside * is_lower).sum().over("term"), (inside * ~is_lower).sum().over("term")
    plain = is_lower.any().over("term") & (5 * lower >= capital) & ~written.str.contains(r"\p{Lu}{2}")
    spelling = pl.when(plain).then("lower").otherwise(written.sort_by(inside, "named", written).last().over("lower"))
    return forms.select("term", "written", pl.col("named", "inside").sum().over("term") > 0, spelling=spelling)


def salience_of(
    pipeline: Pipeline, terms: pl.Series, forms: pl.DataFrame, holders: Offsets, title_holders: Offsets
) -> Floats:
    """For each term: 0 if it is never shown, and higher the more of the courses that hold it have it in their title."""
    shortest_first = forms.filter(pl.col("term") >= 0).sort(pl.col("spelling").str.len_bytes(), "spelling")
    words = shortest_first.unique("term", keep="first")
    at, spellings = words["term"].to_numpy(), words["spelling"].to_list()
    words = words.with_columns(
        stem=terms[at].str.strip_prefix(PHRASE),
        holders=holders[at],
        titles=title_holders[at],
        common=pl.Series(map(pipeline.is_common, spellings), dtype=pl.Boolean),
        tag=pl.Series(map(_part_of_speech, spellings), dtype=pl.String),
    )
    stem, held, titles = pl.col("stem"), pl.col("holders"), pl.col("titles")
    is_phrase, part = stem.str.contains(" ", literal=True), pl.element()
    says_nothing = part.is_in(pipeline.stems(_BLAND.split())) | part.str.contains(_NOT_A_WORD)
    bland = stem.str.split(" ").list.eval(says_nothing).list.any() | stem.is_in(pipeline.stems(_BLAND_ALONE.split()))
    shown = (
        pl.when(bland)
        .then(False)
        .when(is_phrase)
        .then(held > 1)
        .when("common")
        .then((titles >= 2) & (titles >= held / 8))
        .otherwise(_names_a_thing())
    )
    compound = is_phrase | (pl.col("tag").is_not_null() & (pl.col("spelling").str.len_chars() > 2) & (titles > 0))
    score = shown * ((titles + 0.3) / (held + 3)).sqrt() * pl.when(compound).then(_WHOLE_FIRST).otherwise(1)
    salience = np.zeros(len(terms), np.float32)
    salience[at] = words.select(score).to_series().to_numpy()
    return salience


def choose_keywords(
    found: Tally, forms: pl.DataFrame, rows: Links, salience: Floats, courses: pl.DataFrame
) -> Keywords:
    """The salient terms of the courses that were `found` to have these `rows`, each in the form that it first uses."""
    terms, size = forms["term"].to_numpy(), max(len(rows), 1)
    rows = Links(rows.starts, rows.targets, rows.weights * salience[rows.targets])
    rows = rows.keep(rows.weights > 0)
    written = forms["written"]
    titles_only = (written.is_in(_subject_codes(courses).implode()) | written.str.contains(_ADVERB)).to_numpy()
    at = np.flatnonzero(np.append(salience, 0)[terms][found.uses] * ~(titles_only[found.uses] & (found.texts >= size)))
    keys = np.append(pair_keys(owners_of(rows.starts), rows.targets), np.iinfo(np.int64).max)
    used = pair_keys(found.texts[at] % size, terms[found.uses[at]])
    places, first = keys.searchsorted(used), np.full(len(keys), len(found.uses))
    np.minimum.at(first, places[keys[places] == used], at[keys[places] == used])
    # A course may hold a Chinese word only inside a longer one: 商务 in 电子商务.
    chinese = np.flatnonzero(written.str.contains(r"^\p{Han}+$").to_numpy() & (terms >= 0))
    inner = np.full(len(salience), -1, np.int32)
    inner[terms[chinese]] = chinese
    chosen = np.where(first[:-1] < len(found.uses), np.append(found.uses, -1)[first[:-1]], inner[rows.targets])
    by_form = Links(rows.starts, chosen.astype(np.int32), rows.weights).keep(chosen >= 0)
    return Keywords(forms["spelling"], terms.astype(np.int32), by_form)


def _subject_codes(courses: pl.DataFrame) -> pl.Series:
    """The ECE of "ECE 374", which prose holds because it cites other courses."""
    names = pl.concat([courses["course_id"], courses["code"]])
    return names.str.extract(r"^([A-Z]{2,})[ _-]?[0-9]").drop_nulls().unique()


def _names_a_thing() -> pl.Expr:
    """Titles and topics name things. A word that only prose has must look like a noun."""
    word, tag = pl.col("spelling"), pl.col("tag")
    participle = (word == word.str.to_lowercase()) & word.str.ends_with("ed")
    chinese = pl.when("named").then(~tag.str.contains(_CHINESE_GRAMMAR)).otherwise(tag.str.contains(_CHINESE_NOUNS))
    return pl.coalesce(chinese, pl.col("named") | (pl.col("inside") & ~participle))


def _part_of_speech(word: str) -> str | None:
    """jieba's tag; None if the word is not Chinese."""
    if not is_chinese(word):
        return None
    import rjieba

    return str(rjieba.tag(word)[-1][1])
