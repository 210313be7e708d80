"""Match free text to courses, by their names and by their words."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Floats, unit_rows
from coursewise.text.lexicon import Lexicon
from coursewise.text.pipeline import is_chinese, name_key
from coursewise.text.tally import CHARACTER, PHRASE, PIECES, Tally, tally

_CLOSE_ENOUGH = 0.77  # one slip in five letters, or two in nine
_MOST_CORRECTIONS = 8
_UNKNOWN_WEIGHT = 4.0  # about that of a word in one course of fifty
_PHRASE_SHARE = 0.5  # of its weight, so that a course with both words apart is still a fair match
# How people say what they want. Such a word counts only in a phrase that some title has, as in "social work".
_ASKING = """
    become better career class course enjoy get good improve interested job know learn like look love need something
    study want work
    想 想学 想要 学 学习 喜欢 感兴趣 兴趣 课程 了解 希望 提高 从事 工作 方面 相关
"""


@dataclass(frozen=True)
class Names:
    keys: pl.DataFrame  # the `name_key` of each course's id, code and title

    def exactly(self, text: str) -> Bools:
        key = name_key(text)
        named: Bools = np.any([(column == key).to_numpy() for column in self.keys], axis=0)
        return named & (key != "")

    def nearly(self, text: str) -> list[int]:
        """The courses whose title is one slip away from `text`."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        key, titles = name_key(text), self.keys["title"]
        if len(key) < (3 if is_chinese(key) else 5):
            return []
        rows = (titles.str.starts_with(key[0]) | titles.str.ends_with(key[-1])).arg_true()  # a slip spares one end
        close = process.extract(key, titles.gather(rows).to_list(), scorer=OSA.distance, score_cutoff=1, limit=None)
        return [rows[at] for _, _, at in close]

    def with_course(self, row: int, course: pl.DataFrame) -> Self:
        return type(self)(pl.concat([self.keys[:row], index_names(course).keys, self.keys[row + 1 :]]))


def index_names(courses: pl.DataFrame) -> Names:
    keys = {name: [name_key(text) for text in courses[name]] for name in ("course_id", "code", "title")}
    return Names(pl.DataFrame(keys, dict.fromkeys(keys, pl.String)))


def match_words(lexicon: Lexicon, text: str) -> tuple[Floats, bool]:
    """Each course's match in [0, 1], and whether `text` may hold a slip. Pieces of words only help to rank."""
    space, words = lexicon.space, lexicon.pipeline.words(text)
    stems = lexicon.pipeline.stems(words)
    unknown = [at for at, number in enumerate(space.numbers(stems).tolist()) if number < 0 and stems[at]]
    for at in unknown[:_MOST_CORRECTIONS]:
        words[at] = _corrected(words[at].lower(), lexicon.dictionary)

    found = tally(lexicon.pipeline, [_without_asking(lexicon, words)], titles=1)
    numbers = space.numbers(found.terms)
    known = numbers >= 0
    counts = np.log1p(found.totals(np.ones(1, np.float32))).astype(np.float32)
    cosines = space.cosines(numbers[known], unit_rows(counts[known] * space.weights[numbers[known]]))

    held = np.zeros(len(cosines), np.float32)
    sought = space.numbers(_sought(found))
    shares = np.array([space.weights[term] if term >= 0 else _UNKNOWN_WEIGHT for term in sought], np.float32)
    phrases = numbers[known & np.array([term[0] == PHRASE for term in found.terms], bool)]
    sought, shares = np.append(sought, phrases), np.append(shares, _PHRASE_SHARE * space.weights[phrases])
    for term, share in zip(sought[sought >= 0], shares[sought >= 0] / shares.sum(), strict=True):
        held[space.postings.row(term)[0]] += share
    return np.minimum(np.sqrt(cosines) * held, 1), bool(unknown) or any(map(_is_lone_character, stems))


def _without_asking(lexicon: Lexicon, words: list[str]) -> list[str]:
    """The subject of "I want to work with data". A text that is all asking stays as it is."""
    stems, asking = lexicon.pipeline.stems(words), set(lexicon.pipeline.stems(_ASKING.split())) - {""}
    if asking.isdisjoint(stems) or asking.issuperset(filter(None, stems)):
        return words
    joined = lexicon.space.numbers([f"{PHRASE}{first} {second}" for first, second in pairwise(stems)]) >= 0
    in_phrase = np.append(joined, False) | np.append(False, joined)
    return [
        word if kept or stem not in asking else "." for word, stem, kept in zip(words, stems, in_phrase, strict=True)
    ]


def _sought(found: Tally) -> list[str]:
    """The words of which a course must hold at least one."""
    words = [term for term in found.terms if term[0] not in (PHRASE, *PIECES)]
    # What the segmenter leaves as single characters is mostly debris, unless the query is little more than that.
    if len(words) <= 2 and all(map(_is_lone_character, words)):
        return [CHARACTER + word for word in words]
    return [word for word in words if not _is_lone_character(word)]


def _is_lone_character(word: str) -> bool:
    return len(word) == 1 and is_chinese(word)


def _corrected(word: str, dictionary: pl.Series) -> str:
    """The commonest word that is closest to `word`, or else that begins with it. Few slips hit the first letter."""
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    if len(word) < 4 or is_chinese(word):
        return word
    choices: list[str] = dictionary.filter(dictionary.str.starts_with(word[0])).to_list()
    closest = process.extractOne(word, choices, scorer=OSA.normalized_similarity, score_cutoff=_CLOSE_ENOUGH)
    return closest[0] if closest else next((choice for choice in choices if choice.startswith(word)), word)
