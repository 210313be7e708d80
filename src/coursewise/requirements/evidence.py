"""What the rest of a catalogue shows about two courses, where the wording of a cell leaves their relation open."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from coursewise.requirements.logic import Course, Gate, Logic, courses_in

# Two ids of one number: a lecture and its laboratory (6A, 6L), or the two terms of a year's course (323D1, 323D2).
_TWO_PARTS = re.compile(r"(.*[0-9])(?:[A-K]?\n\1[A-K]?L|([A-Z])1\n\1\2(?:2))")
_VARIANTS = ("H", "R", "E", "W")  # honours, remote, enriched and writing versions of a course


@dataclass
class Evidence:
    equivalents: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    barred_by: Mapping[str, set[str]] = field(default_factory=dict)
    credits: Mapping[str, float] = field(default_factory=dict)
    _choices: dict[str, set[int]] = field(default_factory=dict)  # the choices that offer each course
    _corequisites: set[tuple[str, str]] = field(default_factory=set)

    def learn(self, course: str, logic: Logic[str], corequisites: Logic[str]) -> None:
        """Take note of a rule whose wording is plain."""
        if corequisites:
            self._corequisites.update((course, other.key) for other in courses_in(corequisites))
        for choice in _choices_in(logic):
            for part in choice.parts:
                if isinstance(part, Course):
                    self._choices.setdefault(part.key, set()).add(id(choice))

    def rivals(self, one: str, other: str) -> bool:
        """Whether nobody can have both: they bar each other, or are one course under two names."""
        mutual = one in self.barred_by.get(other, ()) and other in self.barred_by.get(one, ())
        return mutual or other in self.equivalents.get(one, ())

    def alternatives(self, one: str, other: str) -> bool:
        """Whether they are rivals, versions of one course (CSE 100 and CSE 100R), or a choice in another rule."""
        versions = one.removeprefix(other) in _VARIANTS or other.removeprefix(one) in _VARIANTS
        chosen = one in self._choices and not self._choices[one].isdisjoint(self._choices.get(other, ()))
        return versions or chosen or self.rivals(one, other)

    def companions(self, one: str, other: str) -> bool:
        """Whether they are taken together: each is the other's corequisite, or they are two parts of one course."""
        mutual = (one, other) in self._corequisites and (other, one) in self._corequisites
        return mutual or bool(_TWO_PARTS.fullmatch(f"{one}\n{other}"))

    def credits_of(self, course: str) -> float:
        return self.credits.get(course, 0)


@dataclass
class Inquiry:
    """The questions that one reading puts to the evidence. The reading stands as long as their answers do."""

    evidence: Evidence
    answers: dict[tuple[str, ...], float] = field(default_factory=dict)  # by `Evidence` method and its arguments
    guessed: bool = False  # a list allows two readings, and the evidence does not settle it

    def stands(self, evidence: Evidence) -> bool:
        return all(getattr(evidence, name)(*courses) == answer for (name, *courses), answer in self.answers.items())

    def rivals(self, one: Logic[str], other: Logic[str]) -> bool:
        return bool(self._ask("rivals", one, other))

    def alternatives(self, one: Logic[str], other: Logic[str]) -> bool:
        return bool(self._ask("alternatives", one, other))

    def companions(self, one: Logic[str], other: Logic[str]) -> bool:
        return bool(self._ask("companions", one, other))

    def courses_for(self, credits: float, options: list[Logic[str]]) -> int:
        """The fewest of the options that could give so many credits; 1 where the catalogue has no credits."""
        most = max((self._ask("credits_of", option) for option in options), default=0)
        return max(int(credits // most), 1) if most else 1

    def _ask(self, name: str, *about: Logic[str]) -> float:
        courses = [logic.key for logic in about if isinstance(logic, Course)]
        if len(courses) < len(about):
            return False
        answer: float = getattr(self.evidence, name)(*courses)
        self.answers[(name, *courses)] = answer
        return answer


def _choices_in(logic: Logic[str]) -> Iterator[Gate[str]]:
    if isinstance(logic, Gate):
        if logic.need == 1:
            yield logic
        for part in logic.parts:
            yield from _choices_in(part)
