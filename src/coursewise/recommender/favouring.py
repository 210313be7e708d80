"""Ranks with the learner's programmes in view."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import partial

import numpy as np

from coursewise.data.histories import Histories
from coursewise.data.links import Links
from coursewise.errors import InputError
from coursewise.explain.evidence import Evidence
from coursewise.explain.wording import Language, counting_sentence
from coursewise.ranking.pipeline import rank
from coursewise.ranking.request import Request
from coursewise.ranking.shortlist import Lists, chained, empty_lists
from coursewise.recommender.audits import Enrolled, tally_of
from coursewise.recommender.catalogue import Catalogue, several
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.results import Recommendation
from coursewise.recommender.rules import Rules

FAVOUR = 4.0  # the factor on the score of a course that counts


@dataclass(frozen=True, eq=False)
class Wanted:
    """What a learner's open requirements ask for."""

    counts_for: dict[int, tuple[str, str]]  # each course to a programme and its requirement
    due: dict[int, date]  # the courses of compulsory entries, in a programme that has a due date
    choices: set[int]  # those of them that have an alternative, and so are not called required

    def noted(self, result: Recommendation, catalogue: Catalogue, language: Language) -> Recommendation:
        if (row := catalogue.rows[result.course_id]) not in self.counts_for:
            return result
        reason = self.reason(row, result.evidence, result.reason, language)
        return replace(result, reason=reason, counts_for=self.counts_for[row][1])

    def reason(self, row: int, evidence: Evidence, usual: str, language: Language) -> str:
        """That a course counts comes before its `usual` reason, and replaces a weak one."""
        if row not in self.counts_for:
            return usual
        due = None if row in self.choices else self.due.get(row)
        return counting_sentence(*self.counts_for[row], due, language, then="" if evidence.is_weak else usual)


def wanted_by(fitted: Fitted, histories: Histories, enrolled: Sequence[Enrolled], rules: Rules) -> list[Wanted | None]:
    """For each learner; None for one without a programme. Learners who stand alike share one object."""
    named = rules.get("programme")
    names = None if named is None else [fitted.programmes.get(str(name)).name for name in several(named)]
    if rules.get("programme_only") and not names and enrolled and not any(enrolled):
        raise InputError("A list can be limited to a programme only if one is named, or known for the learner.")
    found: list[Wanted | None] = [None] * len(enrolled)
    shared: dict[object, Wanted] = {}
    for line, own in enumerate(enrolled):
        if not (chosen := own if names is None else names):
            continue
        # The programme that is due first is the one that a course is said to count for.
        ordered = sorted(chosen, key=lambda name: own.get(name) or date.max)
        tallies = [(tally_of(fitted, histories.between(line, line + 1), name), own.get(name)) for name in ordered]
        if (key := tuple((tally.likeness, due) for tally, due in tallies)) not in shared:
            wanted = shared[key] = Wanted({}, {}, set())
            for tally, due in tallies:
                for block in sorted(tally.programme.blocks, key=lambda block: not block.needs_every_entry):
                    for row in tally.options(block):
                        is_due = due and block.needs_every_entry and row not in wanted.due
                        if is_due or row not in wanted.counts_for:
                            wanted.counts_for[row] = tally.programme.name, block.name
                        if is_due and due:
                            wanted.due[row] = due
                            wanted.choices.update({row} - block.compulsory)
        found[line] = shared[key]
    return found


def rank_favouring(
    fitted: Fitted,
    histories: Histories,
    request: Request,
    k: int,
    wanted: Sequence[Wanted | None],
    rules: Rules,
    withheld: Links | None = None,
) -> Lists:
    """Under `programme_only`, a learner who has no programme gets an empty list."""
    only, ranking = bool(rules.get("programme_only")), partial(rank, fitted.scorer, fitted.catalogue.curriculum)
    if not only and not any(wanted):
        return ranking(histories, request, k, withheld=withheld)
    alike = defaultdict(list)
    for line, own in enumerate(wanted):
        alike[own].append(line)
    shape = len(wanted), min(k, len(request.allowed))
    lists = empty_lists(shape)
    for own, lines in alike.items():
        some = histories.select(np.array(lines))
        closed = None if withheld is None else withheld.select(np.array(lines))
        requests = _requests(request, own or Wanted({}, {}, set()), only)
        parts = [ranking(some, one, shape[1], withheld=closed) for one in requests]
        for part, later in zip(parts[-2::-1], parts[:0:-1], strict=True):  # so that scores still fall along a list
            part.scores[:] = np.where(part.courses >= 0, np.maximum(part.scores, later.scores[:, :1]), -np.inf)
        courses, scores = chained(parts, shape[1])
        lists.courses[lines, : courses.shape[1]], lists.scores[lines, : courses.shape[1]] = courses, scores
    return lists


def _requests(request: Request, wanted: Wanted, only: bool) -> list[Request]:
    """One for the courses of each due date, and one for the rest."""
    counts = np.zeros(len(request.allowed), bool)
    counts[list(wanted.counts_for)] = True
    if counts.any():
        favour = np.where(counts, FAVOUR, 1).astype(np.float32)
        request = replace(request, boost=favour if request.boost is None else request.boost * favour)
    left, requests = request.allowed & counts if only else request.allowed.copy(), []
    for due in sorted(set(wanted.due.values())):
        now = np.zeros_like(left)
        now[[row for row, own in wanted.due.items() if own == due]] = True
        # A compulsory course is listed whatever its level, and though it matches no interest.
        requests.append(
            replace(request, allowed=left & now, guide=None, starter=True, include_locked=bool(request.include_locked))
        )
        left &= ~now
    return [*requests, replace(request, allowed=left, starter=request.starter or only)]
