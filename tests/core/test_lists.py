"""Lists that an adviser would hand to a student, from a synthetic catalogue under several numberings."""

import random
from dataclasses import replace

import polars as pl
import pytest

import coursewise
from coursewise.text.fitting import fit_text
from coursewise.training import from_text

SUBJECTS = {
    "BOT": ("Botany", "plants, roots and leaves"),
    "CHE": ("Chess", "openings, gambits and endgames"),
    "DAN": ("Dance", "rhythm, steps and choreography"),
    "GEO": ("Geology", "rocks, minerals and volcanoes"),
    "JAZ": ("Jazz", "swing, chords and improvisation"),
    "LAW": ("Law", "courts, contracts and statutes"),
}
# Each role: its title, its year of study (5 is graduate), and the role that it requires.
ROLES = {
    "intro": ("Introduction to {}", 1, None),
    "one": ("{} Practice I", 1, None),
    "two": ("{} Practice II", 1, None),
    "topics": ("Special Topics", 1, None),
    "methods": ("{} Methods", 2, "intro"),
    "history": ("History of {}", 2, None),
    "twin": ("History of {}", 2, None),
    "theory": ("Advanced {} Theory", 3, "methods"),
    "frontiers": ("Frontiers of {}", 4, None),
    "graduate": ("Problems of {}", 5, None),
    "doctoral": ("{} for Doctoral Students", 5, None),
    "thesis": ("Thesis Research", 5, None),
}
NUMBERINGS = {
    "hundreds": lambda year, at: 100 * year + at,
    "thousands": lambda year, at: (1000, 2000, 3000, 4000, 9000)[year - 1] + 7 * at,
    "divisions": lambda year, at: (1, 40, 100, 140, 200)[year - 1] + at,
    "levels 7 to 11": lambda year, at: f"{6 + year:02}{at:03}",
}


def catalogue(number):
    def code(subject, role):
        return f"{subject} {number(ROLES[role][1], list(ROLES).index(role))}"

    rows = [
        (code(subject, role), title.format(name), f"{name}: {words}.", code(subject, needs) if needs else "")
        for subject, (name, words) in SUBJECTS.items()
        for role, (title, _, needs) in ROLES.items()
    ]
    return pl.DataFrame(rows, ["course_id", "title", "description", "prerequisites"], orient="row"), code


COURSES, CODE = catalogue(NUMBERINGS["hundreds"])


def fit(courses, log=None, method=None):
    enrolments = log and pl.DataFrame(log, ["learner_id", "course_id", "position"], orient="row")
    return coursewise.fit(coursewise.read(courses=courses, enrolments=enrolments), method)


def log_of(*paths, learners=30):
    return [
        (f"{n}-{one}", course, at)
        for n, path in enumerate(paths)
        for one in range(learners)
        for at, course in enumerate(path)
    ]


def ids(results):
    return [result.course_id for result in results]


@pytest.fixture(scope="module")
def model():
    return fit(COURSES)


@pytest.mark.parametrize("numbering", NUMBERINGS)
def test_a_first_year_gets_the_next_step_under_any_numbering(numbering):
    courses, code = catalogue(NUMBERINGS[numbering])
    model = fit(courses)
    listed = ids(model.recommend(taken=[code("GEO", "intro")]))
    assert code("GEO", "methods") in listed[:2]
    unsuitable = {code(subject, role) for subject in SUBJECTS for role in ("topics", "graduate", "doctoral", "thesis")}
    assert not unsuitable & {*listed, *ids(model.recommend())}
    assert unsuitable & set(ids(model.recommend(taken=[code("GEO", "intro")], any_level=True)))
    assert code("GEO", "graduate") in ids(model.recommend(taken=[code("GEO", "doctoral")], k=3))


