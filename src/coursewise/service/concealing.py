"""The model that callers without a key get: it ranks as the real one does, but has aliases for hidden courses.

Every answer and error takes its ids, titles and rules from the model, so none of them needs to hide anything itself.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import polars as pl

from coursewise.curriculum.curriculum import Curriculum
from coursewise.data.arrays import owners_of
from coursewise.data.dataset import COURSE_SCHEMA
from coursewise.knowledge import Knowledge
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.fitted import Fitted
from coursewise.requirements import CORRECTION_COLUMNS, RULE_COLUMNS
from coursewise.requirements.logic import describe

_WORDS = {"en": "an unlisted course", "zh": "未公开的课程"}
_NUMBER = re.compile(r"(?<!\d)\d{2,4}[A-Za-z]{0,2}$")  # of a course code
_IN_A_LIST = r"(?:(?<=[,;/&、，或和与及])|(?<=[,;/&或和与及] )|(?<=\bor )|(?<=\band ))"
_RULES = (*RULE_COLUMNS, *CORRECTION_COLUMNS)
_TEXTS = [name for name, kind in COURSE_SCHEMA.items() if kind == pl.String and name not in ("course_id", "title")]


@dataclass(frozen=True)
class Concealed:
    fitted: Fitted
    aliases: Mapping[str, str]  # of each hidden course's id


def conceal(fitted: Fitted) -> Concealed:
    fitted, catalogue = fitted.with_others(lambda other: conceal(other).fitted), fitted.catalogue
    if catalogue.visible.all():
        return Concealed(fitted, {})
    hidden, word = np.flatnonzero(~catalogue.visible), _WORDS[catalogue.language]
    aliases = {catalogue.ids[row]: f"unlisted-{row}" for row in hidden.tolist()}
    ids = catalogue.courses["course_id"].replace(aliases)
    codes, titles = _secret_names(catalogue.courses)

    curriculum, named = catalogue.curriculum, _hidden_in_rules(catalogue)

    def redacted(texts: pl.Series, secrets: list[str]) -> pl.Series:
        texts = _redacted(texts, secrets, word)
        if not named:
            return texts
        # A plain word or number is looked for only where the rules are known to name that course.
        own = zip(texts.gather(list(named)), named.values(), strict=True)
        bare = [_without(text, (names[one] for one in names if one in text.lower()), word) for text, names in own]
        return texts.clone().scatter(list(named), bare)

    parts = {field.name: getattr(curriculum, field.name) for field in fields(curriculum)}
    words: dict[str, Any] = {name: redacted(texts, codes + titles) for name, texts in parts.items() if _is_text(texts)}
    words["ids"] = ids.clone().scatter(hidden, word)  # rules are put into words with these
    curriculum = replace(curriculum, **words)

    courses = catalogue.courses.with_columns(
        *(redacted(catalogue.courses[name], codes + titles * (name in _RULES)) for name in _TEXTS),
        ids,
        pl.col("same_as").list.filter(~pl.element().str.to_lowercase().is_in([*codes, *map(str.lower, aliases)])),
    )
    courses = _with_rules_in_words(courses, catalogue, curriculum).with_columns(
        pl.when("hidden").then(pl.lit(word)).otherwise("title").alias("title"),
        *(pl.when("hidden").then(pl.lit("")).otherwise(name).alias(name) for name in _TEXTS),
    )
    knowledge = _without_codes(fitted.knowledge, ids, codes, word)
    catalogue = replace(catalogue, courses=courses, curriculum=curriculum)
    return Concealed(replace(fitted, catalogue=catalogue, knowledge=knowledge), aliases)


def _hidden_in_rules(catalogue: Catalogue) -> dict[int, dict[str, str]]:
    """For each course whose rules involve hidden ones: a pattern for each id, or number as in "CS 101 or 177"."""
    curriculum, size = catalogue.curriculum, len(catalogue.ids)
    names: dict[int, dict[str, str]] = defaultdict(dict)
    secret = catalogue.courses.with_columns(group=curriculum.groups).filter("hidden")
    for group, course_id, code in secret["group", "course_id", "code"].rows():
        numbers = _NUMBER.findall(course_id) + _NUMBER.findall(code)
        names[group] |= {one.lower(): _IN_A_LIST + one for one in numbers} | {course_id.lower(): re.escape(course_id)}
    involved = defaultdict(dict, {group: dict(own) for group, own in names.items()})
    for links in (curriculum.programs, curriculum.requires, curriculum.recommends, curriculum.bars):
        courses = (links.targets >= 0) & (links.targets < size)
        ends = curriculum.groups[owners_of(links.starts)[courses]], curriculum.groups[links.targets[courses]]
        for one, other in (ends, ends[::-1]) if links is curriculum.bars else (ends,):
            for group, hidden in np.stack([one, other], axis=1)[np.isin(other, list(names))].tolist():
                involved[group] |= names[hidden]
    visible = catalogue.visible
    return {row: own for group, own in involved.items() for row in curriculum.members_of(group) if visible[row]}


def _without_codes(knowledge: Knowledge, ids: pl.Series, codes: list[str], word: str) -> Knowledge:
    """A code in a description can have become a keyword, and from there a concept in the graph."""
    graph, text = knowledge.graph, knowledge.content.text
    names = pl.concat([ids, _redacted(graph.nodes["name"][graph.courses :], codes, word)])
    keywords = text.lexicon.keywords
    kept = (_redacted(keywords.spellings, codes, word) == keywords.spellings).to_numpy()
    lexicon = replace(text.lexicon, keywords=replace(keywords, rows=keywords.rows.keep(kept[keywords.rows.targets])))
    return replace(
        knowledge,
        content=replace(knowledge.content, text=replace(text, lexicon=lexicon)),
        graph=replace(graph, nodes=graph.nodes.with_columns(name=names)),
    )


def _is_text(value: Any) -> bool:
    return isinstance(value, pl.Series) and value.dtype == pl.String


def _secret_names(courses: pl.DataFrame) -> tuple[list[str], list[str]]:
    """In lower case, the codes and the titles that only hidden courses have. A code counts in its usual spacings."""

    def only_hidden(*columns: str) -> pl.Series:
        named = pl.concat(courses.select("hidden", name=pl.col(column).str.to_lowercase()) for column in columns)
        return named.group_by("name").agg(pl.col("hidden").all()).filter("hidden", pl.col("name") != "")["name"]

    # An id that is a plain word or number would match ordinary prose.
    codes = [code for code in only_hidden("course_id", "code") if re.search(r"\d", code) and not code.isdigit()]
    spaced = {re.sub(r"(?<=[^\W\d])[ _-]?(?=\d)", gap, code, count=1) for code in codes for gap in ("", " ", "-")}
    return list(spaced.union(codes)), only_hidden("title").to_list()


def _redacted(texts: pl.Series, secrets: list[str], word: str) -> pl.Series:
    """`_without`, for many texts and for literal `secrets` in lower case."""
    patterns = pl.lit(secrets, pl.List(pl.String))
    found = pl.select(pl.lit(texts).str.to_lowercase().str.extract_many(patterns, overlapping=True)).to_series()
    if not len(rows := (found.list.len() > 0).arg_true()):
        return texts
    cases = zip(texts.gather(rows), found.gather(rows).to_list(), strict=True)
    return texts.clone().scatter(rows, [_without(text, map(re.escape, own), word) for text, own in cases])


def _without(text: str, patterns: Iterable[str], word: str) -> str:
    """Each of the `patterns` is replaced by `word` wherever it stands whole, so that CS 10 leaves CS 101 alone."""
    if not (longest_first := "|".join(sorted(set(patterns), key=len, reverse=True))):
        return text
    return re.sub(rf"(?i)(?<![A-Za-z0-9])(?:{longest_first})(?![A-Za-z0-9])", word, text)


def _with_rules_in_words(courses: pl.DataFrame, real: Catalogue, curriculum: Curriculum) -> pl.DataFrame:
    """Prose can name a course without its code, as "CHEM 102 or 202" does, so such a cell gives way to its logic."""
    requires = curriculum.requires
    rows = np.unique(owners_of(requires.starts)[~real.visible[requires.targets]]).tolist()

    def in_words(row: int) -> str:
        logic = describe(curriculum.logic(row), curriculum.ids.item)
        return "; ".join(filter(None, (logic, curriculum.stated_conditions[row])))

    if not rows:
        return courses
    blanked = (courses[name].clone().scatter(rows, "") for name in CORRECTION_COLUMNS)
    return courses.with_columns(courses["prerequisites"].clone().scatter(rows, list(map(in_words, rows))), *blanked)
