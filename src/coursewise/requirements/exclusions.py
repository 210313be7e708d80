"""Reads sentences that deny credit for one course to those who have another, keeping the direction."""

import re
from functools import lru_cache
from typing import NamedTuple

OWNER = -1  # in place of a mention: the course whose text this is

# Up to the end of a sentence, or to a semicolon that does not merely separate the courses of a list.
_CLAUSE = re.compile(r"(?:[^.;。\n]+|\.(?=[0-9a-z])|(?<=[#:)])[;\n](?=\W{0,3}(?:or |and )?#\W{0,2}(?:[;.\n]|$)))+")
_COURSE = re.compile(r"(?i)[#§]|\bthis (?:course|subject|module|unit|class|paper)\b|本课程?|此课程?")
_MAY_EXCLUDE = re.compile("not|credit|[ex]clu|one of|incomp|anti|restriction|closed|unable|never|inelig|n't|[不只互]")
_NOT = r"(?:not|cannot|can't|unable|never|ineligible)"
_DENIAL = re.compile(
    rf"(?i)\b{_NOT}\b[^#]{{0,45}}?\b(?:credit(?:ed)?(?!/)|taken?|enrol+|register|repeat|count(?:ed)?)\b"
    rf"|\bcredits?\b[^,#]{{0,25}}?\b{_NOT}\b|\bnot be (?:given|granted|awarded)"
    r"|\b(?:no|zero units of) (?:\w+ )?credit\b"
    r"|\bnot (?:open|available|permitted|for)\b|\bclosed to\b|\bmust not have\b"
    r"|不(?:得|能|可以?|允许|予)再?[^#,]{0,6}?(?:选|修|学分)|不(?:重复)?(?:计|认定)[^#]{0,4}学分|不(?:得|能|可)(?=与)"
)
_HAVING = re.compile(
    r"(?i)\b(?:if|after|who(?:se)?|having|already|(?:students?|those|anyone) (?:with|holding|presenting)|have)\b"
    r"|已经?(?:修|选|获|学|通过)|[修学]读?过"
)
_ONLY_ONE = re.compile(
    r"(?i)\b(?:credit (?:will|may|can|is|granted|given)|(?:may|can|will|cannot) (?:\w+ ){1,3}credit"
    r"|credit(?= for only))"
    r"\b[^#]{0,40}?\b(?:for|to) (?:only |at most |(?:no )?more than )?one\b(?! (?:year|term|sem))"
    r"|\b(?:only|at most|no more than) one of\b(?=.*\b(?:credit|count|may be taken|can be taken))"
    r"|\b(?:take|count) only one of|\b(?:are|is) mutually exclusive(?! with)|只能(?:选|修|计)[^#]{0,4}一门|(?<=#)互斥"
)
_EITHER = re.compile(r"(?i)\bcredit\b[^#]{0,30}?(?<!not )(?<!not be )\b(?:granted|given) for (?:either )?# (or)\b")
_CONFLICT = re.compile(
    r"(?i)\b(?:duplicates? credit (?:with|of)|(?:mutually exclusive|incompatible|credit-excluded) with|excludes"
    r"|precludes(?: (?:additional )?credit (?:for|in))?|anti-?req(?:uisite)?s?(?: to)?|exclusions?|restrictions?:)"
    r"(?= ?\(?#)|与(?=[^,]*#[^#,]{0,9}互斥)"
)
_PAIR = re.compile(r"(?i)(?:#|this \w+|本课程?)[^,]*?(\b(?:and|with|in addition to)\b|[和与及])")
_LIFTED = re.compile(r"(?i)[^#]*\b(?:without|unless|until)\b")  # "may not enrol without #" is a prerequisite
# A denial that can be lifted, is partial, or is about one topic or several courses together, bars nothing outright.
_QUALIFIED = re.compile(
    r"(?i)\b(?:unless|until|without|before|prior to|together|more than (?!one)|maximum|(?:sub)?titles?|topics?"
    r"|(?:not|\w+n't) (?:yet |previously )?(?:taken|completed|passed|had)|who (?:do not|lack)"
    r"|satisf\w+|required|prerequisites?|replace|except|but (?:can|may)"
    r"|not duplicate)\b|# ?\+ ?#|未修|没有?修|除非"
)
_SAME_TERM = re.compile(r"(?i)concurrent|simultaneous|same (?:time|term|semester|as)|conjunction|同一?学期")
_FOR_GOOD = re.compile(r"(?i)credit|\b(?:after|previous|later|subsequent|completed|passed|have taken)")

Places = tuple[int, ...]  # among a text's mentions, or `OWNER`


class Exclusion(NamedTuple):
    start: int
    stop: int
    bars: list[tuple[Places, Places]]  # credit for any course on the left bars each one on the right


