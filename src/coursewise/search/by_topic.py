"""Find the courses about a topic: those that hold its words, and those that the catalogue places among them."""

from typing import NamedTuple

import numpy as np

from coursewise.data.arrays import Bools, Floats, Offsets, unit_rows
from coursewise.search.corpus import Corpus
from coursewise.search.query import Query
from coursewise.text.index import TextIndex

_MOST_OF_IT, _ALL_OF_IT = 2 / 3, 0.999  # of a query's weight
_BY_PIECES = 0.3  # so that "chemical" counts a little for "chemistry"
_FEWEST_SEEDS, _SEEDS, _NEIGHBOURS, _RESCORED = 3, 20, 30, 300
_BY_STRUCTURE = 0.7  # against the words
_CLOSE = 0.5  # the cosine to the topic that a course without its words needs
_FAINT = 0.15  # of the best score
_BY_ENCODER = 0.7  # against the words
_ENCODER_ANSWERS, _ENCODER_IS_SURE = 0.1, 0.3  # of the way from gibberish to a perfect match
_FAR = 0.2  # of the encoder's best cosine


class TopicMatch(NamedTuple):
    scores: Floats  # from 0 to 1
    direct: Bools  # it holds every word, or the encoder is sure of it


def match_topic(corpus: Corpus, query: Query, in_a_title: bool, typed: str) -> TopicMatch:
    """`in_a_title` says whether any title has a word of the query, which makes that word a subject here."""
    text, space, visible = corpus.text, corpus.text.lexicon.space, corpus.visible
    held = np.zeros(len(visible), np.float32)
    for term, share in zip(query.sought.tolist(), query.shares, strict=True):
        np.add.at(held, space.postings.row(term)[0], share)
    held *= visible
    if held.any() and _is_answered(corpus, query, held, in_a_title, typed):
        cosines = space.cosines(query.terms, unit_rows(space.weights[query.terms]))
        scores = np.sqrt(cosines) * (held + _BY_PIECES) * visible
        scores /= scores.max()
    else:
        scores = held = np.zeros_like(held)
    direct, confidence = held > _ALL_OF_IT, float(held.max())
    is_subject = int(np.count_nonzero(held > 0)) >= _FEWEST_SEEDS - in_a_title  # one course does not make a topic
    if text.encoding and query.words:
        sureness, cosines = (visible * each for each in text.encoding.match(typed))
        if sureness.max() >= _ENCODER_ANSWERS and cosines.max() > 0:
            meaning = np.sqrt(((cosines / cosines.max() - _FAR) / (1 - _FAR)).clip(0))
            scores = (1 - _BY_ENCODER) * confidence * scores + _BY_ENCODER * meaning
            direct, confidence, is_subject = direct | (sureness >= _ENCODER_IS_SURE), 1, True
    if not scores.any():
        return TopicMatch(scores, direct)
    scores = _widened(text, scores / scores.max()) if is_subject else scores * (held > 0)
    scores *= np.float32(min(confidence, 1) / scores.max()) * (direct | (scores >= _FAINT * scores.max()))
    return TopicMatch(scores[text.homes] * visible, direct[text.homes] & visible)


def _is_answered(corpus: Corpus, query: Query, held: Floats, in_a_title: bool, typed: str) -> bool:
    """Whether the best match is more than a course that mentions a part of the query in passing."""
    if in_a_title or query.is_sentence:
        return bool(query.known_share >= 0.5 or held.max() >= _MOST_OF_IT)
    if query.loose_pairs and len(typed.split()) == 1:  # one Chinese term, which the segmenter cut up
        return len(corpus.saying_together(np.flatnonzero(held > _ALL_OF_IT), query.loose_pairs)) > 0
    return bool(held.max() >= _MOST_OF_IT)


def _widened(text: TextIndex, scores: Floats) -> Floats:
    """Pseudo-relevance feedback: the best matches mark a place in the catalogue, and the courses there gain."""
    best = _best(scores, _RESCORED)
    seeds, weights = text.vectors[best[:_SEEDS]], scores[best[:_SEEDS]] ** 2
    centre = unit_rows(weights @ seeds)
    centre = unit_rows(weights * (seeds @ centre).clip(0) @ seeds)  # again, without the seeds that stand apart
    rows = np.unique(np.concatenate([best, *(text.neighbours.row(row)[0][:_NEIGHBOURS] for row in best[:_SEEDS])]))
    closeness = text.vectors[rows] @ centre
    gains = _BY_STRUCTURE * closeness**2 * (closeness > np.where(scores[rows] > 0, 0, _CLOSE))
    widened = (1 - _BY_STRUCTURE) * scores
    widened[rows] += gains
    return widened


def _best(scores: Floats, count: int) -> Offsets:
    rows = np.flatnonzero(scores > 0)
    if len(rows) > count:
        rows = rows[scores[rows] >= np.partition(scores[rows], -count)[-count]]
    return rows[np.argsort(-scores[rows], kind="stable")[:count]]
