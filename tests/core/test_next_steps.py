"""What follows a course by the catalogue alone."""

import polars as pl

import coursewise

WRITING = "Essays, paragraphs, arguments and sources in academic writing."
SUBJECTS = {"BOT": "plants and roots", "GEO": "rocks and minerals", "LAW": "courts and contracts"}


def list_after_writing(required, exclusions):
    rows = [
        ("WRI 105", "Writing and Research", WRITING, "", ""),
        ("ESL 111", "Academic Writing", WRITING, "", ""),
        ("ESL 115", "Principles of Composition", WRITING, "", exclusions),
        ("JOU 120", "Writing Essays", WRITING, "", ""),
        *((f"{code} 200", words.title(), f"On {words}.", required, "") for code, words in SUBJECTS.items()),
    ]
    courses = pl.DataFrame(rows, ["course_id", "title", "description", "prerequisites", "exclusions"], orient="row")
    results = coursewise.fit(coursewise.read(courses=courses)).recommend(taken=["WRI 105"])
    return [one.course_id for one in results]


def test_a_parallel_course_elsewhere_is_held_back_and_a_service_course_leads_less_far():
    plain, ruled = list_after_writing("", ""), list_after_writing("WRI 105", "WRI 105|ESL 111")
    assert plain.index("ESL 111") < 3
    assert ruled[-1] == "ESL 111"
    assert set(ruled[:3]) == {f"{code} 200" for code in SUBJECTS}


def test_variants_of_one_course_do_not_crowd_a_list():
    integrals = "Integrals, series, areas and volumes, from limits and derivatives."
    rows = [
        ("MAT 100", "Derivatives", "Limits and derivatives, before integrals.", ""),
        ("MAT 101", "Integrals for Physics", integrals, "MAT 100"),
        ("MAT 103", "Integrals for Biology", integrals, "MAT 100"),
        ("MAT 110", "Logic", "Truth tables and proofs.", "MAT 100"),
        ("MAT 120", "Geometry", "Triangles and circles.", "MAT 100"),
        *((f"{code} 200", words.title(), f"On {words}.", "MAT 101 or MAT 103") for code, words in SUBJECTS.items()),
    ]
    courses = pl.DataFrame(rows, ["course_id", "title", "description", "prerequisites"], orient="row")
    listed = coursewise.fit(coursewise.read(courses=courses)).recommend(taken=["MAT 100"])
    assert [one.title.startswith("Integrals") for one in listed] == [True, False, False, True]
