"""A course that is said to match an interest is about it."""

import pytest


@pytest.fixture(scope="module")
def matching(fit):
    model = fit(
        {"title": "Neural Networks", "description": "Machine learning with neural networks."},
        {"title": "Machine Tools", "description": "The lathe is a machine. Learning to use one takes a year."},
        {"title": "Banking", "description": "Loans and deposits."},
        {"title": "Jazz Piano", "description": "Chords."},
        {"title": "人工智能", "description": "机器学习与搜索。"},
        {"title": "会计学", "description": "通过学习本课程，掌握机器设备的折旧。"},
    )
    return lambda text: {one.title for one in model.recommend(interests=text) if one.evidence.kind == "interests"}


@pytest.mark.parametrize(
    ("interests", "titles"),
    [
        ("machine learning", {"Neural Networks"}),
        ("I like machine lerning", {"Neural Networks"}),
        ("机器学习", {"人工智能"}),
        ("jazz, loans", {"Jazz Piano", "Banking"}),
        ("jazz and loans", {"Jazz Piano", "Banking"}),
        ("baking", set()),
        ("ban", set()),
    ],
)
def test_only_true_matches_count(matching, interests, titles):
    assert matching(interests) == titles


@pytest.mark.parametrize("interests", ["machine learning", "I like machine learning"])
def test_a_passing_mention_of_half_a_term_is_not_related_to_it(fit, interests):
    model = fit(
        {"title": "Backups", "description": "Learn to copy files from your machine."},
        {"title": "Printers", "description": "Connect one to your machine, and learn to print files."},
        {"title": "Machine Translation", "description": "Translate files, and learn a language."},
        {"title": "Urban History", "description": "Cities."},
    )
    assert [one.title for one in model.recommend(interests=interests)] == ["Machine Translation"]