@pytest.mark.parametrize("levels", [("Beginner", "Postgraduate"), ("初级", "研究生"), ("Year 1", "Master's")])
def test_a_level_column_needs_no_numbers(levels):
    titles = ["Rocks", "Rocks and Rivers", "Rocks of the Moon", "Opera"]
    courses = pl.DataFrame({"course_id": list("abcd"), "title": titles, "level": [levels[at] for at in (0, 1, 0, 0)]})
    assert ids(fit(courses).recommend(taken=["a"])) == ["c", "d", "b"]


def test_a_code_may_open_with_its_level():
    ids_ = [f"{level}GEO1{name}" for level in (4, 5, 6) for name in ("ROC", "MAP")]
    outline = fit(pl.DataFrame({"course_id": ids_, "title": ids_})).catalogue.outline
    assert outline.levels.tolist() == [1, 1, 2, 2, 3, 3]
    assert outline.subject_names == ["GEO"]


def test_courses_that_carry_credit_have_placeholders_without_any_codes():
    courses = pl.DataFrame({"course_id": list("abc"), "title": ["Rocks", "Topics in Rocks", "Freshman Seminar"]})
    assert not fit(courses).catalogue.outline.placeholders.any()
    assert fit(courses.with_columns(credits=3)).catalogue.outline.placeholders.tolist() == [False, True, True]


def test_a_test_course_is_a_placeholder_but_a_course_on_testing_is_not():
    dummies = ["Test course", "Demo Course 2", "TEST", "测试课程", "测试课程（1）", "演示课"]
    titles = [*dummies, "Test Automation", "Software Testing", "软件测试", "测试技术"]
    courses = pl.DataFrame({"course_id": list("abcdefghij"), "title": titles})
    assert fit(courses).catalogue.outline.placeholders.tolist() == [title in dummies for title in titles]


def test_a_newcomer_is_offered_the_usual_course_before_its_honours_track():
    rows = [("GEO 101", "Honors Rocks", ""), ("GEO 102", "Maps", "")]
    rows += [(f"GEO 20{n}", f"Field {name}", "GEO 101 or GEO 102") for n, name in enumerate(["Notes", "Tools"])]
    courses = pl.DataFrame(rows, ["course_id", "title", "prerequisites"], orient="row")
    assert ids(fit(courses).recommend()) == ["GEO 102", "GEO 101"]


@pytest.mark.parametrize("form", ["c{}", "course_{}7", "{}"])
def test_serial_numbers_are_no_levels(form):
    courses = pl.DataFrame(
        {"course_id": [form.format(n) for n in range(100, 700)], "title": [f"T{n}x" for n in range(600)]}
    )
    outline = fit(courses).catalogue.outline
    assert pl.Series(outline.levels).is_nan().all()
    assert not outline.subject_names


def test_what_is_held_back_can_be_found_planned_and_boosted(model):
    thesis, taken = CODE("GEO", "thesis"), [CODE("GEO", "intro")]
    assert thesis in ids(model.search(thesis))
    assert ids(model.path(thesis, taken=taken)) == [thesis]
    assert ids(model.recommend(taken=taken, only=[thesis])) == [thesis]
    for named in (thesis, thesis.lower().replace(" ", ""), f"{taken[0]}|{thesis}"):
        assert ids(model.recommend(taken=taken, boost={named: 100}, k=1)) == [thesis]


def test_a_senior_is_not_sent_back_to_the_start_of_their_subject(model):
    assert CODE("GEO", "one") not in ids(model.recommend(taken=[CODE("GEO", "frontiers")]))


@pytest.mark.parametrize(
    "titles",
    [
        ("Calculus I", "Calculus II"),
        ("Calculus", "Calculus 2"),
        ("高等数学(上)", "高等数学（下）"),
        ("Circuits, Part 1: Basics", "Circuits, Part 2: Speed"),
        ("Higher Physics 1A", "Physics 1B"),
    ],
)
def test_an_earlier_part_is_never_listed(titles):
    model = fit(pl.DataFrame({"course_id": ["first", "second", "other"], "title": [*titles, "Opera"]}))
    assert ids(model.recommend(taken=["second"], interests=titles[0])) == ["other"]
    assert model.recommend(taken=["first"])[0].evidence.kind == "later_part"


