"""Read free text into the catalogue's own terms."""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from coursewise.data.arrays import Bools, Floats, Ints
from coursewise.search.speller import Speller
from coursewise.text.lexicon import Lexicon
from coursewise.text.pipeline import Pipeline, is_chinese
from coursewise.text.space import TermSpace
from coursewise.text.tally import CHARACTER, PHRASE, PIECES, terms_of

_MOST_WORDS = 100
_LONG_BEGINNING = 7  # letters
_PHRASE_SHARE = 0.5  # of its weight, so that a course with both words apart is still a fair match
# How people say what they want. Such a word counts only in a phrase that some title has, as in "social class".
_ASKING = """
    able aim become beginner best better career class course curious dream enjoy fascinated find fond get go good great
    help hope improve interested job keen know lesson like look love make need new please really something start
    take tell thing try understand want wish
    想 想学 想要 想当 想做 学 学会 学好 喜欢 爱 感兴趣 兴趣 好奇 课程 课 了解 知道 希望 打算 准备 提高 提升 从事
    成为 一名 方面 相关 知识 推荐 入门 零基础 平时 以后 将来
"""
# These ask too, except straight after a subject, as in "machine learning".
_ASKING_ALONE = "learn plan study think work 学习 工作"
_CHINESE_OPENING = re.compile("我(?:想要?|要|爱|喜欢)(?:学习?|[读当做看])?")  # the segmenter would take it for a word


@dataclass(frozen=True)
class Query:
    words: tuple[str, ...]  # those that name the subject, as the catalogue spells them
    stems: tuple[str, ...]  # how they begin
    terms: Ints  # those that the lexicon has, with phrases and pieces of words
    sought: Ints  # the words and phrases that a course should hold
    shares: Floats  # of each of `sought` in the query; the rest of 1 goes to words that no course holds
    unknown: tuple[str, ...]  # as they were typed
    known_share: float  # of `words`
    is_sentence: bool  # rather than a term, so that no course need hold most of it
    loose_pairs: tuple[tuple[str, str], ...]  # how neighbouring words begin, where no title has them as a phrase
    corrected: tuple[str, ...]  # of `words`


def read_query(text: str, lexicon: Lexicon, speller: Speller, visible: Bools) -> Query:
    pipeline, space = lexicon.pipeline, lexicon.space
    asking, asking_alone = (_stems_of(pipeline, listed) for listed in (_ASKING, _ASKING_ALONE))
    typed = pipeline.words(_CHINESE_OPENING.sub(" ", text))[:_MOST_WORDS]
    topical = [at for at, stem in enumerate(pipeline.stems(typed)) if stem and stem not in asking | asking_alone]
    words, corrected = speller.respelt(typed, topical)

    stems = pipeline.stems(words)
    phrases = [f"{PHRASE}{first} {second}" for first, second in pairwise(stems)]
    parts = [terms_of(word, stem) for word, stem in zip(words, stems, strict=True)]
    numbers = {term: _number(space, term, visible) for term in {*phrases, *(term for part in parts for term in part)}}
    joined = [False, *(numbers[phrase] >= 0 for phrase in phrases), False]  # to the word before
    meaningful = [at for at, stem in enumerate(stems) if stem]
    kept = [
        at
        for at in meaningful
        if at in topical or joined[at] or joined[at + 1] or (stems[at] in asking_alone and at - 1 in topical)
    ]
    kept = kept or meaningful  # a text that is all asking stays as it is
    terms = [*(term for at in kept for term in parts[at]), *(phrase for phrase in phrases if numbers[phrase] >= 0)]

    # What the segmenter leaves as single characters is mostly debris, unless the query is little more than that.
    lone = [at for at in kept if len(words[at]) == 1 and is_chinese(words[at])]
    if len(kept) == len(lone) <= 2:
        wanted = {at: [CHARACTER + words[at]] for at in lone}
    else:
        wanted = {at: _whole_words(parts[at], numbers) for at in kept if at not in lone}
    sought = [*(term for some in wanted.values() for term in some), *(term for term in terms if term[0] == PHRASE)]
    places, shares = _shares({term: numbers[term] for term in sought}, space)
    unknown = [at for at, some in wanted.items() if numbers[some[0]] < 0]
    begun = {at: _beginning(words[at].lower(), stems[at].lower()) for at in wanted}
    return Query(
        words=tuple(words[at] for at in wanted),
        stems=tuple(stem for at, stem in begun.items() if at in topical or not topical),
        terms=np.array(sorted({numbers[term] for term in terms} - {-1}), np.int32),
        sought=places,
        shares=shares,
        unknown=tuple(dict.fromkeys(typed[at] for at in unknown)),
        known_share=sum(_known_part(some, numbers) for some in wanted.values()) / max(len(wanted), 1),
        is_sentence=len(wanted) - len(unknown) >= 2 and len(wanted) < len(words),
        loose_pairs=tuple((begun[at - 1], begun[at]) for at in wanted if at - 1 in wanted and not joined[at]),
        corrected=tuple(words[at] for at in corrected if at in wanted and at not in unknown),
    )


def _number(space: TermSpace, term: str, visible: Bools) -> int:
    """-1 for a term that no course holds, or only hidden ones do."""
    number = space.number(term)
    return number if number >= 0 and any(visible[row] for row in space.postings.row(number)[0]) else -1


def _beginning(word: str, stem: str) -> str:
    """The stem without the ending that a stemmer may give it, as in "chemistri"."""
    return stem if word.startswith(stem) else stem[:-1]


@lru_cache(maxsize=8)
def _stems_of(pipeline: Pipeline, listed: str) -> set[str]:
    return set(pipeline.stems(listed.split())) - {""}


def _whole_words(terms: list[str], numbers: dict[str, int]) -> list[str]:
    """A word, and the known words inside it. They replace an unknown word if they make it up, as in 数据分析."""
    whole, known = terms[0], [term for term in terms[1:] if numbers[term] >= 0]
    inner = [term for term in known if term[0] not in PIECES]
    if numbers[whole] >= 0:
        return [whole, *inner]
    if set("".join(inner)) == set(whole):
        return inner
    return [whole, *inner, *(term for term in known if len(term) > _LONG_BEGINNING and term[0] in PIECES)]


def _known_part(terms: list[str], numbers: dict[str, int]) -> float:
    """1 for a known word, and a half for one with a known part: 程序 in 程序员, "veterin" in "veterinarian"."""
    return 1 if numbers[terms[0]] >= 0 else 0.5 * (len(terms) > 1)


def _shares(numbers: dict[str, int], space: TermSpace) -> tuple[Ints, Floats]:
    """The known terms, and each one's share of the weight of all."""
    places = np.array(list(numbers.values()), np.int32)
    rarest = np.log(len(space.rows) + 1)
    shares = np.array([space.weights[place] if place >= 0 else rarest for place in places], np.float32)
    shares[[term[0] == PHRASE for term in numbers]] *= _PHRASE_SHARE
    return places[places >= 0], shares[places >= 0] / max(shares.sum(), 1e-9)
