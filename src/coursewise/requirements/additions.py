"""Whether a change to a catalogue leaves the requirements of its earlier courses as they were."""

import polars as pl

from coursewise.requirements.credits import stated_credits
from coursewise.requirements.evidence import Inquiry
from coursewise.requirements.logic import Course, all_of
from coursewise.requirements.parser import parse
from coursewise.requirements.renaming import MOST_CHANGED, find_renaming, folded_sources
from coursewise.requirements.sources import Sources, source_table, sources_in
from coursewise.requirements.texts import NO_EVIDENCE, Texts


def only_adds_plain_rules(before: pl.DataFrame, after: pl.DataFrame, edited: list[int]) -> bool:
    """Whether every earlier text reads as it did, and each new course at most requires a list of known ones.

    `after` has the courses of `before`, of which the `edited` rows differ, and then the new ones. Equivalents are not
    compared. Any other kind of rule is evidence of how to read the rest, or is read with the help of such evidence.
    """
    old, new, size = Texts(before), Texts(after), len(before)
    if len(after) - size > MOST_CHANGED or not stated_credits(before).equals(stated_credits(after).head(size)):
        return False
    earlier, sources = source_table(before, old.names), source_table(after, new.names)
    if edited and not earlier[edited].equals(sources[edited]):
        return False
    if old.names is new.names:  # no course is new or renamed
        return True
    if not all(_is_plain(course, own, new) for course, own in sources_in(sources[size:]).items()):
        return False
    if (renaming := find_renaming(old.names, new.names)) is None:
        return False
    in_doubt = renaming.bears_on(folded_sources(earlier)["text"]) | earlier["course_id"].is_in(renaming.recoded)
    new_ids = set(after["course_id"][size:])
    return all(
        _reads_alike(course, own, old, new, new_ids) for course, own in sources_in(earlier.filter(in_doubt)).items()
    )


def _is_plain(course: str, sources: Sources, texts: Texts) -> bool:
    stated = texts.statements(course, sources)
    if stated.bars or stated.corequisites or stated.alongside or any(sources.corrections):
        return False
    inquiry = Inquiry(NO_EVIDENCE)
    for text in stated.prerequisites:
        read = parse(texts.passage(text), inquiry)
        are_known = all(texts.names.resolve(one) == one for one in read.courses)
        is_a_list = are_known and read.logic == all_of(map(Course, read.courses))
        if not is_a_list or read.corequisites or read.open_by_schooling:
            return False
    return not inquiry.answers


def _reads_alike(course: str, sources: Sources, old: Texts, new: Texts, new_ids: set[str]) -> bool:
    def names_the_same(text: str) -> bool:
        named = new.listed(text)
        return old.passage(text) == new.passage(text) and old.listed(text) == named and new_ids.isdisjoint(named)

    stated = new.statements(course, sources)
    texts = (*stated.prerequisites, *stated.corequisites, *stated.alongside, *filter(None, sources.corrections))
    barring = (one for pair in stated.bars for one in pair)
    return stated == old.statements(course, sources) and new_ids.isdisjoint(barring) and all(map(names_the_same, texts))
