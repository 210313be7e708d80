import pytest

from coursewise.errors import InputError

pytestmark = pytest.mark.extra
ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@pytest.fixture(scope="module")
def encoded(fit, courses):
    return fit(courses, encoder=ENCODER)


def test_courses_meet_across_languages(encoded, row_of):
    assert row_of("Machine Learning") in encoded.neighbours.row(row_of("机器学习"))[0][:3]


def test_an_added_course_is_encoded(encoded, table, courses, change):
    index = change(encoded, courses, len(courses), table("Playing the Piano"))
    assert index.encoding.match("弹钢琴")[0].argmax() == len(courses)


def test_a_folder_that_holds_no_model_is_refused(fit, courses, tmp_path):
    with pytest.raises(InputError, match="Cannot load the encoder"):
        fit(courses, encoder=str(tmp_path))
