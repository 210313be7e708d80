import re
from dataclasses import replace
from string import Formatter
from urllib.parse import parse_qs, urlsplit

import polars as pl
import pytest
from selectolax.lexbor import LexborHTMLParser

import coursewise
from coursewise.model import Model
from coursewise.service.web.rendering import WORDS

PAGES = ["/?", "/catalogue?", "/catalogue?q=data", "/course?course=AI+301", "/path?goal=AI+420", "/admin?"]
MARKUP = "\"'><img src=x onerror=alert(1)> &lt;script&gt;alert(1)&lt;/script&gt;"
SPOKEN = ("aria-label", "title", "placeholder", "data-announce")
NO_KEY = {"Authorization": ""}


def page_of(response, status=200):
    assert response.status_code == status, response.text
    return LexborHTMLParser(response.text)


def courses_on(response):
    return [card.attributes["data-course"] for card in page_of(response).css("li.card[data-course]")]


def texts(page, selector):
    return [" ".join(node.text().split()) for node in page.css(selector)]


def link_on(page, words):
    """The address of the link that begins with these words, or None."""
    return next((link.attributes["href"][1:] for link in page.css("a") if link.text().startswith(words)), None)


@pytest.fixture
def serving(start, folder):
    def served(*courses, **options):
        coursewise.fit(coursewise.read(courses=pl.DataFrame(courses))).save(folder)
        return start(**options)

    return served


def test_every_page_comes_in_both_languages_and_loads_only_our_own_files(reader):
    for address in PAGES:
        english = page_of(reader.get(address))
        chinese = page_of(reader.get(address, headers={"Accept-Language": "zh-CN,zh"}))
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


def test_nothing_is_english_on_the_chinese_pages_of_a_chinese_catalogue(serving):
    client = serving(
        {"course_id": "甲", "title": "高等数学", "prerequisites": "", "corequisites": "", "exclusions": ""},
        {"course_id": "乙", "title": "线性代数", "corequisites": "甲", "exclusions": "丁"},
        {"course_id": "丙", "title": "机器学习", "prerequisites": "甲 或 乙"},
        {"course_id": "丁", "title": "矩阵论"},
        {"course_id": "戊", "title": "深度学习", "prerequisites": "丙、乙"},
    )
    addresses = [
        "/?find=天文",
        "/catalogue?q=天文",
        "/catalogue?after=甲",
        "/course?course=戊",
        "/course?course=乙",
        "/a?",
    ]
    addresses += ["/path?goal=戊", "/path?goal=戊&taken=丙", "/path?goal=戊&taken=丁", "/path?goal=丙&taking=丙"]
    addresses += ["/admin?", "/course?", "/course?course=己", "/?learner=己", "/?key=己", f"/?{client.link('己', -1)}"]
    answers = [client.get(f"{address}&lang=zh") for address in addresses]
    answers += [client.post("/?lang=zh", json={"interests": interests}) for interests in ("深度学习", "天文")]
    for answer in answers:
        page = LexborHTMLParser(answer.text)
        said = [value for node in page.css("*") for name, value in node.attributes.items() if name in SPOKEN]
        words = set(re.findall(r"\b[A-Za-z]{2,}\b", " ".join([page.body.text(separator=" "), *filter(None, said)])))
        assert answer.status_code < 500
        assert words <= {"Coursewise", "English", "JavaScript", "UTC", "xAPI"}, answer.url


def test_every_signal_and_method_has_a_chinese_name():
    from coursewise.settings import Method

    signals = coursewise.fit(coursewise.sample_data(learners=800)).summary.importance
    names = [*(f"method_{method}" for method in Method.__args__), *(name.removeprefix("same ") for name in signals)]
    assert signals
    assert [name for name in names if f"of_{name}" not in WORDS] == []


def test_the_profile_shapes_the_page_as_one_term_and_is_not_stored(reader):
    expected = reader.ids(taken="CS 101|BIO 101", waived="MATH 101", exclude="DS 100", where="level=Beginner", k=12)
    for taken in (["CS 101", "long gone", "BIO 101"], ["bio101", "CS 101"]):
        profile = {"taken": taken, "waived": ["MATH 101"], "dismissed": ["DS 100"]}
        assert set(courses_on(reader.post("/?where=level=Beginner&where=gone=x", json=profile))) == set(expected)
    assert reader.ask("status")["events"] == 0


