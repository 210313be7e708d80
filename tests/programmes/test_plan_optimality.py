"""On small random catalogues, a plan is valid and as good as the best that trying everything finds."""

from functools import cache
from itertools import combinations, product
from random import Random

import pytest

import coursewise
from coursewise.requirements.logic import is_met

SIZE, CALENDAR, LIMIT = 7, ("T1", "T2"), 7


def subsets(items):
    return (frozenset(some) for size in range(len(items) + 1) for some in combinations(sorted(items), size))


class Case:
    def __init__(self, seed, random_cells, read):
        random = Random(seed)
        cells = random_cells(random, SIZE, cycles=seed % 3 == 0, concurrent=0.3)
        self.credits = {course: random.choice([2, 3, 3, 3, 4]) for course in cells}
        self.terms = {course: random.choice(["T1", "T2", "T1|T2", ""]) for course in cells}
        courses = {
            course: {
                "prerequisites": cell if random.random() < 0.7 else "",
                "credits": str(self.credits[course]),
                "terms": self.terms[course],
                "exclusions": random.choice(list(cells)) if random.random() < 0.25 else "",
            }
            for course, cell in cells.items()
        }
        self.core, self.some, self.more, self.capped = (random.sample(list(cells), size) for size in (1, 4, 5, 3))
        needs = {"all": self.core, "1": self.some, "6 credits": self.more, "at most 2": self.capped}
        self.data = read(courses, *((need, need, "|".join(listed)) for need, listed in needs.items()))
        self.usual = max(sorted(set(self.credits.values())), key=list(self.credits.values()).count)
        self.shortfall = cache(self._shortfall)

    def weight(self, courses):
        return sum(map(self.credits.get, courses))

    def allows(self, done, now, term):
        def is_open(course):
            rule = self.data.requirement(course)
            ready = is_met(rule.logic, lambda one: one.key in done or (one.concurrent and one.key in now))
            runs = CALENDAR[(term - 1) % 2] in (self.terms[course] or CALENDAR)
            return ready and runs and (done | now).isdisjoint(rule.barred_by)

        return self.weight(now) <= LIMIT and all(map(is_open, now))

    def _shortfall(self, done):
        shortfalls = []
        for core, one in product([*done.intersection(self.core), None], [*done.intersection(self.some), None]):
            for more in subsets(done.intersection(self.more) - {core, one}):
                if (core != one or not core) and len({core, one, *more}.intersection(self.capped)) <= 2:
                    shortfalls.append(self.usual * [core, one].count(None) + max(6 - self.weight(more), 0))
        return min(shortfalls)

    def best(self):
        first_reached = {frozenset(): 0}
        for term in range(1, 2 * SIZE + 1):
            for done in list(first_reached):
                for now in subsets(self.credits.keys() - done):
                    if done | now not in first_reached and self.allows(done, now, term):
                        first_reached[done | now] = term
        return min((self.shortfall(done), term, self.weight(done)) for done, term in first_reached.items())


@pytest.mark.parametrize("seed", range(40))
def test_a_plan_is_the_best(seed, random_cells, read, monkeypatch):
    if seed % 2:  # so that even these lists are shortlisted
        monkeypatch.setattr(
            "coursewise.planning.programmes.shortlist._likeliest", lambda _, __, listed, *___: listed[:1]
        )
        monkeypatch.setattr("coursewise.planning.programmes.shortlist.LONG_LIST", 1)
    case = Case(seed, random_cells, read)
    plan = coursewise.fit(case.data, method="popular").plan("P", terms=CALENDAR, credits_per_term=LIMIT, seconds=60)
    done = frozenset()
    for term in range(1, len(plan.terms) + 1):
        now = frozenset(step.course_id for step in plan if step.term == term)
        assert case.allows(done, now, term)
        done |= now
    assert (case.shortfall(done), len(plan.terms), case.weight(done)) == case.best()
    assert (plan.shortest, bool(plan.unmet)) == (True, case.shortfall(done) > 0)
