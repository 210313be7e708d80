"""Reads one prerequisites cell."""

from coursewise.data.prerequisites.logic import Course, all_of
from coursewise.data.prerequisites.names import Names, half_width
from coursewise.data.prerequisites.requirement import Requirement


def parse(text: str, names: Names) -> Requirement:
    mentions = names.mentions(half_width(text))
    return Requirement(all_of(Course(mention.course) for mention in mentions if mention.certain))
