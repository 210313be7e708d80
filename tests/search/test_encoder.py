import pytest

pytestmark = pytest.mark.extra


@pytest.fixture(scope="module")
def encoded(fit, courses):
    return fit(*courses, encoder="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2")


def test_a_chinese_query_finds_an_english_course(encoded, model):
    assert model.search("烤面包") == []
    assert encoded.search("烤面包")[0].title == encoded.recommend(interests="烤面包")[0].title == "Baking Bread"


def test_names_still_come_first(encoded):
    assert encoded.search("deep neu")[0].title == "Deep Neural Networks"


@pytest.mark.parametrize("query", ["", "jkdfhgw", "xxqq zzvv", "!!!"])
def test_nonsense_still_matches_nothing(encoded, query):
    assert encoded.search(query) == []
