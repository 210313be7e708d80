"""A reading that is kept between calls gives what a new one would, and reads only what changed."""

from random import Random

import polars as pl

from coursewise.requirements.incremental import changed_rows, incremental


def test_only_changed_rows_are_read_and_the_result_is_that_of_reading_all():
    given = []

    @incremental("title")
    def shouted(courses):
        given.append(len(courses))
        return courses.select(pl.col("title").str.to_uppercase())

    random, titles = Random(0), list("abcdef")
    for _ in range(50):
        at = random.randrange(len(titles) + 1)
        titles[at : at + random.choice([0, 1, 3])] = random.choices("abcdef", k=random.randrange(3))
        assert shouted(pl.DataFrame({"title": titles}, {"title": pl.String}))["title"].to_list() == [
            title.upper() for title in titles
        ]
    shouted(pl.DataFrame({"title": list("abcdef")}))
    shouted(pl.DataFrame({"title": list("aXcdefg"), "unread": range(7)}))
    assert given[-1] == 2


def test_a_value_that_moves_to_the_next_list_changes_both_rows():
    before, after = (pl.DataFrame({"teacher": cells}) for cells in ([["a", "b"], ["c"], []], [["a"], ["b", "c"], []]))
    assert changed_rows(before, after).tolist() == [0, 1]
