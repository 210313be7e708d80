import numpy as np
import pytest

import coursewise
from coursewise.cli import main


@pytest.fixture(scope="module")
def model(sample):
    return coursewise.fit(sample, method="linear")


def test_a_code_is_found_however_it_is_typed(model):
    assert model.recommend(taken=["cs101", " eng-110 "]) == model.recommend(taken=["CS 101", "ENG 110"])


def test_the_courses_of_one_term_have_no_order(model):
    term = model.recommend(taken=[["CS 101", "ENG 110"], "PHYS 101"])
    assert term == model.recommend(taken=[["ENG 110", "CS 101"], [], "PHYS 101"])
    assert term == model.recommend(taken=["ENG 110|CS 101", "PHYS 101"])
    assert term == model.recommend(taken=[np.array(["CS 101", "ENG 110"]), "PHYS 101"])
    assert term != model.recommend(taken=["CS 101", "ENG 110", "PHYS 101"])


def test_an_unknown_code_is_named_and_set_aside(model, caplog):
    assert model.recommend(taken=["TRANSFER 1", "CS 101"], waived=["AP 9"]) == model.recommend(taken=["CS 101"])
    assert "'AP 9', 'TRANSFER 1'" in caplog.text
    learner = model.learner_ids[0]
    assert model.recommend(learner, taken=["TRANSFER 1"]) == model.recommend(learner)


def test_a_history_of_unknown_codes_alone_is_refused(model):
    with pytest.raises(coursewise.UnknownCourseError, match="Did you mean 'CS 101'"):
        model.recommend(taken=["CS 1O1", "TRANSFER 1"])


def test_the_command_names_an_unknown_code_once(model, tmp_path, capsys):
    model.save(tmp_path)
    with pytest.raises(SystemExit, match="0"):
        main(["recommend", str(tmp_path), "--taken", "cs101|TRANSFER 1", "--interests", "robots"])
    printed = capsys.readouterr()
    assert (printed.err.count("TRANSFER 1"), "TRANSFER" in printed.out) == (1, False)


def test_a_route_keeps_its_courses_as_the_history_grows(model):
    for goal in model.catalogue.ids:
        if model.catalogue.offered()[model.catalogue.row(goal)]:
            route = [step.course_id for step in model.path(goal)]
            for done in range(1, len(route)):
                assert {step.course_id for step in model.path(goal, taken=route[:done])} == set(route[done:])