@lru_cache(maxsize=1024)
def find_exclusions(masked: str) -> tuple[Exclusion, ...]:
    """Each clause that speaks of denying credit, even if it turns out to bar nothing."""
    exclusions = []
    for found in _CLAUSE.finditer(masked):
        if "#" not in found[0] or not _MAY_EXCLUDE.search(found[0].lower()):
            continue
        cues = (pattern.search(masked, *found.span()) for pattern in (_CONFLICT, _ONLY_ONE, _EITHER, _DENIAL))
        if (cue := next(filter(None, cues), None)) and not _LIFTED.match(masked, cue.start(), found.end()):
            clause = _Clause(masked, _own_start(found, cue.start()), _own_stop(found, cue.start()))
            exclusions.append(Exclusion(clause.start, clause.stop, clause.bars(cue)))
    return tuple(exclusions)


def _own_start(clause: re.Match[str], cue: int) -> int:
    """Where the exclusion begins, since a requirement may come first: "#, but not open to students with #"."""
    before, after = clause.string[clause.start() : cue], clause.string[cue : clause.end()]
    about_holders = _HAVING.search(before) and "must have" not in before.lower()
    refers_back = "#" not in after and "both" in after  # "It is identical to #, and students may not take both"
    joint = re.search(r"(?i)(?:[,(]|\b(?:and|but)\b)[^#]*$", before)
    return clause.start() + (joint.start() if joint and "#" in before and not about_holders and not refers_back else 0)


def _own_stop(clause: re.Match[str], cue: int) -> int:
    """An exclusion that begins inside a bracket ends with it."""
    depth = 0
    for bracket in re.finditer(r"[()]", clause.string[cue : clause.end()]):
        if (depth := depth + (1 if bracket[0] == "(" else -1)) < 0:
            return cue + bracket.start()
    return clause.end()


class _Clause(NamedTuple):
    masked: str
    start: int
    stop: int

    def bars(self, cue: re.Match[str]) -> list[tuple[Places, Places]]:
        text = self.masked[self.start : self.stop]
        if _QUALIFIED.search(text) or (_SAME_TERM.search(text) and not _FOR_GOOD.search(text)):
            return []
        if cue.re is _CONFLICT or cue.re is _EITHER:
            return _mutual(*self._split(cue.start(cue.lastindex or 0)))
        if cue.re is _ONLY_ONE:
            return self._each_other()
        if having := _HAVING.search(self.masked, self.start, self.stop):
            if "both #" in self.masked[having.end() : cue.start() if having.start() < cue.start() else self.stop]:
                return []  # only the two together bar it
            if having.start() < cue.start():
                return [self._split(cue.start())]  # "Students who took # may not take #"
            barred, barring = self._split(having.start())  # "No credit for # if # was taken"
            return [(barring, barred)]
        first = _COURSE.search(self.masked, self.start, self.stop)
        if (
            first
            and (pair := _PAIR.match(self.masked, first.start(), self.stop))
            and "#" in text[pair.end() - self.start :]
        ):
            return _mutual(*self._split(pair.start(1)))  # "No credit for both # and # or #"
        if re.search(r"(?i)\bboth\b|#,? and #|与", text):
            return self._each_other()
        return [(self._courses(self.start, self.stop), (OWNER,))]

    def _each_other(self) -> list[tuple[Places, Places]]:
        """Between the items of a list, but not within one: "#/#" and "# or both # and #" name halves of a course."""
        ends = [found.end() for found in _COURSE.finditer(self.masked, self.start, self.stop)]
        ends = [end for end in ends if not self.masked.startswith(("/#", "-#"), end)]
        if re.search(r"# or (?:both )?# and #|\bor both #|# and #,? or #", self.masked[self.start : self.stop]):
            ends = [end for end in ends if end == ends[-1] or self.masked.startswith((" or ", ", or "), end)]
        if len(ends) < 2:
            return _mutual(self._courses(self.start, self.stop), (OWNER,))
        items = zip([self.start, *ends], ends[:-1], strict=False)
        return [
            bar for start, end in items for bar in _mutual(self._courses(start, end), self._courses(end, self.stop))
        ]

    def _split(self, at: int) -> tuple[Places, Places]:
        return self._courses(self.start, at) or (OWNER,), self._courses(at, self.stop) or (OWNER,)

    def _courses(self, start: int, stop: int) -> Places:
        place = self.masked.count("#", 0, start) + self.masked.count("§", 0, start)
        courses = []
        for found in _COURSE.finditer(self.masked, start, stop):
            courses.append(place if found[0] in "#§" else OWNER)
            place += found[0] in "#§"
        return tuple(courses)


def _mutual(one: Places, other: Places) -> list[tuple[Places, Places]]:
    return [(one, other), (other, one)]
