import pytest

from coursewise.requirements.equivalents import home_listings

CATALOGUE = {
    "ECE 101": ("Circuits", "Build circuits by Kirchhoff, and learn to spot faults recursively. Goes with ECE 102."),
    "ECE 102": ("Silicon Chips", "What silicon does. Follows ECE 101."),
    "ECON 1": ("Prices", "The theory of markets."),
    "ECON 2": ("Brands", "The practice of marketing."),
    "ECON 3": ("Auctions", "Same as ECON 4. See ECON 4."),
    "ECON 4": ("Auctions", "Bids and reserves in markets. Same as ECON 3."),
    "ZH 1": ("园林", "园林兼具山水，用以陶冶性情，以后再讲第二部分。"),
}
ROW = list(CATALOGUE).index


@pytest.fixture(scope="module")
def listed(table):
    return table(*({"course_id": key, "title": title, "description": text} for key, (title, text) in CATALOGUE.items()))


@pytest.fixture(scope="module")
def index(fit, listed):
    return fit(listed)


def test_verbs_adverbs_and_subject_codes_are_no_keywords(index):
    assert set(index.keywords(ROW("ECE 101"))) == {"circuits", "Kirchhoff", "faults"}
    chinese = set(index.keywords(ROW("ZH 1")))
    assert {"园林", "山水"} <= chinese
    assert chinese.isdisjoint({"兼具", "用以", "以后", "第二"})


def test_a_title_does_not_capitalise_a_word(index):
    assert "silicon" in index.keywords(ROW("ECE 102"))


def test_a_course_keeps_its_own_form_of_a_word(index, listed, table, change):
    assert "markets" in index.keywords(ROW("ECON 1"))
    assert "marketing" in index.keywords(ROW("ECON 2"))
    assert index.shared_keywords(ROW("ECON 4"), ROW("ECON 1")) == ["markets"]
    added = change(index, listed, len(CATALOGUE), table({"title": "Stalls", "description": "A market for fish."}))
    assert {"market", "fish"} <= set(added.keywords(len(CATALOGUE)))
    assert added.keyword_lists().to_list()[:-1] == index.keyword_lists().to_list()


def test_a_chinese_word_is_shared_from_inside_a_compound(fit, table):
    assert fit(table("商务与礼仪", "电子商务", "园林")).shared_keywords(0, 1) == ["商务"]


def test_a_cross_listing_has_the_text_of_its_home_and_gives_way_to_it(index, listed):
    pointer, home = ROW("ECON 3"), ROW("ECON 4")
    assert home_listings(listed).tolist() == [home if row == pointer else row for row in range(len(listed))]
    assert index.keywords(pointer) == index.keywords(home) == index.keyword_lists()[pointer].to_list()
    assert index.listed_neighbours.row(pointer)[0].tolist() == index.listed_neighbours.row(home)[0].tolist()
    shown = index.listed_neighbours.row(ROW("ECON 1"))[0].tolist()
    assert home in shown[: [*shown, pointer].index(pointer)]
