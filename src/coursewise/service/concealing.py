"""The model that callers without a key get: it ranks as the real one does, but has aliases for hidden courses.

Every answer and error takes its ids, titles and rules from the model, so none of them needs to hide anything itself.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
import polars as pl

from coursewise.data.arrays import owners_of
from coursewise.data.dataset import COURSE_SCHEMA
from coursewise.knowledge import Knowledge
from coursewise.recommender.catalogue import Catalogue
from coursewise.recommender.fitted import Fitted
from coursewise.requirements import CORRECTION_COLUMNS, RULE_COLUMNS
from coursewise.service.redacting import without_literals, without_mentions, without_patterns

_WORDS = {"en": "an unlisted course", "zh": "未公开的课程"}
_NUMBER = re.compile(r"(?<!\d)(?:\d{2,4}|\d(?=[A-Za-z]))[A-Za-z]{0,2}$")  # of a course code
_IN_A_LIST = r"(?:(?<=[,;/&、，或和与及])|(?<=[,;/&或和与及] )|(?<=\bor )|(?<=\band ))"
_BRACKETED = r" ?[《（(]([^》）)]+)[》）)]"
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
    curriculum, redact = catalogue.curriculum, _redactor(catalogue, codes, titles, word)

    parts = {field.name: getattr(curriculum, field.name) for field in fields(curriculum) if field.name != "ids"}
    words: dict[str, Any] = {name: redact(texts, True) for name, texts in parts.items() if _is_text(texts)}
    words["ids"] = ids.clone().scatter(hidden, word)  # rules are put into words with these
    curriculum = replace(curriculum, **words)

    courses = catalogue.courses.with_columns(
        *(redact(catalogue.courses[name], name in _RULES) for name in ("title", *_TEXTS)),
        ids,
        pl.col("same_as").list.filter(~pl.element().str.to_lowercase().is_in([*codes, *map(str.lower, aliases)])),
    ).with_columns(
        pl.when("hidden").then(pl.lit(word)).otherwise("title").alias("title"),
        *(pl.when("hidden").then(pl.lit("")).otherwise(name).alias(name) for name in _TEXTS),
    )
    knowledge = _without_codes(fitted.knowledge, ids, codes, word)
    catalogue = replace(catalogue, courses=courses, curriculum=curriculum)
    return Concealed(replace(fitted, catalogue=catalogue, knowledge=knowledge), aliases)


def _redactor(
    catalogue: Catalogue, codes: list[str], titles: list[str], word: str
) -> Callable[[pl.Series, bool], pl.Series]:
    """Takes a text for each course, and whether they are rules. Only those name a course by a title or a number."""
    courses, expected = catalogue.courses, _hidden_in_rules(catalogue)
    code = pl.col("code").replace("", None).fill_null(pl.col("course_id"))
    hidden, secret_titles = dict(courses.filter("hidden").select("course_id", code).rows()), set(titles)
    visible_titles = courses.filter(~pl.col("hidden"))["title"]
    longer_titles = set(visible_titles.filter(visible_titles.str.contains_any(titles)) if titles else ())
    # However a text shortens a code, it keeps the digits.
    digits = list({one for name in codes for one in re.findall("[0-9]+", name)[:1]})
    is_suspect = pl.element().str.normalize("NFKC").is_in(digits)

    def redacted(text: str, row: int, is_rule: bool) -> str:
        own = expected.get(row, set())
        text = without_mentions(text, catalogue.ids[row], catalogue.names, hidden, own, word)
        ruled = own if is_rule else ()
        text = re.sub(word + _BRACKETED, lambda found: word if found[1] in secret_titles else found[0], text)
        # A condition is a piece of a rule, and can start after the subject: "or 178 with a grade of B".
        numbers = [number for one in ruled for number in _NUMBER.findall(hidden[one]) if number in text]
        names = {one for one in own if hidden[one] == one}  # where a course has a code, people do not write its id
        names |= {title for title in map(catalogue.title_of, ruled) if title in secret_titles and title not in text}
        plain = (f"(?i:{re.escape(name)})" for name in names if name.lower() in text.lower())
        return without_patterns(text, [*plain, *(_IN_A_LIST + one for one in numbers)], word)

    def redact(texts: pl.Series, is_rule: bool) -> pl.Series:
        numbered = pl.lit(texts).str.extract_all(r"\d+").list.eval(is_suspect).list.any()
        suspect = numbered | (pl.int_range(len(texts)).is_in(list(expected)) & (pl.lit(texts) != ""))
        rows = pl.select(suspect & ~pl.lit(courses["hidden"])).to_series().arg_true()
        if len(rows):
            texts = texts.clone().scatter(rows, [redacted(texts[row], row, is_rule) for row in rows])
        texts = without_literals(texts, codes, word)
        if is_rule:  # in lower case, a title such as Genetics is an ordinary word
            texts = without_literals(texts, titles, word, any_case=False, spared=longer_titles)
        return texts.str.replace_all(f"{word} ({word})", word, literal=True)

    return redact


def _hidden_in_rules(catalogue: Catalogue) -> dict[int, set[str]]:
    """For each course, the ids of the hidden ones that its rules involve."""
    curriculum, size = catalogue.curriculum, len(catalogue.ids)
    names: dict[int, set[str]] = defaultdict(set)
    for row in np.flatnonzero(~catalogue.visible).tolist():
        names[int(curriculum.groups[row])].add(catalogue.ids[row])
    involved = defaultdict(set, {group: set(own) for group, own in names.items()})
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
    names = pl.concat([ids, without_literals(graph.nodes["name"][graph.courses :], codes, word)])
    keywords = text.lexicon.keywords
    kept = (without_literals(keywords.spellings, codes, word) == keywords.spellings).to_numpy()
    lexicon = replace(text.lexicon, keywords=replace(keywords, rows=keywords.rows.keep(kept[keywords.rows.targets])))
    return replace(
        knowledge,
        content=replace(knowledge.content, text=replace(text, lexicon=lexicon)),
        graph=replace(graph, nodes=graph.nodes.with_columns(name=names)),
    )


def _is_text(value: Any) -> bool:
    return isinstance(value, pl.Series) and value.dtype == pl.String


def _secret_names(courses: pl.DataFrame) -> tuple[list[str], list[str]]:
    """The codes, in lower case and in their usual spacings, and the titles that only hidden courses have."""

    def only_hidden(*columns: str) -> pl.Series:
        named = pl.concat(courses.select("hidden", name=column) for column in columns)
        is_secret = pl.col("hidden").all().over(pl.col("name").str.to_lowercase())
        return named.filter(is_secret, pl.col("name") != "")["name"].unique()

    # An id that is a plain word or number would match ordinary prose.
    codes = [code.lower() for code in only_hidden("course_id", "code") if re.search(r"\d", code) and not code.isdigit()]
    spaced = {re.sub(r"(?<=[^\W\d])[ _-]?(?=\d)", gap, code, count=1) for code in codes for gap in ("", " ", "-")}
    return list(spaced.union(codes)), only_hidden("title").to_list()
