"""The widget, on a host's page that has another origin and a strict Content-Security-Policy."""

import html
import json
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest

pytestmark = pytest.mark.extra

COURSE_URL = "https://lms.example.edu/courses/{course_id}"
STYLES = """
body { margin: 16px; font: 17px Georgia, serif; color: rgb(40, 30, 20); background: rgb(255, 252, 245); }
a { position: relative; color: rgb(150, 20, 20); }
h2 { font-family: monospace; }
li, p { display: none; }
coursewise-list { padding: 8px; border: 1px solid; }
.dark { color: rgb(230, 230, 230); background: rgb(16, 16, 24); }
.dark a { color: rgb(140, 200, 255); }
.gap { height: 3000px; }
"""


class Host(SimpleHTTPRequestHandler):
    def end_headers(self):
        self.send_header("Content-Security-Policy", self.server.policy)
        super().end_headers()

    def log_message(self, *_):
        pass


def widget(inside="", **attributes):
    written = " ".join(f'{name.replace("_", "-")}="{html.escape(str(value))}"' for name, value in attributes.items())
    return f"<coursewise-list {written}>{inside}</coursewise-list>"


@pytest.fixture
def host(tmp_path):
    (pages := tmp_path / "host").mkdir()
    (pages / "host.css").write_text(STYLES)
    (pages / "course.html").write_text("<title>A course</title>")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Host, directory=pages)) as server:
        server.pages, server.origin = pages, f"http://localhost:{server.server_port}"
        Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def site(serve, host):
    return serve(public=True, origins=(host.origin,), course_url=COURSE_URL)


@pytest.fixture
def embed(site, host):
    host.policy = (
        f"default-src 'none'; style-src 'self'; img-src 'self'; script-src {site.address}; connect-src {site.address}; "
        "require-trusted-types-for 'script'"
    )

    def opened(page, *body, lang="en", origin=host.origin):
        head = f'<title>Host</title><link rel="stylesheet" href="host.css"><script async src="{site.address}widget.js">'
        # Two blocks of a page may each bring the script.
        text = f'<!doctype html><html lang="{lang}"><meta charset="utf-8">{head}</script>{head}</script>'
        (host.pages / "index.html").write_text(f"{text}<main><h1>Host</h1>{''.join(body)}</main>", "utf-8")
        page.goto(f"{origin}/?{len(''.join(body))}")
        return page.locator("coursewise-list")

    return opened


@pytest.fixture
def reports(site):
    """The type and course of each report that the service has accepted."""
    accepted, app = [], site.proxy.app

    async def listening(scope, receive, send):
        async def read():
            bodies.append((message := await receive()).get("body", b""))
            return message

        async def answer(message):
            if scope["path"] == "/api/reports" and message.get("status") == 204:
                accepted.extend(
                    (one["type"], course) for one in json.loads(b"".join(bodies)) for course in one["courses"]
                )
            await send(message)

        bodies = []
        await app(scope, read, answer)

    site.proxy.app = listening
    return accepted


def titles(answer):
    return [item["title"] for item in answer["items"]]


def until(page, condition):
    for _ in range(400):
        if condition():
            return
        page.wait_for_timeout(50)
    pytest.fail("It never came about.")


