"""Decide which of the catalogue's words a typed word is meant to be."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from coursewise.data.arrays import Ints
from coursewise.search.vocabulary import LONGEST_WORD, Vocabulary, fold
from coursewise.text.lexicon import Lexicon
from coursewise.text.pipeline import is_chinese

SAFE_TO_CORRECT = 7  # letters; a shorter word is too often one slip from another, as "baking" is from "banking"
_MOST_GUESSES = 8


@dataclass(frozen=True)
class Dictionary:
    """The words of all course text."""

    vocabulary: Vocabulary
    places: Ints  # of each word in the lexicon's dictionary, which has the commonest first

    @classmethod
    def of(cls, lexicon: Lexicon) -> Self:
        written = lexicon.dictionary
        accented = written.str.contains("[^a-z]").arg_true()
        folded = written.clone().scatter(accented, pl.Series(map(fold, written.gather(accented)), dtype=pl.String))
        places = folded.str.head(LONGEST_WORD).arg_sort()
        return cls(Vocabulary.of(folded.gather(places).to_list()), places.to_numpy().astype(np.int32))


@dataclass(frozen=True)
class Speller:
    lexicon: Lexicon
    dictionary: Dictionary
    names: Vocabulary
    typing: bool  # words may be unfinished, and a wrong guess costs little

    def knows(self, folded: str) -> bool:
        return bool(self.dictionary.vocabulary.exactly(folded) or self.names.exactly(folded))

    def respelt(self, words: list[str], places: list[int]) -> tuple[list[str], list[int]]:
        """`words` with those at `places` spelt as the catalogue does, and the places where this corrected a slip."""
        words, corrected, vocabulary, guesses = list(words), [], self.dictionary.vocabulary, 0
        for at in places:
            word, folded = words[at], fold(words[at])
            if is_chinese(word) or len(word) < 3 or not word.isalpha():
                continue
            if same := self._spellings(vocabulary.exactly(folded)):
                words[at] = word if word.lower() in same else same[0]
            elif not self.names.exactly(folded) and (guesses := guesses + 1) <= _MOST_GUESSES:
                may_slip = len(word) >= SAFE_TO_CORRECT or (self.typing and len(words) <= 3)
                if self.typing and (longer := self._spellings(vocabulary.beginning(folded))):
                    words[at] = longer[0]
                elif may_slip and (meant := self._correction(folded)):
                    words[at] = meant
                    corrected.append(at)
        return words, corrected

    def _correction(self, word: str) -> str | None:
        """The commonest of the closest words. None if that is another form of `word`, or ends with it."""
        near = self.dictionary.vocabulary.near(word)
        closest = self._spellings([place for place, slips in near.items() if slips == min(near.values())])
        stems = self.lexicon.pipeline.stems([word, *closest[:1]])
        return closest[0] if closest and stems[0] != stems[1] and closest[0][1:] != word else None

    def _spellings(self, places: range | list[int]) -> list[str]:
        """The few commonest, as they are written."""
        return [self.lexicon.dictionary[place] for place in np.sort(self.dictionary.places[places])[:5].tolist()]
