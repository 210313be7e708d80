import polars as pl
import pytest

import coursewise


def ids(results):
    return [result.course_id for result in results]


def attribute(sample, name):
    return dict(sample.courses.select("course_id", name).iter_rows())


def test_rules_combine_before_the_cut(blend, sample):
    levels, languages = attribute(sample, "level"), attribute(sample, "language")
    level, language = levels["BUS 115"][0], languages["BUS 115"][0]
    where = {"Level": level.upper(), "language": [language, "klingon"]}
    results = blend.recommend(taken=["CS 101"], where=where, exclude=["BUS 115"], k=5)
    assert len(results) == 5
    assert all((levels[name], languages[name]) == ([level], [language]) for name in ids(results))
    assert "BUS 115" not in ids(blend.recommend(taken=["CS 101"], where=where, exclude=["BUS 115"], k=100))


def test_only_and_exclude_take_codes_as_people_type_them(blend):
    assert ids(blend.recommend(only=["cs101", "bus 115"], exclude=["BUS-115"])) == ["CS 101"]


@pytest.mark.parametrize("rule", ["boost", "reserve"])
def test_steering_takes_codes_as_people_type_them(blend, rule):
    last = ids(blend.recommend("L7"))[-1]
    exact = ids(blend.recommend("L7", **{rule: {last: 3}}))
    assert last in exact[:-1]
    assert ids(blend.recommend("L7", **{rule: {last.lower().replace(" ", ""): 3}})) == exact


def test_a_boost_lifts_a_course_from_far_down_and_sinks_the_first(blend):
    whole = ids(blend.recommend("L7", k=200, include_locked=True))
    results = ids(blend.recommend("L7", boost={whole[-1]: 1e6, whole[0]: 1e-6}, include_locked=True))
    assert results[0] == whole[-1]
    assert whole[0] not in results


def test_a_boost_can_name_an_attribute(blend, sample):
    categories = attribute(sample, "category")
    [first] = blend.recommend("L7", k=1, boost={f"category={categories['BIO 101'][0]}": 1e5})
    assert categories[first.course_id] == categories["BIO 101"]


def test_diversity_widens_the_subjects(blend, sample):
    categories = attribute(sample, "category").items()
    subjects = pl.DataFrame([(name, values[0]) for name, values in categories], ["course_id", "subject"], orient="row")

    def spread(diversity):
        lists = blend.recommend_many(k=5, diversity=diversity).join(subjects, on="course_id")
        return lists.group_by("learner_id").agg(pl.col("subject").n_unique())["subject"].mean()

    assert spread(0.8) > spread(0) + 0.3


@pytest.mark.parametrize(
    ("state", "offered_again", "opens"),
    [
        ("viewed", True, False),
        ("failed", True, False),
        ("dropped", True, False),
        ("in_progress", False, True),
        ("passed", False, True),
        ("waived", False, True),
        ("dismissed", False, False),
    ],
)
def test_what_each_state_means(blend, state, offered_again, opens):
    listed = ids(blend.recommend(states={"MATH 101": state}, k=200))
    assert ("MATH 101" in listed, "MATH 102" in listed) == (offered_again, opens)


def test_browsing_is_weaker_evidence_than_enrolling(sample):
    model = coursewise.fit(sample, "linear")
    viewed, passed = (model.recommend(states={"BUS 100": state}, only=["BUS 130"]) for state in ("viewed", "passed"))
    assert 0 < viewed[0].score < passed[0].score / 2


def test_later_states_are_laid_over_a_known_history(blend):
    [first, *_] = ids(blend.recommend("L7"))
    assert first not in ids(blend.recommend("L7", states={first: "dismissed"}, k=200))


def test_locked_courses_come_with_what_is_missing(blend):
    [locked] = blend.recommend(only=["MATH 102"], include_locked=True)
    assert locked.missing == "MATH 101"
    assert blend.recommend(only=["MATH 102"]) == []


def test_a_course_that_was_needed_for_a_taken_one_is_not_offered(blend):
    assert "MATH 101" not in ids(blend.recommend(taken=["MATH 102"], k=200))


def test_equivalent_courses_count_as_one(blend):
    twins = {"HLTH 110", "HLTH 115"}
    assert len(twins & set(ids(blend.recommend(taken=["BIO 101"], k=200)))) == 1
    assert not twins & set(ids(blend.recommend(taken=["HLTH 110"], k=200)))
    assert "HLTH 115" not in ids(blend.similar("HLTH 110", k=100))


