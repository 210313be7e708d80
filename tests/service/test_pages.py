from string import Formatter

import polars as pl
import pytest
from selectolax.lexbor import LexborHTMLParser

import coursewise
from coursewise.service.web.rendering import WORDS

PAGES = ["/?", "/catalogue?", "/catalogue?q=data", "/course?course=AI+301", "/path?goal=AI+420", "/admin?"]
MARKUP = "\"'><img src=x onerror=alert(1)> &lt;script&gt;alert(1)&lt;/script&gt;"


def courses_on(response):
    assert response.status_code == 200, response.text
    return [card.attributes["data-course"] for card in LexborHTMLParser(response.text).css("li[data-course]")]


def test_every_page_comes_in_both_languages_and_loads_only_our_own_files(reader):
    for address in PAGES:
        english = LexborHTMLParser(reader.get(address).text)
        chinese = LexborHTMLParser(reader.get(address, headers={"Accept-Language": "zh-CN,zh"}).text)
        assert [page.css_first("nav a").text() for page in (english, chinese)] == ["For you", "为你推荐"]
        assert reader.get(f"{address}&lang=zh").text.count("为你推荐")
        for element in english.css("[src], link"):
            file = element.attributes.get("src") or element.attributes["href"]
            assert file.startswith("./static/")
            assert reader.get(file[1:]).status_code == 200


def test_both_languages_have_the_same_blanks():
    for wordings in WORDS.values():
        english, chinese = ({blank for _, blank, _, _ in Formatter().parse(text) if blank} for text in wordings)
        assert english == chinese


def test_choices_shape_the_page_and_are_not_stored(reader):
    expected = reader.ids(taken=["CS 101"], exclude=["DS 100"], where=["level=Beginner"], k=12)
    choices = {"taken": ["CS 101", "long gone"], "dismissed": ["DS 100"], "where": {"level": "Beginner", "gone": "x"}}
    assert set(courses_on(reader.post("/", json=choices))) == set(expected)
    assert reader.ask("status")["events"] == 0


def test_an_administrator_sees_any_learners_list(reader):
    assert courses_on(reader.get("/?learner=L7")) == reader.ids(learner="L7", k=12)


def test_a_path_shows_what_is_done_open_and_locked(reader):
    page = LexborHTMLParser(reader.post("/path?goal=AI+401", json={"taken": ["CS 101", "MATH 101", "STAT 100"]}).text)
    marked = {mark: [one.attributes["data-course"] for one in page.css(f".step.{mark}")] for mark in ("open", "locked")}
    assert marked == {"open": ["MATH 220"], "locked": ["AI 301", "AI 401"]}
    assert len(page.css(".step.done")) == 3


def test_empty_and_error_states(client):
    assert "No course matches" in client.get("/catalogue?q=zzzzqq").text
    assert "No course mentions" in client.post("/", json={"taken": ["CS 101"], "interests": "zzzzqq"}).text
    assert "reached this goal" in client.post("/path?goal=CS+101", json={"taken": ["CS 101"]}).text
    assert "no path" in client.get("/path?goal=CS+125").text
    for address, status in [("/course?course=none", 404), ("/course", 422), ("/a/b", 404)]:
        response = client.get(address)
        assert (response.status_code, bool(LexborHTMLParser(response.text).css(".blank h1"))) == (status, True)


def test_markup_in_any_text_stays_text(client):
    fields = dict.fromkeys(["course_id", "title", "description", "category", "teacher", "code"], MARKUP)
    assert client.put("/api/course", json=fields | {"url": "javascript:alert(1)"}).status_code == 200
    for address, name in [("/course", "course"), ("/path", "goal"), ("/catalogue", "q"), ("/", "learner")]:
        response = client.post(address, params={name: MARKUP}, json={"taken": [MARKUP] * (name != "goal")})
        page = LexborHTMLParser(response.text)
        assert "alert(1)" in page.body.text()
        assert not page.css("main img, body script, [onerror], [href^=javascript]")


def test_a_cross_listing_shows_the_prerequisites_that_lock_it(client):
    client.put("/api/course", json={"course_id": "DS 999", "title": "Twin", "same_as": ["STAT 210"]})
    assert "DS 999" not in client.ids(only=["DS 999"])
    assert "MATH 101" in LexborHTMLParser(client.get("/course?course=DS+999").text).css_first(".prose").text()


def test_a_course_links_to_its_platform(start):
    client = start(course_url="https://example.edu/c/{course_id}")
    client.put("/api/course", json={"course_id": "AI 100", "url": "https://example.edu/own"})
    assert 'href="https://example.edu/own"' in client.get("/course?course=AI+100").text
    assert 'href="https://example.edu/c/AI%20301"' in client.get("/course?course=AI+301").text


@pytest.mark.parametrize("method", ["blend", "popular"])
def test_a_catalogue_of_one_bare_course_serves(start, folder, method):
    coursewise.fit(coursewise.read(courses=pl.DataFrame({"course_id": ["A"]})), method=method).save(folder)
    client = start()
    assert courses_on(client.get("/")) == courses_on(client.get("/path?goal=A")) == ["A"]
    assert {client.get(address).status_code for address in ("/course?course=A", "/catalogue", "/admin")} == {200}