def test_an_administrator_sees_any_learners_list_and_whole_record(client, small):
    taken = small.courses["course_id"].head(20)
    for course in taken:
        client.tell("keen", course, "complete")
    response = client.get("/?learner=keen")
    assert courses_on(response) == client.ids(learner="keen", k=12)
    assert set(texts(page_of(response), ".chip .code")) == set(taken)


def test_a_learner_who_is_unknown_or_erased_is_said_to_be(client):
    client.delete("/api/learner?learner=L8")
    for learner in ("L8", "L8x"):
        assert texts(page_of(client.get(f"/?learner={learner}"), 404), "h1") == ["No learner has this id"]
    assert courses_on(client.get(f"/?{client.link('new today')}"))


@pytest.mark.parametrize("address", ["/?", "/catalogue?", "/catalogue?q=geology&"])
def test_paging_reaches_every_course_of_a_filter_once(serving, address):
    rocks = [{"course_id": f"r{n}", "title": f"Geology of site s{n}x", "level": f"L{n % 2}"} for n in range(290)]
    client, address, seen = serving(*rocks), f"{address}where=level=L0", []
    while address:
        page = page_of(response := client.get(address))
        assert texts(page, ".pager p")[0].endswith("of 145")
        if not (address := link_on(page, "Show more")):
            seen += courses_on(response)
            address = link_on(page, "Next page")
    assert sorted(seen) == sorted(rock["course_id"] for rock in rocks[::2])
    assert "popular" not in response.text
    assert courses_on(client.get("/catalogue?start=5000")) == courses_on(client.get("/catalogue"))


def test_the_catalogue_puts_the_most_popular_first_and_says_so(reader, small):
    response = reader.get("/catalogue")
    assert "most popular come first" in response.text
    assert courses_on(response)[0] in small.enrolments["course_id"].value_counts(sort=True)["course_id"][:2]


def test_courses_of_one_title_are_told_apart_and_all_reachable(serving):
    namesakes = [{"course_id": f"C_{n}", "title": "概率论", "school": f"第{min(n, 9)}大学"} for n in range(11)]
    client = serving(*namesakes)
    page = page_of(client.get(link_on(page_of(client.get("/?find=概率论")), "More matches")))
    assert len(set(texts(page, ".matches li"))) == 11
    assert len(page_of(client.get("/")).css(".course details li")) == 10


def test_a_search_shows_its_note_and_ended_courses(reader):
    assert "Searched for “calculus”" in reader.get("/catalogue?q=calculas").text
    assert "Ended" in texts(page_of(reader.get("/?find=flash")), ".matches li")[0]
    assert "No course mentions" in reader.get("/catalogue?q=zzzzqq").text
    assert "No course mentions" in reader.post("/", json={"taken": ["CS 101"], "interests": "zzzzqq"}).text


def test_a_locked_match_shows_the_way_there(reader):
    page = page_of(reader.post("/", json={"taken": ["AI 301"], "interests": "computer vision"}))
    assert "Take first: AI 401" in texts(page, '[data-course="AI 420"] .meta')


def test_a_path_shows_what_is_done_open_and_locked(reader):
    page = page_of(reader.get("/path?goal=AI+401&taken=CS+101&taken=MATH+101&waived=STAT+100"))
    marked = {mark: [one.attributes["data-course"] for one in page.css(f".step.{mark}")] for mark in ("open", "locked")}
    assert marked == {"open": ["MATH 220"], "locked": ["AI 301", "AI 401"]}
    assert len(page.css(".step.done")) == 3
    ticked = courses_on(reader.get("/path?goal=AI+401&taken=CS+101&taken=BIO+101&taken=AI+301"))
    assert ticked == ["CS 101", "AI 301", "AI 401"]
    assert "Take with or after: MATH 101" in texts(page_of(reader.get("/path?goal=PHYS+101")), ".step .meta")
    assert "Or instead: CS 1" in " ".join(texts(page_of(reader.get("/path?goal=CS+201")), ".step .meta"))
    assert "reached this goal" in reader.get("/path?goal=cs101&taken=CS+101").text
    assert "no path" in reader.get("/path?goal=CS+125").text


