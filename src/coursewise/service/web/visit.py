"""One request for a page: the model, the learner's record, and the part of the profile that makes sense with them."""

from collections.abc import Iterable, Mapping
from functools import cache, cached_property, partial
from typing import Any, Self

from fastapi import Request, Response

from coursewise.curriculum.conditions import check_eligibility
from coursewise.data.histories import Histories
from coursewise.data.states import MEANINGS, State
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.results import Recommendation
from coursewise.recommender.search import SearchResults
from coursewise.recommender.stated import stated_history
from coursewise.record.journal.list_ids import Source
from coursewise.requirements.logic import Logic, courses_in
from coursewise.service.access import RefusalError
from coursewise.service.context import caller_of, find_visible, live_of, view_of
from coursewise.service.live import View
from coursewise.service.web.address import MOST_MATCHES, Address, Profile
from coursewise.service.web.cards import card_of, split_at_courses
from coursewise.service.web.rendering import language_of, render
from coursewise.service.web.shelf import shelf_of

# The profile's lists. If a course is in two, the later one counts.
LISTS = {"dismissed": State.DISMISSED, "waived": State.WAIVED, "taken": State.PASSED, "taking": State.IN_PROGRESS}


class Visit:
    def __init__(self, request: Request, view: View, address: Address, profile: Profile) -> None:
        self.request, self.view, self.address, self.profile = request, view, address, profile
        self.model, self.catalogue, self.shelf = view.model, view.model.catalogue, shelf_of(view.model.fitted)
        self.language = language_of(request)
        self.find = partial(find_visible, request, view.model)
        self.record = view.history()
        self._recorded = {self.group(course): state for course, state in self.record.items() if MEANINGS[state].credits}
        # A browser remembers for longer than a catalogue does, so a course may be gone.
        self._typed = {typed: state for name, state in LISTS.items() for typed in getattr(profile, name)}
        found = ((course, state) for typed, state in self._typed.items() if (course := self.find(typed)))
        self.marks = {course: state for course, state in found if self.group(course) not in self._recorded}
        self._marked = {self.group(course): state for course, state in self.marks.items()}

    @classmethod
    async def of(cls, request: Request, address: Address, profile: Profile) -> Self:
        if address.learner is not None and live_of(request).snapshot.model.summary.log is not None:
            caller_of(request).require_sight_of(address.learner)
            raise RefusalError(422, "no_learners")
        view = await view_of(request, address.learner)
        # A signed link vouches for its learner, who may be new. Any other id that has no record is a mistake.
        is_known = view.stale or view.history() or view.model.programmes_of(view.learner)
        if address.learner is not None and not (caller_of(request).link or is_known):
            raise RefusalError(404, "no_learner")
        return cls(request, view, address, profile)

    def require(self, typed: str) -> str:
        """The id of a course that the address names, however its code is spelt."""
        if (course := self.find(typed)) is None:
            raise RefusalError(404, "no_course", typed)
        return course

    def group(self, course: str) -> int:
        return self.catalogue.groups[self.catalogue.rows[course]]

    def on_record(self, course: str) -> State | None:
        """The credit that the record has for this course or an equivalent."""
        return self._recorded.get(self.group(course))

    def mark(self, course: str) -> State | None:
        return self._marked.get(self.group(course))

    def spellings(self, course: str) -> list[str]:
        """The course, and whatever else stands for it in the profile. To change its mark is to change theirs."""
        return [course, *(typed for typed in self._by_group.get(self.group(course), ()) if typed != course)]

    @cached_property
    def _by_group(self) -> dict[int, list[str]]:
        spellings: dict[int, list[str]] = {}
        for typed in self._typed:
            if course := self.find(typed):
                spellings.setdefault(self.group(course), []).append(typed)
        return spellings

    @cached_property
    def states(self) -> dict[tuple[str, ...], State]:
        """Ticks come in no telling order, so those of one kind are one term."""
        terms = {
            state: tuple(course for course in self.marks if self.marks[course] is state) for state in LISTS.values()
        }
        return {term: state for state, term in terms.items() if term}

    @cached_property
    def history(self) -> Histories:
        return self.history_in(self.model.fitted)

    def history_in(self, fitted: Fitted) -> Histories:
        return stated_history(fitted, self.model.record.history(fitted, self.view.learner), (), (), self.states)[0]

    def as_ticks(self) -> dict[str, list[str]]:
        """The record and the profile as lists of courses, which give the same plan to someone who has neither."""
        states = {course: state for course, state in self.record.items() if MEANINGS[state].closes} | self.marks

        def plain(state: State) -> State:
            return state if state in LISTS.values() else State.PASSED if MEANINGS[state].credits else State.DISMISSED

        lists = {
            name: [course for course in states if plain(states[course]) is state and self.find(course)]
            for name, state in LISTS.items()
        }
        return lists if any(lists.values()) else {"ticks": ["none"]}

    def missing(self, row: int) -> Logic[int]:
        """What the course asks for that the record and the ticks do not meet."""
        return self.catalogue.curriculum.logic(row, self._known)

    def conditions(self, row: int, locked: bool) -> str:
        return check_eligibility(self.catalogue.curriculum, row, self.language, locked=locked)

    @cached_property
    def _known(self) -> frozenset[int]:
        return self.catalogue.curriculum.known(self.history)

    @cached_property
    def matches(self) -> SearchResults | None:
        """For the box that finds a course to tick."""
        text = self.address.find.strip()
        return self.model.search(text, self.address.found, language=self.language) if text else None

    def list_id(self, items: Iterable[Recommendation], source: Source, experiment: str | None = None) -> str:
        """Empty unless the learner is looking at their own page: what an adviser or a visitor sees is not logged."""
        if self.view.learner is None or not caller_of(self.request).link:
            return ""
        return live_of(self.request).log.issue(self.view.learner, (one.course_id for one in items), source, experiment)

    def rendered(self, template: str, **values: Any) -> Response:
        shared: Mapping[str, Any] = {
            "visit": self,
            "address": self.address,
            "most_matches": MOST_MATCHES,
            "ids": self.catalogue.ids,
            "curriculum": self.catalogue.curriculum,
            "card": cache(partial(card_of, self.request, self.model)),
            "split_at_courses": partial(split_at_courses, self.model),
            "courses_in": courses_in,
            "stale": self.view.stale,
        }
        return render(self.request, template, **shared, **values)
