"""Find the course that someone means: every word of the query is in its title, code, teachers or school."""

import re

import numpy as np

from coursewise.data.arrays import Bools, Floats, Ints
from coursewise.search.names import IN_CODE, IN_TITLE, NameIndex
from coursewise.search.speller import SAFE_TO_CORRECT, Speller
from coursewise.search.vocabulary import fold
from coursewise.text.pipeline import FUNCTION_WORDS, is_chinese

# How sure a reading is, against 1 for a word of the title as it was typed.
SURE, _AT_A_GUESS = 0.8, 0.75
_COMPLETED, _ONE_SLIP, _SHORT_FORM, _APART, _DOUBTFUL = 0.9, 0.8, 0.8, 0.9, 0.6
_WITHOUT_FUNCTION_WORD = 0.85
_LONGEST_NAME = 120  # letters
_FEW_TITLES = 3  # what fewer titles hold may be a short form
_MOST_EXPANSIONS = 500
_WAYS_TO_NUMBER = list(zip("123456", ["i", "ii", "iii", "iv", "v", "vi"], "一二三四五六", strict=True))
_NUMERALS = {numeral: ways for ways in _WAYS_TO_NUMBER for numeral in ways}


def match_names(names: NameIndex, words: list[str], speller: Speller, visible: Bools) -> Floats:
    """How surely `words` name each course, from 0 to 1. Looser readings are tried only if the stricter find nothing."""
    if not words or sum(map(len, words)) > _LONGEST_NAME:
        return np.zeros(len(names.titles), np.float32)
    sureness = _holding_all(names, words, speller) * visible
    if not sureness.any() and (segments := _segmented(words)) != words:
        sureness = _holding_all(names, segments, speller) * visible
    if sureness.any():
        return sureness / float(sureness.max())
    if speller.typing and (len(set(words) - FUNCTION_WORDS) > 1 or is_chinese(words[0])):
        sureness = _holding_all(names, words, speller, lenient=True) * visible
    return sureness * np.float32(_AT_A_GUESS / max(sureness.max(), 1e-9))


def in_code_order(names: NameIndex, words: list[str], sureness: Floats) -> Ints:
    """The courses of a subject code such as "cs", or those whose code begins as typed, as in "cs 22"."""
    key = "".join(words)
    if len(key) < 2 or key.isdigit():
        return np.empty(0, np.int32)
    if key.isalpha():
        rows = names.between(f"{key}0", f"{key}:")  # the colon follows 9
        return rows[sureness[rows] >= SURE]
    rows = names.beginning(key)
    return rows[sureness[rows] > 0]


def is_a_code(names: NameIndex, words: list[str]) -> bool:
    """Whether `words` are a subject code and a number."""
    if len(words) != 2 or not words[1].isdigit():
        return False
    return bool((names.holders(names.vocabulary.exactly(words[0]))[1] == np.float32(IN_CODE)).any())


def titled_with(names: NameIndex, stems: tuple[str, ...]) -> Bools:
    """The courses whose title has a word that begins with any of the `stems`."""
    vocabulary, titled = names.vocabulary, np.zeros(len(names.titles), bool)
    for stem in stems:
        if is_chinese(stem):
            readings = [vocabulary.exactly(stem[at : at + 2]) for at in range(0, len(stem) - 1, 2)]
        else:
            readings = [vocabulary.beginning(fold(stem)) if len(stem) > 3 else vocabulary.exactly(fold(stem))]
        for rows, weights in map(names.holders, readings):
            titled[rows[weights == IN_TITLE]] = True
    return titled


def _holding_all(names: NameIndex, words: list[str], speller: Speller, lenient: bool = False) -> Floats:
    """Each course is as sure as its least sure word. A function word may be missing."""
    optional = FUNCTION_WORDS if set(words) - FUNCTION_WORDS else frozenset()
    sureness, factors = np.ones((2, len(names.titles)), np.float32)
    for at, word in enumerate(words):
        is_open = speller.typing and at == len(words) - 1 and (at > 0 or len(word) > 1)
        if is_chinese(word):
            found = _holding_run(names, word, is_open, lenient)
        else:
            as_typed = word.isdigit() or speller.knows(word) or (not speller.typing and len(word) < SAFE_TO_CORRECT)
            found = _holding_word(names, word, as_typed, is_open, lenient)
        if word in optional:
            factors[found == 0] *= _WITHOUT_FUNCTION_WORD
        elif not np.minimum(sureness, found, out=sureness).any():
            break
    result: Floats = sureness * factors
    return result