def test_three_kinds_on_one_page_in_the_hosts_look(site, embed, page, expect):
    from axe_playwright_python.sync_playwright import Axe

    def look(locator):
        return locator.first.evaluate("one => [getComputedStyle(one).color, getComputedStyle(one).fontFamily]")

    lists = embed(
        page,
        widget(link=site.link("L7", 3600)),
        widget(kind="similar", course="AI 301", count=3, heading_level=3, course_url="/view?id={course_id}"),
        widget(kind="next", course="CS 101", lang="zh-CN"),
        widget(query="where=level=Beginner", heading="New here?"),
        widget(),
    )
    mine, similar, following, filtered, _ = map(lists.nth, range(5))
    expect(mine.get_by_role("link")).to_have_text(titles(site.ask(learner="L7", k=4)))
    expect(similar.get_by_role("link")).to_have_text(titles(site.ask("similar", course="AI 301", k=3)))
    expect(following.get_by_role("link")).to_have_text(titles(site.ask(after="CS 101", k=1)))
    expect(filtered.get_by_role("link")).to_have_text(titles(site.ask(where="level=Beginner", k=4)))
    expect(lists.locator("h2, h3")).to_have_text(
        ["Recommended for you", "Similar courses", "你的下一步", "New here?", "Good places to start"]
    )
    expect(following.locator("[part=reason]")).to_contain_text("《")
    expect(mine.get_by_role("link").first).to_have_attribute("href", site.ask(learner="L7")["items"][0]["url"])
    nearest = site.ids("similar", course="AI 301")[0]
    expect(similar.get_by_role("link").first).to_have_attribute("href", f"/view?id={nearest.replace(' ', '%20')}")

    reason = mine.locator("[part=reason]")
    expect(reason.first).to_be_visible()
    assert look(mine.locator("a")) == ["rgb(150, 20, 20)", "Georgia, serif"]
    assert look(mine.locator("h2"))[1] == "monospace" and look(reason) == ["rgb(40, 30, 20)", "Georgia, serif"]
    assert Axe().run(page).response["violations"] == []
    page.evaluate("document.body.className = 'dark'")
    assert [look(mine.locator("a"))[0], look(reason)[0]] == ["rgb(140, 200, 255)", "rgb(230, 230, 230)"]
    page.set_viewport_size({"width": 320, "height": 640})
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    assert Axe().run(page).response["violations"] == []
    assert page.context.cookies() == [] and page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_only_cards_that_are_seen_are_impressions_and_a_click_outlives_the_page(site, embed, page, expect, reports):
    gap, courses = '<div class="gap"></div>', site.ids(learner="L7", k=4)
    mine = embed(page, widget(), gap, widget(link=site.link("L7", 3600), course_url="course.html"), gap).last
    expect(mine.get_by_role("link")).to_have_count(4)
    mine.evaluate("one => { one.scrollIntoView(); setTimeout(() => scrollTo(0, 0), 100); }")
    page.wait_for_timeout(1500)
    assert reports == []
    for _ in range(2):
        mine.evaluate("one => one.scrollIntoView()")
        until(page, lambda: len(reports) >= 4)
        page.wait_for_timeout(1200)
        page.evaluate("scrollTo(0, 0)")
    assert sorted(reports) == sorted(("impression", course) for course in courses)
    mine.get_by_role("link").first.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page).to_have_title("A course")
    until(page, lambda: len(reports) > 4)
    assert reports[4:] == [("click", courses[1])]


def test_the_whole_card_is_a_link_and_a_quick_click_is_an_impression_too(site, embed, page, expect, reports):
    mine = embed(page, widget(link=site.link("L7", 3600), count=1, course_url="course.html"))
    expect(mine.get_by_role("link")).to_be_visible()
    box = mine.locator("[part=reason]").bounding_box()
    page.mouse.click(box["x"] + 5, box["y"] + 5)
    expect(page).to_have_title("A course")
    until(page, lambda: len(reports) == 2)
    assert reports == [(kind, site.ids(learner="L7")[0]) for kind in ("impression", "click")]


def test_nothing_shows_when_there_is_no_list(site, host, embed, page, expect):
    def shows_nothing(one, state="failed"):
        expect(one).to_have_attribute("state", state)
        assert one.evaluate("one => [one.getClientRects().length, one.textContent]") == [0, ""]

    lists = embed(
        page,
        widget(query="only=CS 101&exclude=CS 101"),
        widget(link=site.link("L7", -1)),
        widget(query="learner=L7"),
        widget(query=f"learner=L7&key={site.keys.read_key}"),
        widget(kind="similar", course="no such course"),
        widget(kind="constructor"),
        widget(count="many"),
        widget("<a href='course.html'>Browse all courses</a>", count=0),
    )
    for place in range(7):
        shows_nothing(lists.nth(place), "failed" if place else "empty")
    expect(page.get_by_role("link")).to_have_text(["Browse all courses"])
    lists.last.evaluate("one => one.setAttribute('count', 1)")
    expect(page.get_by_role("link")).to_have_text(titles(site.ask(k=1)))

    shows_nothing(embed(page, widget(), origin=host.origin.replace("localhost", "127.0.0.1")))
    expect(one := embed(page, widget())).to_have_attribute("state", "ready")
    site.proxy.is_down = True
    one.evaluate("one => one.setAttribute('count', 2)")
    shows_nothing(one)
    site.proxy.is_down, site.proxy.delay = False, 9
    one.evaluate("one => one.setAttribute('count', 3)")
    shows_nothing(one, "loading")
    shows_nothing(one)