def test_a_goal_in_progress_is_not_reached_and_is_shared_as_it_is(client):
    client.tell("new", "CS 101", "enrol")
    own = page_of(client.get(f"/path?goal=CS+101&{client.link('new')}&lang=en"))
    shared = link_on(own, "Copy link")
    assert parse_qs(urlsplit(shared).query) == {"goal": ["CS 101"], "taking": ["CS 101"]}
    for page in (own, page_of(client.get(shared))):
        assert texts(page, ".blank h2") == ["This goal is in progress"]
        assert texts(page, ".step .status")[0] == "In progress"


def test_a_course_shows_its_rules_with_links(reader, client):
    page = page_of(reader.get("/course?course=ai301"))
    assert texts(page, ".gate.choice a .code") == ["STAT 100", "STAT 210"]
    assert "MATH 220 Linear Algebra" in texts(page, ".gate a")
    assert texts(page, ".text.hint a") == ["CS 101", "MATH 220", "STAT 100", "STAT 210"]
    assert texts(page, ".before .is-course small")[:4] == ["Builds on"] * 2 + ["One way in"] * 2
    client.put("/api/course", json={"course_id": "DS 100", "exclusions": "DS 200"})
    assert "DS 200 Data Science with Python" in texts(page_of(client.get("/course?course=DS+100")), ".prose .rows a")


def test_a_course_leads_to_its_main_successors_and_a_cross_listing_shares_its_home(serving):
    def course(number, prerequisites, description="A subject."):
        return {
            "course_id": number,
            "title": f"On {number}",
            "description": description,
            "prerequisites": prerequisites,
        }

    client = serving(
        course("CS 200", "CS 100", "Lists, trees and graphs, with their algorithms. Same as EE 200."),
        course("EE 200", "", "Same as CS 200. See CS 200."),
        course("CS 100", ""),
        *(course(f"CS 30{n}", "CS 200") for n in range(9)),
        course("AA 308", "CS 200", "Same as CS 308."),
        course("CS 400", "CS 308"),
    )
    page = page_of(client.get("/course?course=EE+200"))
    assert "Lists, trees" in texts(page, ".prose .text")[0]
    assert "CS 100" in page.css_first(".prose").text()
    assert texts(page, ".after .code")[0][3:] == "308"
    assert len(courses_on(client.get(link_on(page, "All that it leads to (9)")))) == 9


@pytest.mark.parametrize(
    ("ours", "verdict"), [(0.4, "Better than"), (0.21, "Not clearly different from"), (0.1, "Worse than")]
)
def test_the_admin_page_compares_the_serving_model_with_popularity(start, folder, ours, verdict):
    model = coursewise.load(folder)
    assert {"hit_rate", "popular_hit_rate", "learners"} <= model.summary.validation.keys()
    summary = replace(model.summary, validation={"hit_rate": ours, "popular_hit_rate": 0.2, "learners": 500})
    Model(model.record, replace(model.fitted, summary=summary)).save(folder)
    said = texts(page_of(start().get("/admin")), "#validation p")[0]
    assert said.startswith(f"{verdict} a list of popular courses. For {ours:.0%} of learners")


def test_errors_are_pages(reader):
    for address, status in [("/course?course=none", 404), ("/course", 422), ("/a/b", 404), ("/?shown=121", 422)]:
        assert page_of(reader.get(address), status).css(".blank h1")


def test_an_expired_link_is_still_expired_in_the_other_language(reader):
    chinese = page_of(reader.get(f"/?{reader.link('L7', -1)}&lang=zh", headers=NO_KEY), 401)
    english = page_of(reader.get(link_on(chinese, "English"), headers=NO_KEY), 401)
    assert texts(chinese, "h1") + texts(english, "h1") == ["此链接已过期", "This link has expired"]
    assert "has expired" in reader.get(link_on(english, "Coursewise"), headers=NO_KEY).text