def test_enrolments_win_over_levels_series_and_placeholders():
    intro, graduate, topics, one, two = (CODE("GEO", role) for role in ("intro", "graduate", "topics", "one", "two"))
    model = fit(COURSES, log_of([intro, graduate], [intro, topics], [two, one]), "linear")
    assert set(ids(model.recommend(taken=[intro], k=2))) == {graduate, topics}
    [back] = model.recommend(taken=[two], k=1)
    assert (back.course_id, back.evidence.learners) == (one, 30)
    orderly = fit(COURSES, log_of([one, two]), "linear")
    assert one not in ids(orderly.recommend(taken=[two], k=100))


def test_terms_that_mix_years_are_no_sign_that_learners_ignore_levels():
    terms = [["intro"], ["history", "theory"], ["methods", "frontiers"]]
    log = [(f"L{n}", CODE("GEO", role), at) for n in range(30) for at, term in enumerate(terms) for role in term]
    assert not fit(COURSES, log, "popular").fitted.knowledge.habits.ignores_levels
    downhill = log_of([CODE("GEO", "frontiers"), CODE("GEO", "one")])
    assert fit(COURSES, downhill, "popular").fitted.knowledge.habits.ignores_levels


def test_a_title_is_listed_once_with_its_other_versions_beside_it(model):
    twins = {CODE("GEO", "history"), CODE("GEO", "twin")}
    for results in (model.recommend(taken=[CODE("GEO", "intro")], k=100), model.similar(CODE("GEO", "intro"), k=100)):
        [listed] = [one for one in results if one.course_id in twins]
        assert {listed.course_id, *listed.versions} == twins
    [left] = model.recommend(only=[CODE("GEO", "twin")])
    assert left.versions == ()


