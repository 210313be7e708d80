"""Some catalogues name a course of the same subject by its number alone: "Requisites: courses 32, 33"."""

import re

from coursewise.requirements.codes import ENDS_A_CODE
from coursewise.requirements.names import Names
from coursewise.requirements.passage import Passage

_NUMBER = r"[0-9]{1,5}[A-Z]{0,2}\b"
_LEAD_IN = r"^|(?:req|concur)[a-z()]*: ?|\b(?:courses?|either|one of|completion of|(?:better|credit) in) "
_BARE_NUMBERS = re.compile(rf"(?i:{_LEAD_IN})\(?({_NUMBER})(?:(?:,? (?:and |or )|, |/){_NUMBER})*")
_TITLED = re.compile(rf"(?<=[Cc]ompletion of )(?:[A-Z]\w* ){{1,6}}\(({_NUMBER})\)")  # "completion of Thesis A (4951)"
_AS_A_FIGURE = re.compile(r" ?(?:[%+–-]|[.,][0-9]|[^\x00-\x7f。、或和])|(?<=^[0-9])[.)] ")  # "60%", "3.0", "1. A"
_NUMBER_BEGINS = re.compile(r"[0-9](?<![^ (:][0-9])")  # most texts have none, and are spared the slower search


def with_own_subject(passage: Passage, course: str, names: Names) -> str:
    """The text, with the course's subject before each list of bare numbers that begins with one of its courses."""
    masked, pieces, at = passage.masked, [], 0
    for numbers in _BARE_NUMBERS.finditer(masked) if _NUMBER_BEGINS.search(masked) else ():
        ends = ENDS_A_CODE.match(masked, numbers.end()) and not _AS_A_FIGURE.match(masked, numbers.end())
        subject = names.subject_of(course) if ends else ""
        if subject and names.resolve(subject + numbers[1]) not in (None, course):
            pieces += [passage.written(at, numbers.start(1)), subject]
            at = numbers.start(1)

    def coded(titled: re.Match[str]) -> str:
        code = names.subject_of(course) + titled[1]
        return titled[0] if code == titled[1] or names.resolve(code) in (None, course) else code

    text = "".join(pieces) + passage.written(at, len(masked)) if pieces else passage.text
    return _TITLED.sub(coded, text) if "ompletion of" in text else text
