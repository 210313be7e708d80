"""Stop words for the courses of a catalogue that are not in its set language.

Left in, "de" and "la" would be what every two Spanish courses of an English catalogue have most in common.
"""

import logging
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from itertools import chain

import polars as pl

from coursewise.text.pipeline import FUNCTION_WORDS, Pipeline

_SAMPLE, _OPENING = 3000, 400  # courses, and characters of each
_FEWEST = 3  # distinct stop words that tell a course's language, and courses that make it count
_LONGEST = 5  # letters; the published lists' longer words often name subjects

logger = logging.getLogger(__name__)


def with_other_languages(pipeline: Pipeline, courses: pl.DataFrame) -> Pipeline:
    openings = courses.select(pl.concat_str("title", "description", separator=" ").str.head(_OPENING)).to_series()
    openings = openings.filter(~openings.str.contains(r"\p{Han}")).gather_every(len(courses) // _SAMPLE + 1)
    texts = defaultdict(list)
    for opening in openings:
        words = {word for word in pipeline.words(opening.lower()) if len(word) > 1}
        if language := _language_of(words, pipeline.language):
            texts[language].append(words)
    at_home = Counter(chain.from_iterable(texts.pop(pipeline.language, [])))

    stop_words = set()
    for language, foreign in texts.items():
        if len(foreign) < _FEWEST:
            continue
        uses = Counter(chain.from_iterable(foreign))
        listed = (word for word in uses if language in _listed().get(word, ()))
        stop_words |= {word for word in listed if uses[word] > max(1, at_home[word])}
        if 2 * len(foreign) > min(len(courses), _SAMPLE):
            logger.info("Much course text seems to be in %r. Set text.language=%s to stem it.", language, language)
    return replace(pipeline, stop_words=(*pipeline.stop_words, *sorted(stop_words)))


def _language_of(words: set[str], home: str) -> str | None:
    """None if the words do not tell."""
    votes = Counter(chain.from_iterable(filter(None, map(_listed().get, words))))
    at_home = votes.pop(home, 0)
    count, language = max(zip(votes.values(), votes, strict=True), default=(0, ""))
    if count >= max(_FEWEST, len(words) / 8, 2 * at_home):
        return language
    return home if at_home >= 2 else None


@cache
def _listed() -> dict[str, list[str]]:
    """The languages in which each short word is a stop word."""
    from stopwordsiso import langs, stopwords

    listed = defaultdict(list)
    for language in langs():
        for word in FUNCTION_WORDS if language == "en" else stopwords(language):
            if len(word) <= _LONGEST:
                listed[word].append(language)
    return dict(listed)