def test_another_version_of_a_taken_course_has_one_place_in_ten_if_learners_take_them(model):
    pairs = [[CODE(subject, "history"), CODE(subject, "twin")] for subject in SUBJECTS]
    taken, repeating = [first for first, _ in pairs], fit(COURSES, log_of(*pairs), "linear")
    results = repeating.recommend(taken=taken, k=20)
    versions = [place for place, one in enumerate(results) if one.title.startswith("History")]
    assert [place // 10 for place in versions] == [0, 1]
    assert results[versions[0]].reason.startswith("Another version of History")
    for others in (repeating.recommend(taken=taken, other_versions=False, k=100), model.recommend(taken=taken, k=5)):
        assert not [one.course_id for one in others if one.title.startswith("History")]


def test_another_way_into_a_taken_course_is_no_next_step():
    rows = [
        ("GEO 100", "Rocks for Everyone", "Rocks, minerals and volcanoes.", ""),
        ("GEO 101", "Numbers", "Sums and ratios.", ""),
        ("GEO 110", "Rocks", "Rocks, minerals and volcanoes, in depth.", "GEO 100 or GEO 101"),
        ("GEO 120", "Rivers", "Water, rocks and erosion.", ""),
        ("JAZ 200", "Swing", "Chords and rhythm.", ""),
    ]
    model = fit(pl.DataFrame(rows, ["course_id", "title", "description", "prerequisites"], orient="row"))
    assert ids(model.recommend(taken=["GEO 101", "GEO 110"]))[0] == "GEO 120"


def test_a_sequel_is_no_alternative_even_where_a_requirement_takes_either():
    rows = [("GEO 101", "Rocks", ""), ("GEO 102", "Rivers", "GEO 101"), ("GEO 103", "Maps", "")]
    rows += [("GEO 301", "Glaciers", "GEO 101 or GEO 102"), ("GEO 302", "Surveys", "GEO 103")]
    model = fit(pl.DataFrame(rows, ["course_id", "title", "prerequisites"], orient="row"))
    assert ids(model.recommend(taken=["GEO 101"]))[0] == "GEO 102"


def test_a_reason_names_a_whole_interest_or_none(model):
    assert {one.evidence.keywords for one in model.recommend(interests="jazz swing chords", k=3)} == {()}
    assert ("volcanoes",) in {one.evidence.keywords for one in model.recommend(interests="volcanoes, opera")}


def test_a_list_reflects_the_whole_history(model):
    taken = [CODE(subject, "intro") for subject in ("BOT", "JAZ", "LAW")]
    assert {name[:3] for name in ids(model.recommend(taken=taken, k=4))} == {"BOT", "JAZ", "LAW"}


def test_a_waived_course_shows_level_and_interest(model):
    results = model.recommend(waived=[CODE("JAZ", "intro"), CODE("JAZ", "methods")], k=2)
    reasons = {one.course_id: one.reason for one in results}
    assert reasons[CODE("JAZ", "theory")] == "Builds on Jazz Methods, which you have credit for."


def test_a_locked_interest_is_shown_with_the_way_there_and_no_starters(model):
    results = model.recommend(interests="Advanced Chess Theory", k=50)
    assert results[0].course_id == CODE("CHE", "theory")
    assert results[0].way == (CODE("CHE", "intro"), CODE("CHE", "methods"))
    assert {one.evidence.kind for one in results} <= {"interests", "interests_related"}
    assert not any(one.missing for one in model.recommend(interests="Advanced Chess Theory", include_locked=False))


def test_pages_and_batches_agree_for_any_history(model):
    rng = random.Random(0)
    for _ in range(25):
        asked = {"taken": rng.sample(list(COURSES["course_id"]), rng.randint(0, 5))}
        asked |= {"interests": rng.choice(["", "chess", "theory"]), "diversity": rng.choice([0, 0.4])}
        whole, size = model.recommend(k=80, **asked), rng.randint(4, 30)
        assert [one for at in range(0, 80, size) for one in model.recommend(k=size, offset=at, **asked)] == whole
        assert len({one.title for one in whole}) == len(whole)
        assert [one.score for one in whole] == sorted((one.score for one in whole), reverse=True)


def test_no_reason_goes_through_a_hidden_course():
    rows = [("ART 201", "Weaving", "ART 101"), ("ART 250", "Pottery", "ART 101"), ("ART 101", "Secret Craft", "")]
    rows += [(f"MUS {100 + 9 * at}", f"Opus {at}x", "") for at in range(30)]
    courses = pl.DataFrame(rows, ["course_id", "title", "prerequisites"], orient="row")
    shown, hidden = (fit(courses.with_columns(hidden=pl.col("course_id") == name)) for name in ("", "ART 101"))
    asked = {"states": {"ART 201": "viewed"}, "only": ["ART 250"], "include_locked": True}
    assert "Secret Craft" in shown.recommend(**asked)[0].reason
    [result] = hidden.recommend(**asked)
    assert (result.reason, result.evidence.path) == ("More in ART, after Weaving, which you looked at.", ())


def test_a_course_number_in_the_text_relates_no_courses():
    rows = [
        ("RUSS 325", "Chekhov", "Plays and stories. Compare CWL 325, EPS 210 or 325."),
        ("EPS 325", "Social Media", "Networks online. Compare RUSS 210 and CWL 325."),
        ("RUSS 210", "Tolstoy", "Novels and stories."),
    ]
    courses = pl.DataFrame(rows, ["course_id", "title", "description"], orient="row")
    model = fit(courses.with_columns(pl.col("description").str.replace("Compare ", "").str.replace("CWL", "EPS")))
    assert ids(model.similar("RUSS 325")) == ["RUSS 210"]


def test_a_filter_does_not_cut_similar_courses_short():
    rows = [(f"p{n}", f"Python loops {n}x", "Python programming with loops and lists", "English") for n in range(150)]
    rows += [(f"f{n}", f"Gardens {n}y", "Python programming for garden robots and pumps", "French") for n in range(3)]
    rows += [(f"o{n}", f"Opera {n}z", "Arias and overtures", "French") for n in range(300)]
    model = fit(pl.DataFrame(rows, ["course_id", "title", "description", "language"], orient="row"))
    french = model.similar("p0", where={"language": "French"})
    assert sorted(ids(french)) == ["f0", "f1", "f2"]
    assert model.similar_all(where={"language": "French"}).filter(course_id="p0")["similar_id"].to_list() == ids(french)


def test_an_introduction_is_most_like_courses_of_a_like_level():
    intro = COURSES.filter(course_id=CODE("BOT", "intro"))
    same_words = intro.with_columns(course_id=pl.lit("BOT 599"), title=pl.lit("Botany: Introduction"))
    listed = ids(fit(pl.concat([COURSES, same_words])).similar(CODE("BOT", "intro")))
    assert listed.index("BOT 599") > 4


@pytest.mark.parametrize("method", ["content", "linear", "popular"])
def test_of_two_equivalents_a_list_holds_the_one_in_the_learners_language(method):
    english = {"cook": "", "row": "", "chess": "ajedrez", "advanced weaving": "tejido avanzado"}
    rows = [(course, course.title(), "English", same_as) for course, same_as in english.items()]
    rows += [(course, course.title(), "Spanish", "") for course in ("cocina", "ajedrez", "tejido avanzado")]
    courses = pl.DataFrame(rows, ["course_id", "title", "language", "same_as"], orient="row")
    model = fit(courses, log_of(["row", "ajedrez"], ["row", "advanced weaving"]), method)
    assert set(ids(model.recommend(taken=["cook"]))) == {"row", "chess", "advanced weaving", "cocina"}
    assert set(ids(model.recommend(taken=["cocina"]))) == {"row", "ajedrez", "tejido avanzado", "cook"}
    assert ids(model.recommend(taken=["cook"], interests="ajedrez"))[0] == "ajedrez"
    assert len(model.recommend(taken=["cook"], where="language=Spanish")) == 3


def test_an_advanced_match_in_the_learners_own_subject_comes_first():
    rows = [("BOT 450", "Seed Statistics", "", ""), ("LAW 350", "Legal Statistics", "", "")]
    model = fit(pl.concat([COURSES, pl.DataFrame(rows, COURSES.columns, orient="row")]))
    assert ids(model.recommend(taken=[CODE("JAZ", "one")], interests="statistics"))[0] == "LAW 350"
    assert ids(model.recommend(taken=[CODE("BOT", "one")], interests="statistics"))[0] == "BOT 450"


def test_a_course_as_large_as_a_programme_is_no_starter():
    first = ids(fit(COURSES).recommend())[0]
    credits = pl.when(pl.col("course_id") == first).then(30).otherwise(3)
    assert first not in ids(fit(COURSES.with_columns(credits=credits)).recommend(k=5))


@pytest.mark.parametrize(("roles", "read_at_once"), [(("one", "two"), False), (("topics", "one"), True)])
def test_linear_reads_the_text_only_when_it_can_bear_on_a_list(monkeypatch, roles, read_at_once):
    readings = []
    monkeypatch.setattr(from_text, "fit_text", lambda *given: readings.append(given) or fit_text(*given))
    courses = COURSES.with_columns(prerequisites=pl.lit(""), course_id=pl.col("course_id").str.reverse())
    log = log_of([CODE("GEO", role)[::-1] for role in roles], [CODE("LAW", "history")[::-1]])
    model = fit(courses, log, "linear")
    lists = model.recommend_many()
    assert len(readings) == read_at_once
    knowledge = model.fitted.knowledge
    with_text = replace(model.fitted, knowledge=replace(knowledge, comes_after=knowledge.advice))
    assert len(readings) == 1
    assert coursewise.Model(model.record, with_text).recommend_many().equals(lists)
