"""What a search says about each result and about the whole, in English or Chinese."""

from collections.abc import Iterable

import polars as pl

from coursewise.data.arrays import Bools, Ints
from coursewise.explain.wording import LANGUAGES, Language
from coursewise.search.index import Matches
from coursewise.search.names import PROVIDERS, NameIndex, name_words, short_form
from coursewise.text.pipeline import FUNCTION_WORDS, is_chinese

_MOST_NAMED = 3
_SENTENCES = {
    "direct": ("Matches your search{}.", "符合你的搜索{}。"),
    "related": ("Related to your search{}.", "与你的搜索相关{}。"),
    "ended": ("Ended. {}", "已结课。{}"),
    "by": (" ({})", "（{}）"),
    "too short": (
        "Type at least two letters of a subject, title, code or teacher.",
        "请输入主题、课程名、课程代码或教师姓名。",
    ),
    "other script": (
        "No course matches in this language. Try the language of the course titles.",
        "没有用这种语言写的相关课程，请改用课程名称所用的语言。",
    ),
    "unknown": ("No course mentions {}.", "没有课程提到{}。"),
    "no subject": ("No course matches that. Try fewer or other words.", "没有相关的课程，请减少或更换关键词。"),
    "filtered": ("Some courses match, but the filters leave them out.", "有课程符合搜索，但不符合筛选条件。"),
    "corrected": ("Searched for {}.", "已改为搜索{}。"),
}


def search_reason(direct: bool, ended: bool, providers: tuple[str, ...], language: Language) -> str:
    by = _say("by", language, providers) if providers else ""
    reason = _say("direct" if direct else "related", language, [by])
    return _say("ended", language, [reason]) if ended else reason


def providers_to_show(names: NameIndex, courses: pl.DataFrame, rows: Ints, words: list[str]) -> list[tuple[str, ...]]:
    """For each row, the schools and teachers that were searched for, or else those that tell it from its namesakes."""
    columns = [courses[name][rows].to_list() for name in PROVIDERS if name in courses.columns]
    if not columns:
        return [()] * len(rows)
    shown = []
    for row, *lists in zip(rows.tolist(), *columns, strict=True):
        title = names.titles.item(row)
        asked = tuple(
            word
            for word in words
            if (len(word) > 1 or is_chinese(word)) and word not in title and word not in FUNCTION_WORDS
        )
        named = [name for some in lists for name in some if asked and _is_named(name, asked)]
        if not named and names.has_namesake[row]:
            named = [some[0] for some in lists if some]
        shown.append(tuple(named[:_MOST_NAMED]))
    return shown


def search_note(matches: Matches, allowed: Bools, titles_in: Language, language: Language) -> str:
    """Why nothing was found; or else which words were corrected, or are in none of the results."""
    query, words, matching = matches.query, matches.words, matches.scores > 0
    unknown = _say("unknown", language, _quoted(query.unknown)) if query.unknown else ""
    if (matching & allowed).any():
        corrected = _say("corrected", language, _quoted(query.corrected)) if query.corrected else ""
        return " ".join(filter(None, [corrected, "" if matches.direct.any() else unknown]))
    if matching.any():
        return _say("filtered", language)
    if len("".join(words)) < 2 and not any(map(is_chinese, words)):
        return _say("too short", language)
    if all(is_chinese(word) != (titles_in == "zh") and not word.isdigit() for word in words):
        return _say("other script", language)
    return unknown or _say("no subject", language)


def _is_named(name: str, asked: tuple[str, ...]) -> bool:
    if is_chinese(name):
        return any(word in form or form[:2] in word for form in (name, short_form(name)) if form for word in asked)
    return any(part.startswith(asked) for part in name_words(name))


def _quoted(words: tuple[str, ...]) -> list[str]:
    return [f"“{word[:40]}”" for word in words[:_MOST_NAMED]]


def _say(name: str, language: Language, values: Iterable[str] = ()) -> str:
    side = LANGUAGES.index(language)
    return _SENTENCES[name][side].format((", ", "、")[side].join(values))
