"""Words as people type them: without accents, unfinished, or with a slip."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from coursewise.data.arrays import Offsets
from coursewise.text.pipeline import is_chinese, plain

Texts = NDArray[np.str_]

LONGEST_WORD = 24  # letters that are compared
_MAY_HAVE_ACCENTS = re.compile("[\u00c0-\u052f\u1e00-\u1fff]")  # Latin, Greek and Cyrillic beyond ASCII
_ACCENTS = re.compile("[\u0300-\u036f]")
_STROKES = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def fold(text: str) -> str:
    """`text` in lower case, without markup or accents."""
    text = plain(text).casefold()
    if not _MAY_HAVE_ACCENTS.search(text):
        return text
    return unicodedata.normalize("NFC", _ACCENTS.sub("", unicodedata.normalize("NFD", text))).translate(_STROKES)


@dataclass(frozen=True)
class Vocabulary:
    words: Texts  # folded and sorted
    letters: NDArray[np.uint32]  # a bit for each letter of a word, which rules most words out as corrections
    lengths: NDArray[np.int8]

    @classmethod
    def of(cls, words: list[str]) -> Self:
        """From folded words in sorted order."""
        texts = np.array(words, f"U{LONGEST_WORD}")
        codes = texts.view(np.uint32).reshape(-1, LONGEST_WORD)
        letters = np.bitwise_or.reduce((codes > 0).astype(np.uint32) << codes % 32, axis=1)
        return cls(texts, letters, np.strings.str_len(texts).astype(np.int8))

    def with_words(self, words: list[str]) -> tuple[Self, Offsets, Offsets]:
        """With these sorted words added, and the places that the earlier words and these then have."""
        added = self.of(words)
        at = self.words.searchsorted(added.words)
        new = at == self.words.searchsorted(added.words, "right")
        moved = np.arange(len(self.words)) + at[new].searchsorted(np.arange(len(self.words)), "right")
        grown = type(self)(
            np.insert(self.words, at[new], added.words[new]),
            np.insert(self.letters, at[new], added.letters[new]),
            np.insert(self.lengths, at[new], added.lengths[new]),
        )
        return grown, moved, at + np.cumsum(new) - new

    def exactly(self, word: str) -> range:
        word = word[:LONGEST_WORD]
        return range(self.words.searchsorted(word), self.words.searchsorted(word, "right"))

    def beginning(self, word: str) -> range:
        word = word[: LONGEST_WORD - 1]  # with a longer key, NumPy would copy the whole array
        return range(self.words.searchsorted(word), self.words.searchsorted(word + "\U0010ffff"))

    def near(self, word: str, lenient: bool = False) -> dict[int, int]:
        """The places of the words that `word` may be a misspelling of, and the number of slips to each."""
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        if len(word) < 4 or not word.isalpha() or is_chinese(word):
            return {}
        typed, slips = self.of([word]), 1 if len(word) < 9 else 2
        places = np.flatnonzero(np.bitwise_count(self.letters ^ typed.letters[0]) <= 2 * slips)
        places = places[np.abs(self.lengths[places] - typed.lengths[0]) <= slips]
        close = process.extract(word, self.words[places].tolist(), scorer=OSA.distance, score_cutoff=slips, limit=None)
        # Few slips hit the first letter, and a short word with another first letter is mostly another word.
        rhyme = word[1:] if len(word) < 8 and not lenient else None
        return {int(places[at]): int(distance) for other, distance, at in close if other[1:] != rhyme}
