"""Journeys in Chromium, against a real `coursewise serve`."""

import html
import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

pytestmark = pytest.mark.extra


@pytest.fixture(scope="module")
def browser(lacking):
    from playwright.sync_api import sync_playwright

    chromium = shutil.which("chromium") or shutil.which("chromium-browser") or lacking("Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=20_000)
    return expect


@pytest.fixture
def page(browser):
    faults = []
    with browser.new_context(locale="en-GB") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error.message))
        page.on("console", lambda message: "Content Security Policy" in message.text and faults.append(message.text))
        yield page
    assert faults == []


def card(within, course):
    return within.locator(f'li[data-course="{course}"]')


def test_a_visitors_journey(launch, page, expect):
    server = launch("--public")
    page.goto(str(server.base_url))
    expect(page.get_by_role("heading", name="Good places to start")).to_be_visible()

    page.get_by_label("Courses you took").fill("programming python")
    page.get_by_role("checkbox", name="Introduction to Programming with Python").check()
    expect(page.get_by_role("heading", name="Recommended for you")).to_be_visible()
    expected = server.ask(taken=["CS 101"])["items"][0]
    expect(page.locator(".course").first).to_contain_text(expected["reason"])

    # By keyboard, where the focus must stay in the list.
    card(page, expected["course_id"]).get_by_role("button", name="Not interested").press("Enter")
    expect(card(page, expected["course_id"])).to_have_count(0)
    expect(page.locator(".course").first.get_by_role("button", name="Not interested")).to_be_focused()
    page.get_by_role("button", name="Undo").click()
    expect(card(page, expected["course_id"])).to_be_visible()

    page.get_by_label("Your interests").fill("psychology")
    expect(page.locator(".course").first).to_contain_text("Matches your interests")
    page.get_by_label("Category").select_option("Mathematics")
    expect(page.locator(".course .subject", has_not_text="Mathematics")).to_have_count(0)
    page.reload()
    expect(page.get_by_label("Your interests")).to_have_value("psychology")
    expect(page.locator(".chip")).to_have_text(["Introduction to Programming with Python"])

    page.get_by_label("Search courses").fill("computer vision")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Computer Vision", exact=True).click()
    expect(page.locator(".graph")).to_contain_text("Deep Learning")
    page.get_by_role("link", name="Plan my path").click()
    expect(card(page, "CS 101")).to_contain_text("Done")
    expect(card(page, "MATH 220")).to_contain_text("Locked")
    page.locator(".step.open[data-course^=MATH]").get_by_role("button").click()
    expect(card(page, "MATH 220")).to_contain_text("Open now")
    page.get_by_role("link", name="中文").click()
    expect(card(page, "MATH 220")).to_contain_text("现在可学")
    assert server.ask("status")["events"] == 0

    page.context.set_offline(True)
    card(page, "MATH 220").get_by_role("button").click()
    expect(page.get_by_role("button", name="重试")).to_be_visible()
    page.context.set_offline(False)
    page.get_by_role("button", name="重试").click()
    expect(card(page, "MATH 220")).to_contain_text("已完成")


def test_a_signed_link_works_in_a_frame_on_another_site(launch, page, expect, tmp_path):
    server, site = launch(), tmp_path / "platform"
    site.mkdir()
    address = html.escape(f"{server.base_url.join('/')}?{server.link('L7', seconds=3600)}")
    (site / "index.html").write_text(f'<iframe src="{address}" width="1100" height="700"></iframe>')
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=site)) as platform:
        Thread(target=platform.serve_forever, daemon=True).start()
        page.goto(f"http://localhost:{platform.server_port}/")
        platform.shutdown()
    frame, first = page.frame_locator("iframe"), server.ids(learner="L7")[0]
    card(frame, first).get_by_role("button", name="Not interested").click()
    expect(card(frame, first)).to_have_count(0)
    assert first not in server.ids(learner="L7")
    frame.get_by_role("button", name="Undo").click()
    card(frame, first).get_by_role("heading").get_by_role("link").click()
    expect(frame.get_by_role("heading", name="How it connects")).to_be_visible()
    assert server.ids(learner="L7")[0] == first


def test_an_administrator_on_a_phone(launch, page, expect):
    server = launch()
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(server.printed_link)
    assert "key" not in page.url
    for address in ("/", "/catalogue?q=data", "/course?course=AI+301", "/path?goal=AI+420", "/admin"):
        assert page.goto(str(server.base_url.join(address))).ok
        assert page.evaluate("document.documentElement.scrollWidth") <= 340
    page.get_by_role("button", name="Refit now").click()
    expect(page.locator("#refit")).to_contain_text("succeeded", timeout=300_000)
    page.get_by_label("Learner id").fill("L7")
    page.keyboard.press("Enter")
    expect(page.locator(".course").first).to_have_attribute("data-course", server.ids(learner="L7")[0])
