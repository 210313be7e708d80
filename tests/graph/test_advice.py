import numpy as np
import pytest

from coursewise.curriculum.advice import stated_advice, with_orders, with_stated_advice
from coursewise.curriculum.build import build_curriculum
from coursewise.curriculum.conditions import check_eligibility
from coursewise.curriculum.orders import followed_orders
from coursewise.data.links import Links
from coursewise.data.states import State

TITLES = ["线性代数（1）", "结构力学", "化学", "生物化学", "动力学", "Algebra", "Linear Algebra", "Art", "C++ Basics"]


def advice_of(courses, histories, similar=None):
    taken = histories.taken()
    takers = np.bincount(taken.courses, minlength=len(courses))
    stated = stated_advice(courses, build_curriculum(courses), takers)
    return with_orders(stated, followed_orders(taken, takers), courses["title"], similar)


@pytest.mark.parametrize(
    ("text", "advised"),
    [
        ("掌握线性代数、生物化学", {"线性代数（1）", "生物化学"}),
        ("结构化学", set()),
        ("物理，化学", {"化学"}),
        ("空气动力学", set()),
        ("不需要线性代数基础，但要懂结构力学", {"结构力学"}),
        ("Some LINEAR  algebra and c++ basics", {"Linear Algebra", "C++ Basics"}),
        ("Knowledge of algebra", {"Algebra"}),
        ("Abstract algebra, to start", set()),
        ("No linear algebra is needed", set()),
        ("Graduate standing in Algebra", set()),
        ("运筹学", set()),
        ("C7 is recommended", {"Art"}),
    ],
)
def test_subjects_and_recommended_codes_advise_but_never_lock(catalogue, histories, text, advised):
    cells = {f"C{row}": {"title": title} for row, title in enumerate(TITLES)}
    courses = catalogue({**cells, "G1": {"title": "运筹学", "prerequisites": text}, "G2": {"title": "运筹学"}})
    rows, _ = advice_of(courses, histories([])).row(len(TITLES))
    assert set(courses["title"].gather(rows)) == advised
    assert not build_curriculum(courses).gated.any()


def test_a_catalogue_without_titles_has_no_subjects(catalogue, histories):
    assert len(advice_of(catalogue({"1": "patience", "2": ""}), histories([])).targets) == 0


@pytest.mark.parametrize(
    ("learners", "ordered", "linked"),
    [
        ([[0, 1]] * 5, True, True),
        ([[0, 1]] * 4, True, False),
        ([[0, 1]] * 6 + [[1, 0]] * 4, True, False),
        ([[0, 1]] * 5, False, False),
        ([[0, 1]] * 5 + [[1]] * 40, True, False),
        ([[0, 1]] * 5 + [[0]] * 200, True, False),
        ([[(0, State.VIEWED), 1]] * 5, True, False),
    ],
    ids=["reliable", "too few", "either order", "unordered", "rare", "everyone takes it", "only viewed"],
)
def test_only_an_order_that_learners_reliably_follow_is_advice(catalogue, histories, learners, ordered, linked):
    advice = advice_of(catalogue({"C0": "", "C1": "", "C2": ""}), histories(learners + [[2]] * 20, ordered))
    assert advice.targets.tolist() == advice.row(1)[0].tolist() == [0] * linked
    assert (advice.weights < 1).all()


def test_a_few_learners_must_agree_more_than_a_crowd(catalogue, histories):
    courses = catalogue({"C0": "", "C1": "", "C2": ""})
    for scale, linked in ((1, 0), (20, 1)):
        learners = ([[0, 1]] * 5 + [[1]] * 12 + [[2]] * 50) * scale
        assert len(advice_of(courses, histories(learners)).targets) == linked


def test_an_order_is_no_advice_between_runs_of_a_title_or_unrelated_courses(catalogue, histories):
    learners = histories([[0, 1]] * 9 + [[2]] * 20)
    reruns = catalogue({"C0": {"title": "Circuits"}, "C1": {"title": "Circuits"}, "C2": ""})
    assert not len(advice_of(reruns, learners).targets)
    for similar_to, advised in ((0, [0]), (2, [])):
        similar = Links(np.arange(4), np.int32([1, similar_to, 1]), np.ones(3, np.float32))
        assert advice_of(catalogue({"C0": "", "C1": "", "C2": ""}), learners, similar).targets.tolist() == advised


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("没有先修课要求，任何喜欢礼仪的小伙伴都可以来学习！", False),
        ("无。适用于所有学习者", False),
        ("No prerequisites are required, and everyone can join.", False),
        ("No prerequisites, but you must be a senior", True),
        ("无先修课，仅限研究生", True),
        ("无机化学", True),
    ],
)
def test_a_welcome_is_not_a_condition(catalogue, text, shown):
    assert bool(check_eligibility(build_curriculum(catalogue({"C0": text})), 0, "en")) == shown


@pytest.mark.parametrize(
    "change",
    [
        {"C2": ""},
        {"C0": {"title": "Optics"}},
        {"C4": {"title": "Geometry"}},
        {"C5": {"title": "LINEAR  Algebra (1)"}},
        {"C5": {"title": "Lenses", "prerequisites": "Knowledge of algebra; C1 is recommended"}},
    ],
)
def test_advice_after_a_change_is_that_of_a_new_fit(catalogue, histories, change):
    cells = {"C0": "", "C1": "", "C2": "C0 is recommended", "C3": "Some linear algebra, optics or algebra"}
    cells["C4"], learners = {"title": "Algebra"}, histories([[0, 1]] * 9 + [[2]] * 20)
    courses, rows = catalogue(cells | change), np.array([int(course[1]) for course in change], np.int32)
    before, takers = advice_of(catalogue(cells), learners), np.bincount(learners.courses, minlength=len(courses))
    after, refitted = (
        with_stated_advice(before, rows, courses, build_curriculum(courses), takers),
        advice_of(courses, learners),
    )
    assert after.targets.tolist() != before.targets.tolist()
    assert (after.starts.tolist(), after.targets.tolist()) == (refitted.starts.tolist(), refitted.targets.tolist())