def test_interests_combine_with_a_history(blend):
    results = blend.recommend(taken=["CS 101"], interests="biology")
    assert (results[0].course_id, results[0].evidence.kind) == ("BIO 101", "interests")
    assert "CS 101" in {result.evidence.course_id for result in results}


def test_nonsense_finds_nothing_and_leaves_a_history_alone(blend):
    assert blend.search("zxqv wkpj") == blend.recommend(interests="zxqv wkpj") == []
    assert set(blend.recommend_many(["nobody", "L7"], interests="zxqv wkpj")["learner_id"]) == {"L7"}
    assert blend.recommend("L7", interests="zxqv wkpj") == blend.recommend("L7")


@pytest.mark.parametrize("text", ["Data Structures", "cs 201", "data strutcures"])
def test_search_puts_the_named_course_first(blend, text):
    assert ids(blend.search(text))[0] == "CS 201"


def test_similar_uses_who_takes_what():
    courses = pl.DataFrame({"course_id": list("ABC"), "title": ["Knitting", "Rocketry", "Opera"]})
    enrolments = pl.DataFrame(
        [(f"L{n}", course) for n in range(9) for course in "AC"], ["learner_id", "course_id"], orient="row"
    )
    [result] = coursewise.fit(coursewise.read(courses=courses, enrolments=enrolments)).similar("A")
    assert (result.course_id, result.evidence.learners) == ("C", 9)


@pytest.mark.parametrize("method", ["blend", "content"])
def test_an_added_course_is_offered_after_the_one_that_it_resembles(sample, blend, method):
    model = blend if method == "blend" else coursewise.fit(sample, method)
    sequel = sample.courses.filter(course_id="HUM 140").row(0, named=True) | {"course_id": "HUM 141"}
    results = model.with_course(sequel | {"title": sequel["title"] + " II"}).recommend(taken=["HUM 140"])
    assert ("HUM 141", "HUM 140") in [(result.course_id, result.evidence.course_id) for result in results]


def test_a_changed_course_keeps_the_fields_not_given(blend):
    hidden = blend.with_course({"course_id": "CS 105", "hidden": True})
    renamed = hidden.with_course({"course_id": "CS 105", "title": "Inside the Abacus", "Visible": True})
    assert hidden.recommend(only=["CS 105"]) == []
    assert [result.title for result in renamed.search("abacus")] == ["Inside the Abacus"]
    assert renamed.data.courses.drop("title").equals(blend.data.courses.drop("title"))


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ({"taken": ["CS 1O1"]}, "Did you mean 'CS 101'"),
        ({"taken": ["calculus i"]}, "title of 'MATH 101'"),
        ({"only": ["nope"]}, "No course has the id 'nope'"),
        ({"where": {"levle": "x"}}, "Did you mean 'level'"),
        ({"k": 0}, "at least 1"),
        ({"k": 10**9}, "10,000"),
        ({"diversity": 2}, "from 0 to 1"),
        ({"boost": {"CS 101": float("nan")}}, "factor above 0"),
        ({"states": {"CS 101": "asleep"}}, "not a state"),
        ({"interests": "x" * 20_000}, "longer than"),
        ({"language": "fr"}, "en or zh"),
    ],
)
def test_a_bad_request_says_what_to_do(blend, request_, message):
    with pytest.raises(coursewise.InputError, match=message):
        blend.recommend(**request_)


def test_a_misspelt_rule_is_not_ignored(blend):
    with pytest.raises(TypeError, match="Did you mean 'exclude'"):
        blend.recommend(exlude=["CS 101"])


def test_a_long_chain_of_rules_leaves_each_learner_of_a_batch_only_their_next_course():
    names = [f"CS {100 + number}" for number in range(150)]
    courses = pl.DataFrame({"course_id": names, "prerequisites": ["", *names[:-1]]})
    enrolments = pl.DataFrame({"learner_id": names[:-1], "course_id": names[:-1], "status": "passed"})
    model = coursewise.fit(coursewise.read(courses=courses, enrolments=enrolments), "popular")
    assert model.recommend_many(any_level=True)["course_id"].to_list() == names[1:]