def test_a_wrong_key_is_told_and_signing_in_stays_on_this_site(start):
    client = start(public=True)
    assert "That key is not right" in client.get("/?key=wrong").text
    assert client.post("/sign-in", data={"key": "wrong"}).status_code == 401
    for then in ("admin", "//example.org/", "https://example.org/"):
        assert (
            client.post("/sign-in", params={"then": then}, data={"key": client.keys.read_key}).url.host == "testserver"
        )


def test_markup_in_any_text_stays_text(client):
    names = ["course_id", "title", "description", "category", "teacher", "code", "prerequisites"]
    assert client.put("/api/course", json=dict.fromkeys(names, MARKUP) | {"url": "javascript:alert(1)"}).is_success
    client.tell(MARKUP, "CS 101", "enrol")
    asked = {"course": MARKUP, "goal": MARKUP, "q": MARKUP, "learner": MARKUP, "find": MARKUP, "interests": MARKUP}
    for address in ("/course", "/path", "/catalogue", "/"):
        page = page_of(client.post(address, params=asked, json={"taken": [MARKUP]}))
        assert "alert(1)" in page.body.text()
        assert not page.css("main img, body script, [onerror], [href^=javascript]")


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


def test_a_page_names_a_course_by_neither_its_alias_nor_its_key(serving):
    client = serving(
        {"course_id": "C_70001", "title": "Locks", "prerequisites": "", "hidden": True},
        {"course_id": "C_70002", "title": "Safes", "prerequisites": "C_70001", "hidden": False},
        {"course_id": "C_70003", "title": "Keys", "prerequisites": "", "hidden": False},
        public=True,
    )
    for address, name in [
        ("/course?course=C_70002", "an unlisted course"),
        ("/course?course=C_70002&lang=zh", "未公开的课程"),
        ("/path?goal=C_70002&lang=zh", "未公开的课程"),
        ("/path?goal=C_70003&taken=C_70003", "Keys is taken"),
    ]:
        said = texts(page_of(client.get(address, headers=NO_KEY)), "main")[0]
        assert name in said
        assert not re.search("unlisted-|C_7", said)


def test_a_course_is_drawn_with_the_concepts_that_it_speaks_of_and_no_bare_figure(serving):
    concepts = "|".join([*(f"aside {n}" for n in range(30)), "variance"])
    client = serving(
        *(
            {"course_id": name, "title": name, "description": "On variance.", "concepts": concepts, "credits": credits}
            for name, credits in [("Chance", "3"), ("Risk", "3"), ("Luck", "4")]
        )
    )
    page = page_of(client.get("/course?course=Chance"))
    assert texts(page, ".is-entity span") == ["variance"]
    assert "3" not in texts(page, ".is-entity span, .subject, .about")
    assert "3" in texts(page, ".facts dd")


def test_an_empty_list_gives_its_true_cause(reader):
    def cause(query):
        return texts(page_of(reader.get(f"/catalogue?{query}")), ".blank p")[0]

    assert "zzqqxx" in cause("q=zzqqxx&where=level=Beginner")
    assert "filters" in cause("after=AI+301&where=level=Beginner")
    assert "requires this one" in cause("after=AI+420")


def test_a_catalogue_with_no_enrolments_is_not_said_to_have_too_few(serving):
    assert "too little data" not in serving({"course_id": "A"}).get("/admin").text


def test_a_card_words_corequisites_once_and_shows_no_lone_term_or_waiver(serving):
    client = serving(
        {"course_id": "ART 101", "title": "Drawing", "terms": "T1|T2|T3"},
        {"course_id": "ART 102", "title": "Colour", "terms": "T2"},
        {"course_id": "ART 103", "title": "Studio", "corequisites": "ART 101 or ART 102", "terms": "T1|T2"},
        {"course_id": "ART 201", "title": "Portraits", "prerequisites": "ART 101 or equivalent", "terms": "T1|T3"},
    )
    page = page_of(client.get("/"))
    assert sorted(texts(page, ".card .subject")) == ["", "", "T2"]
    assert texts(page, ".card .foot .meta") == ["Take with or after: ART 101 or ART 102"]
    opened = page_of(client.post("/", json={"taken": ["ART 101"]}))
    assert opened.css('[data-course="ART 201"]')
    assert not opened.css(".card .caution")
