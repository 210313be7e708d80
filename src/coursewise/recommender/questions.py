"""What to take next, as lists with reasons. Questions that differ only in their learner are answered as one batch."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice

from coursewise.data.arrays import BoolTable, Floats, Ints, owners_of
from coursewise.data.histories import Histories
from coursewise.errors import InputError
from coursewise.explain.evidence import Evidence
from coursewise.explain.reasons import explain_lists
from coursewise.explain.wording import Language
from coursewise.ranking.eligibility import eligibility
from coursewise.ranking.request import Request
from coursewise.ranking.shortlist import Lists
from coursewise.recommender.audits import Enrolled
from coursewise.recommender.favouring import rank_favouring, wanted_by
from coursewise.recommender.fitted import Fitted
from coursewise.recommender.following import After, suitable
from coursewise.recommender.lists import request_for
from coursewise.recommender.paths import path
from coursewise.recommender.reserving import Exposure, labelled, rank_steered
from coursewise.recommender.results import Recommendation, page_of, recommendations
from coursewise.recommender.rules import Rules, check_length


@dataclass(frozen=True)
class Criteria:
    """All that decides a list, apart from whose it is. The fields are those of `Model.recommend`."""

    fitted: Fitted
    rules: Rules
    k: int
    offset: int = 0
    interests: str = ""
    language: Language | None = None
    after: After | None = None
    exposure: Exposure = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Question:
    """One learner's request for a list."""

    criteria: Criteria
    history: Histories
    enrolled: Enrolled

    def can_join(self, other: "Question") -> bool:
        """Whether one batch can answer both."""
        own, others = self.criteria, other.criteria
        if own.rules.get("programme_only"):  # a learner with no programme is refused alone, but not in a batch
            return False
        # Dicts that differ in order are equal, but the order of `reserve` decides who gets which place.
        return own == others and repr(own.rules) == repr(others.rules)


def answer(questions: Sequence[Question]) -> list[list[Recommendation]]:
    """A list for each question, exactly as if it had been asked alone. Each must be one that `can_join` the first."""
    asked = questions[0].criteria
    fitted, rules, after, catalogue = asked.fitted, asked.rules, asked.after, asked.fitted.catalogue
    request, own_histories = request_for(fitted, asked.interests, rules), [one.history for one in questions]
    if after:
        request, own_histories = after.narrowed(fitted, request), [after.added_to(fitted, one) for one in own_histories]
    histories = Histories.joined(own_histories)
    wanted = wanted_by(fitted, histories, [one.enrolled for one in questions], rules)
    depth = check_length(asked.k, asked.offset)
    ranking = partial(rank_favouring, fitted, histories, k=depth, wanted=wanted, rules=rules)
    lists, labels = rank_steered(fitted, ranking, request, rules, asked.exposure)

    listable = _listable(fitted, histories, request, lists)
    locked = bool(request.include_locked) or request.interest is not None
    assumed = catalogue.ids[after.row] if after and after.is_assumed else None
    language, answers = catalogue.checked_language(asked.language), []
    for line, page in enumerate(_pages(asked, histories, request, lists)):
        history, versions = own_histories[line], None if listable is None else listable[line]
        results = recommendations(catalogue, *page, language, history, locked, versions, assumed)
        if own := wanted[line]:
            results = [own.noted(one, catalogue, language) for one in results]
        results = labelled(results, labels[line, asked.offset :], language)
        answers.append(results if request.interest is None else [_with_way(asked, history, one) for one in results])
    return answers


def _pages(
    asked: Criteria, histories: Histories, request: Request, lists: Lists
) -> list[tuple[Ints, Floats, list[Evidence]]]:
    """For each learner: the courses on their page, with the scores and the evidence."""
    fitted, after = asked.fitted, asked.after
    pages = [page_of(lists, asked.offset, line) for line in range(len(histories))]
    if after:
        pages = [suitable(*page) for page in pages]
    shown = lists.courses[:, asked.offset :].copy()
    for row, (courses, _) in zip(shown, pages, strict=True):
        row[len(courses) :] = -1
    cited = after.row if after else None
    evidence = iter(
        explain_lists(fitted.scorer, fitted.facts(), histories, shown, request, asked.interests, cited).in_order()
    )
    return [(courses, scores, list(islice(evidence, len(courses)))) for courses, scores in pages]


def _listable(fitted: Fitted, histories: Histories, request: Request, lists: Lists) -> BoolTable | None:
    """For each learner, the courses that may be named as other versions. None if no listed course has any."""
    if fitted.catalogue.outline.versions.keys().isdisjoint(lists.courses.ravel().tolist()):
        return None
    eligible = eligibility(fitted.catalogue.curriculum, request.allowed, histories, bool(request.include_locked))
    unlocked = (~eligible.gated)[None].repeat(len(histories), axis=0)
    for rows, is_open in ((eligible.opened, True), (eligible.closed, False), (eligible.implied, False)):
        if len(rows.targets):
            unlocked[owners_of(rows.starts), rows.targets] = is_open
    return unlocked & request.allowed


def _with_way(asked: Criteria, history: Histories, result: Recommendation) -> Recommendation:
    if not result.missing or result.evidence.kind != "interests":
        return result
    try:
        steps = path(asked.fitted, history, result.course_id, "", asked.rules.get("exclude") or ())
    except InputError:  # no path leads there, and `missing` says what stands in the way
        return result
    return replace(result, way=tuple(step.course_id for step in steps if step.course_id != result.course_id))