def _holding_word(names: NameIndex, word: str, as_typed: bool, is_open: bool, lenient: bool) -> Floats:
    """A word that makes sense `as_typed` is taken for a slip or an abbreviation only when `lenient`."""
    vocabulary, is_function_word = names.vocabulary, word in FUNCTION_WORDS
    exact = vocabulary.exactly(word)
    readings = [(exact, _COMPLETED if is_function_word else 1)]
    if numerals := _NUMERALS.get(word):
        readings += [(vocabulary.exactly(numeral), _COMPLETED) for numeral in numerals]
    guessing = (lenient or not as_typed) and not is_function_word
    if guessing:
        for place, slips in vocabulary.near(word, lenient).items():
            readings.append((range(place, place + 1), _DOUBTFUL if as_typed else _ONE_SLIP**slips))
    if is_open or (guessing and len(word) > 2 and word.isalpha()):
        longer = range(exact.stop, max(exact.stop, vocabulary.beginning(word).stop))
        readings.append((longer, _DOUBTFUL if as_typed and not is_function_word else _COMPLETED))
    return _holding(names, readings)


def _holding_run(names: NameIndex, run: str, is_open: bool, lenient: bool) -> Floats:
    """Chinese: each character must stand beside a neighbour that it has in `run`. When `lenient`, one may be wrong."""
    if len(run) == 1:
        return _holding_text(names, run)
    pairs = np.array([_holding_text(names, run[at : at + 2]) for at in range(len(run) - 1)])
    characters = np.concatenate([pairs[:1], np.maximum(pairs[:-1], pairs[1:]), pairs[-1:]])
    if lenient:  # a wrong character leaves its neighbours without a pair
        missing = np.sum([_holding_text(names, character) == 0 for character in run], axis=0)
        nearly = (missing <= (len(run) > 3)) & ((pairs > 0).sum(axis=0) >= max(len(run) - 3, 1))
        doubtful: Floats = nearly * np.float32(_DOUBTFUL)
        return doubtful
    if is_open and len(run) > 2:  # the first character of the next word
        np.maximum(characters[-1], _DOUBTFUL * _holding_text(names, run[-1]), out=characters[-1])
    found: Floats = characters.min(axis=0)
    found[pairs.min(axis=0) == 0] *= _APART
    if len(run) <= 4 and np.count_nonzero(found >= _APART) < _FEW_TITLES:
        for row, sureness in _shortened_to(names, run):
            found[row] = max(found[row], sureness)
    return found


def _shortened_to(names: NameIndex, run: str) -> list[tuple[int, float]]:
    """The titles that begin with the first character and hold the others in order: 线性代数 for 线代.

    Most words have two characters and lend their first, so 高数 is 高等数学 sooner than 高等代数.
    """
    rows = names.beginning(run[0])
    for character in run[1:]:
        rows = rows[_holding_text(names, character)[rows] == IN_TITLE]
    in_order, initials = re.compile(".*?".join(run)), re.compile(".(?:..)*?".join(run))
    titles = ((row, names.titles[row][:_LONGEST_NAME]) for row in rows[:_MOST_EXPANSIONS].tolist())
    return [
        (row, _SHORT_FORM * (1 if initials.match(title) else _APART)) for row, title in titles if in_order.match(title)
    ]


def _segmented(words: list[str]) -> list[str]:
    """Chinese cut into words, so that one of them can be a short form, as in 清华线代."""
    import rjieba

    parts = [part for word in words for part in (rjieba.cut(word) if is_chinese(word) else [word])]
    return words if any(len(part) == 1 and is_chinese(part) for part in parts) else parts


def _holding_text(names: NameIndex, text: str) -> Floats:
    return _holding(names, [(names.vocabulary.exactly(text), 1)])


def _holding(names: NameIndex, readings: list[tuple[range, float]]) -> Floats:
    """For each course, the surest of the readings that it holds. A reading is a range of the vocabulary."""
    found = np.zeros(len(names.titles), np.float32)
    for places, sureness in readings:
        rows, weights = names.holders(places)
        np.maximum.at(found, rows, weights * np.float32(sureness))
    return found
