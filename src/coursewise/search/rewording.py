"""The words of a query as titles have them: respelt, run together, or cut short."""

from itertools import pairwise

import numpy as np

from coursewise.data.arrays import Ints
from coursewise.search.names import NameIndex
from coursewise.search.speller import Speller
from coursewise.text.pipeline import FUNCTION_WORDS

_SHORTEST = 3  # letters of an abbreviation, or of half a compound
_MOST_WORDS, _FEW_TITLES, _MOST_TITLES = 8, 10, 200


def respelt(names: NameIndex, words: list[str], speller: Speller) -> list[str]:
    """Each word that the catalogue neither uses nor completes gives way to the closest and commonest in its names."""

    def meant(word: str) -> str:
        if speller.knows(word) or names.vocabulary.beginning(word) or not (near := names.vocabulary.near(word)):
            return word
        best = min(near, key=lambda place: (near[place], -len(names.holders(range(place, place + 1))[0])))
        return str(names.vocabulary.words[best])

    return [meant(word) for word in words]


def with_compounds(names: NameIndex, text: str) -> str:
    """`text` with two words run together, where more names have them so than apart: "block chain"."""
    typed = text.split()
    for at, halves in enumerate(pairwise(word.lower() for word in typed[:_MOST_WORDS])):
        if min(map(len, halves)) < _SHORTEST or not FUNCTION_WORDS.isdisjoint(halves):
            continue
        if len(joined := _holders(names, "".join(halves))):
            apart = np.intersect1d(_holders(names, halves[0]), _holders(names, halves[1]), assume_unique=True)
            if len(joined) > len(apart):
                return " ".join([*typed[:at], typed[at] + typed[at + 1], *typed[at + 2 :]])
    return text


def abbreviating(names: NameIndex, words: list[str]) -> list[int]:
    """The courses whose whole title is `words` cut short, as Intro Psych is for "introduction to psychology"."""
    telling = [word for word in words if word not in FUNCTION_WORDS]
    if len(telling) < 2 or len(words) > _MOST_WORDS or not "".join(words).isascii():
        return []
    rows = names.beginning(telling[0][:_SHORTEST])
    rows = rows[names.title_lengths[rows] < len("".join(words))]
    for word in telling[1:]:
        if len(rows) > _FEW_TITLES:
            rows = rows[np.isin(rows, names.holders(names.vocabulary.beginning(word[:_SHORTEST]))[0], kind="table")]
    rows = rows[:_MOST_TITLES]
    return [row for row, title in zip(rows.tolist(), names.titles[rows], strict=True) if _abbreviates(title, words)]


def _abbreviates(title: str, words: list[str]) -> bool:
    """`title` has its words run together. It may leave out function words."""
    if not words:
        return not title
    word, rest = words[0], words[1:]
    lengths = (len(word), 0) if word in FUNCTION_WORDS else range(len(word), min(_SHORTEST, len(word)) - 1, -1)
    return any(title.startswith(word[:length]) and _abbreviates(title[length:], rest) for length in lengths)


def _holders(names: NameIndex, word: str) -> Ints:
    return names.holders(names.vocabulary.exactly(word))[0]