def test_a_pages_template_may_leave_values_empty_or_name_a_course_that_is_too_new(site, embed, page, expect):
    first = site.ids(k=1)[0]
    empty = widget(kind="", course="", count="", link="", service="", course_url="")
    lists = embed(page, empty, widget(course="NEW 100"), widget(kind="Recommended", course=f" {first}\n"))
    for place, exclude in enumerate([[], [], [first]]):
        expect(lists.nth(place).get_by_role("link")).to_have_text(titles(site.ask(k=4, exclude=exclude)))


def test_a_waiver_is_not_shown_without_its_prerequisite(site, embed, page, expect):
    for course, more in [("X 201", ""), ("X 202", " Junior standing required.")]:
        fields = {"course_id": course, "title": course, "prerequisites": f"CS 101 or equivalent.{more}"}
        site.put("/api/course", json=fields).raise_for_status()
    query = "taken=CS+101&only=X+201&only=X+202&any_level=true"
    one = embed(page, widget(query=query))
    expect(one.get_by_role("link")).to_have_count(2)
    expect(one.locator("[part=condition]")).to_have_text("Check eligibility: Junior standing required")


def test_it_follows_its_attributes_and_drops_an_answer_that_comes_too_late(site, embed, page, expect):
    one = embed(page, widget(link=site.link("L7", 3600)))
    expect(one).to_have_attribute("state", "ready")
    site.proxy.delay = 1
    one.evaluate("(one, link) => one.setAttribute('link', link)", site.link("L8", 3600))
    assert one.get_by_role("link").count() == 0
    page.wait_for_timeout(200)
    site.proxy.delay = 0
    one.evaluate("one => { one.setAttribute('kind', 'similar'); one.setAttribute('course', 'CS 101'); }")
    page.wait_for_timeout(1200)
    similar = titles(site.ask("similar", course="CS 101", k=4))
    expect(one.get_by_role("link")).to_have_text(similar)
    one.evaluate("one => one.replaceWith(one.cloneNode(true))")
    expect(one).to_have_attribute("state", "ready")
    expect(one.locator("a")).to_have_text(similar)


def test_a_reserved_place_says_so_once_and_a_missing_picture_leaves_no_trace(site, host, embed, page, expect):
    (host.pages / "there.svg").write_text('<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 16 9"/>')
    for course, name in zip(site.ids(learner="L7", k=2), ("there", "gone"), strict=True):
        site.put("/api/course", json={"course_id": course, "image": f"{host.origin}/{name}.svg"}).raise_for_status()
    one = embed(page, widget(link=site.link("L7", 3600), query="reserve=level=Beginner=1", count=10, show="image"))
    expect(one.locator("[part=badge]")).to_have_text("Promoted")
    assert one.locator("[part=reason]", has_text="Promoted").count() == 0
    expect(one.locator("img")).to_have_count(1)


def test_the_manuals_script_for_canvas_places_a_list_in_content_that_comes_late(site, host, page, expect):
    manual = (Path(__file__).parents[3] / "docs" / "lms.md").read_text("utf-8")
    script = manual.partition("```js\n")[2].partition("```")[0].replace("https://advice.example.edu/", site.address)
    host.policy = ""
    (host.pages / "theme.html").write_text(f"<!doctype html><script>{script}</script><main></main>")
    page.goto(f"{host.origin}/theme.html")
    marker = '<p class="coursewise-next" title="CS 101">&nbsp;</p>'
    assert marker in manual
    page.locator("main").evaluate("(main, marker) => { main.innerHTML = marker; }", marker)
    expect(page.get_by_role("link")).to_have_text(titles(site.ask(after="CS 101", k=1)))


def test_a_courses_text_stays_text(site, embed, page, expect):
    title = "<img src=x onerror=alert(1)> & <b>more</b>" + "x" * 200
    # The catalogue drops tags from a title, and decodes entities.
    course = {
        "course_id": "X&1",
        "title": html.escape(title),
        "url": "javascript:alert(1)",
        "school": "<i>school</i>",
    }
    site.put("/api/course", json=course).raise_for_status()
    page.set_viewport_size({"width": 320, "height": 640})
    only = "only=X%261&any_level=true"
    lists = embed(page, widget(query=only, heading="<u>x</u>"), widget(query=only, course_url="javascript:{course_id}"))
    expect(lists.first.get_by_role("link")).to_have_text(title)
    expect(lists.first.get_by_role("link")).to_have_attribute("href", "https://lms.example.edu/courses/X%261")
    expect(lists.first.locator("[part=facts]")).to_have_text("X&1 · <i>school</i>")
    expect(lists.last.locator("span")).to_have_text(title)
    assert lists.locator("img, b, i, u").count() == lists.last.locator("a").count() == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
