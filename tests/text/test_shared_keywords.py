def test_keywords_are_written_in_the_catalogue(index, courses):
    text = " ".join([*courses["title"], *courses["description"]])
    lists = index.keyword_lists(k=4).to_list()
    assert lists == [index.keywords(row, 4) for row in range(len(courses))]
    for keywords in lists:
        assert 0 < len(keywords) <= 4
        for keyword in keywords:
            at = text.index(keyword) + len(keyword)
            assert not (text[at].isascii() and text[at].isalpha()) or f"{keyword} " in text


def test_shared_keywords_prefer_a_phrase_to_its_halves(index, row_of):
    shared = index.shared_keywords(row_of("Machine Learning"), row_of("Applied Machine Learning"))
    assert [keyword.lower() for keyword in shared] == ["machine learning", "classification"]


def test_unrelated_courses_and_bland_words_give_no_shared_keywords(fit, table):
    index = fit(table("Introduction to Jazz", "Introduction to Tax", {"course_id": "x"}))
    assert index.shared_keywords(0, 1) == index.shared_keywords(0, 2) == index.shared_keywords(2, 0) == []
