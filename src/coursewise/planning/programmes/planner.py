"""Plans the terms that complete some programmes and goals."""

import re
import time
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import inf, isnan

from coursewise.curriculum.conditions import check_eligibility
from coursewise.curriculum.offerings import term_key
from coursewise.data.links import Links
from coursewise.planning.programmes.audit import Tally, held_in
from coursewise.planning.programmes.filling import earliest_terms
from coursewise.planning.programmes.problem import Problem, Terms
from coursewise.planning.programmes.results import Plan, PlanStep
from coursewise.planning.programmes.search import Search
from coursewise.planning.programmes.unmet import Explainer
from coursewise.planning.programmes.wording import PlanWording
from coursewise.planning.stages import cheapest, in_time
from coursewise.requirements.logic import courses_in, is_met

MOST_ALTERNATIVES = 5
_CHANGE = 150  # the dislike of a course that the previous plan lacked, and the cost of moving one that it had
_URGENT = 8  # the cost of a term's delay to a course that is due sooner: more than any level's
_FINAL_WORK = re.compile(
    r"\b(?:thesis|dissertation|capstone|(?:final.year|senior) (?:project|design|seminar|research))\b|毕业(?:设计|论文)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Preferences:
    """They choose among the plans with the fewest terms and credits."""

    dislike: Mapping[int, float]
    previous: Terms
    advice: Links
    urgency: Mapping[int, int]  # higher for the courses of a programme that is due sooner

    def search(self, problem: Problem, deadline: float) -> Search:
        changes = {row: _CHANGE * (row not in self.previous) for row in self.dislike if self.previous}
        dislike = {row: own + changes.get(row, 0) for row, own in self.dislike.items()}
        return Search(
            problem, earliest_terms(problem), dislike, partial(self._lateness, problem), self.advice, deadline
        )

    def _lateness(self, problem: Problem, row: int, term: int) -> float:
        """What is due sooner goes first, then lower levels, and a thesis last."""
        level = float(problem.outline.levels[row])
        by_level = 3 if isnan(level) else max(6 - level, 0.5)
        haste = -1 if _FINAL_WORK.search(problem.titles[row]) else by_level
        return (haste + _URGENT * self.urgency.get(row, 0)) * term + _CHANGE * (self.previous.get(row, term) != term)


def plan_terms(problem: Problem, preferences: Preferences, wording: PlanWording, deadline: float) -> Plan:
    """A pin that cannot hold is reported and dropped, and its course stays a goal."""
    unheld: dict[int, str] = {}
    if pins := problem.pins:
        earliest = earliest_terms(replace(problem, pins={}))
        unheld = {row: why for row in pins if (why := _against_pin(problem, row, earliest, wording))}
    while True:
        if pins:
            problem = replace(problem, pins={row: term for row, term in pins.items() if row not in unheld})
        search = preferences.search(problem, deadline)
        terms = search.run()
        if not (missed := [row for row in problem.pins if row not in terms and row in earliest]):
            break
        unheld |= dict.fromkeys(missed if time.monotonic() > deadline else missed[-1:], wording.say("pin_crowded"))
    plan = _Presenter(problem, search, terms, wording).plan()
    plan.unmet += tuple(wording.say("pin_unmet", wording.names(row), pins[row], why) for row, why in unheld.items())
    return plan


def _against_pin(problem: Problem, row: int, earliest: Terms, wording: PlanWording) -> str:
    term = problem.pins[row]
    if row not in earliest:
        return ""  # it is reported as a goal
    if not problem.runs(row, term):
        return wording.say("pin_not_running", problem.pace.name(term))
    return wording.say("pin_early", earliest[row]) if term < earliest[row] else ""


@dataclass(frozen=True)
class _Presenter:
    problem: Problem
    search: Search
    terms: Terms
    wording: PlanWording

    def plan(self) -> Plan:
        wording, explainer = self.wording, Explainer(self.problem, self.terms, self.search.proven, self.wording)
        unmet = list(explainer.goals())
        for tally in self._tallies:
            short = filter(tally.missing, tally.programme.blocks)
            unmet += [explainer.requirement(tally, block, self._named(tally, block.name)) for block in short]
        return Plan(
            map(self._step, sorted(self.terms, key=lambda row: (self.terms[row], wording.ids[row]))),
            unmet=tuple(unmet),
            shortest=self.search.proven,
            terms=tuple(map(self._heading, range(1, max(self.terms.values(), default=0) + 1))),
            audits=tuple(tally.audit(wording.ids) for tally in self._tallies),
            goals=wording.ids_of(self.problem.situation.goals),
            notes=tuple(self._notes()),
        )

    @cached_property
    def _tallies(self) -> list[Tally]:
        problem, held = self.problem, held_in(self.problem.situation, self.terms)
        return [Tally(programme, problem.situation, held, problem.counting) for programme in problem.programmes]

    @cached_property
    def _needed_for(self) -> dict[int, list[int]]:
        needed_for, terms = defaultdict(list), self.terms
        wanted = {row for tally in self._tallies for row in tally.counted_for} | set(self.problem.situation.goals)

        def way_to(row: int) -> list[int]:
            """Of two that would do, it names the one that has no other reason to be in the plan."""
            needs = self.problem.needs[row]
            return cheapest(needs, lambda one: (one.key in wanted) if in_time(one, terms[row], terms) else inf)[1]

        for row in sorted(terms, key=terms.__getitem__):
            for earlier in dict.fromkeys(way_to(row)):
                needed_for[earlier].append(row)
        return needed_for

    def _named(self, tally: Tally, requirement: str) -> str:
        several = len(self.problem.programmes) > 1
        say = self.wording.say
        return say("of_programme", tally.programme.name, requirement) if several else say("requirement", requirement)

    def _heading(self, term: int) -> str:
        pace = self.problem.pace
        if not pace.calendar:
            return self.wording.say("term", term)
        return self.wording.say("named_term", (term - 1) // len(pace.calendar) + 1, pace.name(term))

    def _step(self, row: int) -> PlanStep:
        problem, wording, curriculum = self.problem, self.wording, self.problem.situation.curriculum
        counts = [(tally, tally.counted_for[row].name) for tally in self._tallies if row in tally.counted_for]
        later = self._needed_for[row]
        spared = all(row in {one.key for one in courses_in(curriculum.placement(other))} for other in later)
        reasons = (
            counts and wording.say("counts", wording.listed(self._named(*one) for one in counts)),
            row in problem.situation.goals and not counts and wording.say("goal"),
            later and wording.say("placement" if spared and not counts else "needed", wording.names(*later)),
        )
        # The plan holds the prerequisites, so schooling or a waiver in their place is nothing to check.
        is_settled = curriculum.stated_conditions[row] == curriculum.waivers[row] or curriculum.placement(row)
        return PlanStep(
            course_id=wording.ids[row],
            title=problem.titles[row],
            term=self.terms[row],
            term_name=problem.pace.name(self.terms[row]),
            credits=problem.credits[row] if problem.counting.offerings.has_credits else None,
            counts_for=counts[0][1] if counts else None,
            needed_for=wording.ids_of(later),
            reason=wording.say("space").join(str(reason) for reason in reasons if reason),
            conditions=check_eligibility(curriculum, row, wording.language, stated=not is_settled),
            pinned=row in problem.pins,
            alternatives=wording.ids_of(self._alternatives(row, counts[0][0]) if counts else ()),
        )

    def _alternatives(self, row: int, tally: Tally) -> list[int]:
        """Those that fit into its very place come first."""
        problem, terms, block = self.problem, self.terms, tally.counted_for[row]
        filled = {
            use.entry
            for use in tally.uses
            if use.block is block and all(tally.held[one].row != row for one in use.rows)
        }
        options = (option for at, entry in enumerate(block.entries) if at not in filled for option in entry.options)
        rest = {other: term for other, term in terms.items() if other != row}
        barred = set().union(*(problem.bars.get(other, ()) for other in rest))
        others = {one for one, *more in options if not more and one in self.search.earliest}
        others = {one for one in others - barred - tally.held.keys() if problem.bars.get(one, set()).isdisjoint(rest)}

        def place(other: int) -> tuple[bool, bool, float, int]:
            ready = is_met(problem.needs[other], lambda one: in_time(one, terms[row], rest))
            return not ready, not problem.may_start(other, terms[row]), self.search.dislike[other], other

        liked = sorted(others, key=self.search.dislike.__getitem__)[: 8 * MOST_ALTERNATIVES]
        return sorted(liked, key=place)[:MOST_ALTERNATIVES]

    def _notes(self) -> Iterator[str]:
        problem, wording, terms, situation = self.problem, self.wording, self.terms, self.problem.situation
        offerings, rows = problem.counting.offerings, sorted(terms, key=lambda row: (terms[row], row))
        if not self.search.proven:
            yield wording.say("unproven")
        light = [term for term in range(1, max(terms.values(), default=0)) if self._has_room(term)]
        named = {
            "waits": [row for row in rows if light and problem.first_terms[row] > light[0]],
            "restricted": [row for row in rows if situation.curriculum.restricted[row]],
            "no_credit": [row for row in rows if situation.group(row) in situation.known],
            "no_terms": [row for row in rows if offerings.calendar and not offerings.term_names[row]],
        }
        yield from (wording.say(phrase, wording.names(*some)) for phrase, some in named.items() if some)
        for row in rows:
            for barred in sorted(terms.keys() & problem.bars.get(row, ())):
                yield wording.say("one_way", wording.names(row), wording.names(barred))
        if offerings.calendar and (
            idle := [name for name in problem.pace.calendar if term_key(name) not in offerings.all_terms]
        ):
            yield wording.say("unused_terms", wording.listed(idle))

    def _has_room(self, term: int) -> bool:
        rows, pace = [row for row, own in self.terms.items() if own == term], self.problem.pace
        return len(rows) < pace.courses and sum(self.problem.credits[row] for row in rows) < pace.credits
