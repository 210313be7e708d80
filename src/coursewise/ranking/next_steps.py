"""What follows each course by the catalogue alone: its like, what builds on it, and the next in its subject."""

from dataclasses import replace

import numpy as np
import polars as pl

from coursewise.curriculum.curriculum import Curriculum
from coursewise.curriculum.outline import Outline
from coursewise.data.arrays import Bools, Offsets, owners_of, pair_keys, spans
from coursewise.data.links import Links
from coursewise.data.rows import links_from
from coursewise.data.strongest import summed
from coursewise.signals.base import CatalogueSources

# What each adds to a text similarity of up to 1.
_BUILDS_ON, _SAME_SUBJECT, _NEEDED_WITH = 0.35, 0.2, 0.12
# Factors on a link.
_OTHER_SUBJECT, _ALTERNATIVE = 0.6, 0.25
_SERVICE, _FEWEST_SERVED = 0.4, 3  # on a likeness to other subjects, where this many of their courses require one
_BEHIND = 0.05  # to a course that resembles the taken one by being its prerequisite, or by covering the same ground
_CORE = 0.25  # what each doubling of the courses that require one adds to its weight
_NEARLY_THE_SAME = 0.7  # a text similarity
_A_YEAR = 12  # courses of one subject and year that each course is linked to


def content_links(sources: CatalogueSources, curriculum: Curriculum, outline: Outline) -> Links:
    """The first stage of the `content` method. Courses that many require are the core of a subject, and weigh more."""
    count, alike = len(outline.levels), sources.content.resembles
    core = (1 + _CORE * np.log2(1 + outline.dependants)).astype(np.float32)
    owners = owners_of(alike.starts)
    same_subject = outline.subjects[owners] == outline.subjects[alike.targets]
    factors = np.where(same_subject, core[alike.targets], np.float32(_OTHER_SUBJECT))
    factors[~same_subject & _serves_other_subjects(curriculum, outline)[owners]] *= _SERVICE
    # A placeholder's text is about its format, so only its subject says what should follow.
    factors[outline.placeholders[owners] & (outline.subjects[owners] >= 0)] = 0
    named = curriculum.pairs
    own_subject = outline.subjects[named["one"].to_numpy()] == outline.subjects[named["row"].to_numpy()]
    named = named.filter(~pl.col("both") | pl.Series(own_subject))  # what opens more of a course's own subject
    named = named.group_by("one", "other").agg(pl.col("both").mean() >= 0.5).sort("one", "other")
    one, other, both = (column.to_numpy() for column in named)
    stated = summed(
        sources.leads_to.scaled(_BUILDS_ON),
        _next_in_subject(outline).scaled(_SAME_SUBJECT),
        links_from(one[both], other[both], np.full(both.sum(), _NEEDED_WITH, np.float32), count),
    )
    links = summed(
        replace(alike, weights=alike.weights * factors), replace(stated, weights=stated.weights * core[stated.targets])
    )
    keys, requires = pair_keys(owners_of(links.starts), links.targets), curriculum.requires
    later, earlier = owners_of(requires.starts), requires.targets
    # "A or B" makes no alternatives of the two where B builds on A.
    alternatives = np.setdiff1d(pair_keys(one[~both], other[~both]), pair_keys(earlier, later))
    covered = np.setdiff1d(_overlapping(curriculum, outline), pair_keys(earlier, later))
    behind = np.append(pair_keys(later, earlier), covered)
    lowered = pl.Series(keys).is_in(pl.Series(np.append(alternatives, behind)).implode()).arg_true().to_numpy()
    links.weights[lowered] *= np.where(np.isin(keys[lowered], behind), _BEHIND, _ALTERNATIVE)
    return links


def _serves_other_subjects(curriculum: Curriculum, outline: Outline) -> Bools:
    """Students of every subject take such a course, as in writing, so it says little about their interests."""
    later, earlier, count = owners_of(curriculum.requires.starts), curriculum.requires.targets, len(outline.subjects)
    outside = outline.subjects[later] != outline.subjects[earlier]
    from_outside, in_all = np.bincount(earlier[outside], minlength=count), np.bincount(earlier, minlength=count)
    return np.asarray((from_outside >= _FEWEST_SERVED) & (2 * from_outside > in_all))


def _overlapping(curriculum: Curriculum, outline: Outline) -> Offsets:
    """The keys of pairs that both bar a third course, and so cover its ground.

    Within one subject, such a pair is often the two halves of that course, and is left out.
    """
    barred = curriculum.bars.select(curriculum.groups)
    rows = owners_of(barred.starts)
    table = pl.DataFrame({"row": rows, "subject": outline.subjects[rows], "barred": barred.targets})
    pairs = table.join(table, on="barred").filter(pl.col("subject") != pl.col("subject_right"))
    return pair_keys(pairs["row"].to_numpy(), pairs["row_right"].to_numpy())


def _next_in_subject(outline: Outline) -> Links:
    """Each course to a few of its subject from its own year of study and the next, the most required first."""
    years, placed = np.floor(outline.levels), (outline.subjects >= 0) & ~np.isnan(outline.levels)
    keys = outline.subjects * 100.0 + years
    table = pl.DataFrame({"key": keys, "by": -outline.dependants}).with_row_index("row")
    table = table.filter(placed & ~outline.placeholders).sort("key", "by", "row")
    table = table.group_by("key", maintain_order=True).head(_A_YEAR)
    first, stop = np.searchsorted(table["key"].to_numpy(), [keys, (outline.subjects + 1) * 100.0])
    starts, at = spans(first, np.where(placed, np.clip(stop - first, 0, 2 * _A_YEAR), 0))
    links = Links(starts, table["row"].to_numpy()[at].astype(np.int32), np.ones(len(at), np.float32))
    return links.keep(links.targets != owners_of(starts))


def find_rivals(neighbours: Links, curriculum: Curriculum) -> Links:
    """Each course to those that say nearly the same, or cannot be taken with it. Its targets are groups."""
    groups, alike = curriculum.groups, neighbours.keep(neighbours.weights >= _NEARLY_THE_SAME)
    barred = curriculum.bars.select(groups)
    rows = np.concatenate([owners_of(alike.starts), owners_of(barred.starts)])
    targets = np.concatenate([groups[alike.targets], barred.targets])
    return links_from(rows, targets, np.ones(len(rows), np.float32), len(groups))
