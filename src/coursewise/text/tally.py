"""Read texts into terms: stems, the pieces that related words have in common, and two-word phrases.

Only the split into words is done for every occurrence. All the rest is done once for each distinct word.
"""

from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
import polars as pl

from coursewise.data.arrays import Bools, Doubles, Floats, Ints, Offsets, owners_of, pair_keys, starts_of
from coursewise.data.dataset import attributes_of
from coursewise.data.histories import places_in
from coursewise.data.links import Links
from coursewise.text.pipeline import Pipeline, is_chinese
from coursewise.text.space import TermSpace

# A term that is not a word begins with one of these marks.
PHRASE, CHARACTER, BEGINNING = "&", "=", "<"
PIECES = (CHARACTER, BEGINNING)
_BEGINNINGS = (3, 5, 7)  # letters
_BEFORE_A_VERB = frozenset([*".!?\n", "to", "will", "ll", "can", "you"])


@dataclass(frozen=True)
class Tally:
    written: list[str]  # each distinct word or phrase
    terms: pl.Series  # sorted
    parts: Links  # written → its terms, of which the first stands for the whole; none for a stop word
    texts: Ints  # for each use of a word or phrase, the text that it is in
    uses: Ints  # and which of `written` it is
    leading: Bools  # and whether it opens a sentence or follows "to" or "will", as a verb does
    lengths: Offsets  # of each text, in words that are not stop words

    def counts(self, rows: Ints, weights: Floats, height: int) -> Links:
        """Term counts, in which text `t` adds to row `rows[t]` with weight `weights[t]`."""
        from scipy.sparse import csr_array

        texts, uses = self.texts[weights[self.texts] > 0], self.uses[weights[self.texts] > 0]
        used = csr_array((weights[texts], (rows[texts], uses)), shape=(height, len(self.written)))
        return Links.from_scipy(used @ self.parts.to_scipy(len(self.terms)))

    def totals(self, weights: Floats) -> Doubles:
        """Each term's count over all the texts, text `t` with weight `weights[t]`."""
        used = np.bincount(self.uses, weights[self.texts], len(self.written))
        totals = np.bincount(self.parts.targets, used[owners_of(self.parts.starts)], len(self.terms))
        return totals.astype(np.float64)


def titles_of(courses: pl.DataFrame) -> pl.Series:
    """An id that stands in for a missing title says nothing about the subject."""
    return courses["title"].set(courses["title"] == courses["course_id"], "")


def without_codes(descriptions: pl.Series, courses: pl.DataFrame) -> pl.Series:
    """A course code in the prose, as in "Same as EPS 325", would relate its course to all that mention a 325."""
    prefixes = pl.concat([courses["course_id"], courses["code"]]).str.extract(r"^([A-Z]{2,8})[ -]?\d").drop_nulls()
    if prefixes.is_empty():
        return descriptions
    number = r"\d{1,5}[A-Z]{0,2}(?-u:\b)"
    code = rf"(?-u:\b)(?:{'|'.join(prefixes.unique())})[ -]?{number}(?:(?:,? (?:and|or) |, |/){number})*"
    return descriptions.str.replace_all(code, ",")


def texts_of(courses: pl.DataFrame, attributes: Sequence[str]) -> list[str]:
    """Every course's title, then every course's prose, then every course's topics."""
    present = attributes_of(courses)
    topical = [pl.col(name).list.join("\n") for name in attributes if name in present]
    prose, topics = courses.select(
        prose=pl.concat_str("description", "objectives", separator="\n"),
        topics=pl.concat_str(pl.repeat("", pl.len()), *topical, separator="\n", ignore_nulls=True),
    )
    return pl.concat([titles_of(courses), prose, topics]).to_list()


def tally(pipeline: Pipeline, texts: Iterable[list[str]], titles: int, known: TermSpace) -> Tally:
    """Count the words of each text.

    Two words are a phrase if they stand together in one of the first `titles`, or are among the `known` terms.
    """
    numbers = _numbering()
    flat, lengths = array("i"), []
    for words in texts:
        flat.extend(map(numbers.__getitem__, words))
        flat.append(numbers["."])
        lengths.append(len(words) + 1)
    written, uses = list(numbers), np.array(flat, np.int32)
    owners, stems = owners_of(starts_of(np.array(lengths, np.int64))), pipeline.stems(written)
    # Joined, since so many small lists would keep the garbage collector busy.
    parts = ["\0".join(terms_of(word, stem)) for word, stem in zip(written, stems, strict=True)]

    meaningful = np.array([stem != "" for stem in stems], bool)[uses]
    leading = np.roll(np.array([word in _BEFORE_A_VERB for word in written], bool)[uses], 1)
    at = _phrase_starts(np.flatnonzero(meaningful[:-1] & meaningful[1:]), uses, stems, sum(lengths[:titles]), known)
    pairs, phrases = np.unique(pair_keys(uses[at], uses[at + 1]), return_inverse=True)
    for first, second in zip((pairs >> 32).tolist(), pairs.astype(np.int32).tolist(), strict=True):
        gap = "" if is_chinese(written[first]) or is_chinese(written[second]) else " "
        written.append(written[first] + gap + written[second])
        parts.append(_phrase(stems[first], stems[second]))

    lists = pl.Series("term", parts, pl.String).str.extract_all("[^\0]+")
    held = lists.explode().drop_nulls()
    terms = held.unique().sort()
    return Tally(
        written,
        terms,
        Links(starts_of(lists.list.len().to_numpy()), places_in(held, terms), np.ones(len(held), np.float32)),
        np.concatenate([owners[meaningful], owners[at]]),
        np.concatenate([uses[meaningful], phrases + len(stems)], dtype=np.int32),
        np.concatenate([leading[meaningful], leading[at]]),
        np.bincount(owners[meaningful], minlength=len(lengths)),
    )


def _phrase(first: str, second: str) -> str:
    return f"{PHRASE}{first} {second}"


def _numbering() -> defaultdict[str, int]:
    return defaultdict(count().__next__)


def _phrase_starts(pairs: Offsets, uses: Ints, stems: list[str], titles_end: int, known: TermSpace) -> Offsets:
    numbers = _numbering()
    stem_of = np.array([numbers[stem] for stem in stems], np.int64)
    keys = pair_keys(stem_of[uses[pairs]], stem_of[uses[pairs + 1]])
    phrases = keys[pairs < titles_end]
    if len(known.terms):
        distinct, names = np.unique(keys).tolist(), list(numbers)
        spelt = [_phrase(names[key >> 32], names[key & 0xFFFFFFFF]) for key in distinct]
        phrases = np.append(phrases, np.array(distinct, np.int64)[known.numbers(spelt) >= 0])
    phrases = np.unique(np.append(phrases, np.iinfo(np.int64).max), sorted=True)
    found: Offsets = pairs[phrases[np.searchsorted(phrases, keys)] == keys]
    return found


def terms_of(word: str, stem: str) -> list[str]:
    """Pieces join what a stemmer leaves apart: 化学 and 生化, "chemical" and "chemistry"."""
    if not stem:
        return []
    if is_chinese(word):
        import rjieba

        parts = rjieba.cut_for_search(word) if len(word) > 2 else ()
        inner = [part for part in parts if part != word and len(part) > 1]
        return [stem, *inner, *[CHARACTER + character for character in word if is_chinese(character)]]
    lengths = _BEGINNINGS if stem.isalpha() else ()
    return [stem] + [BEGINNING + stem[:length] for length in lengths if length <= len(stem)]
