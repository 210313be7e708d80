"""What a visitor does on the pages, with the mouse and the keyboard."""

import pytest

pytestmark = pytest.mark.extra


def test_from_a_first_tick_to_a_path(site, page, expect, card):
    page.goto(site.address)
    expect(page.get_by_role("heading", name="Good places to start")).to_be_visible()
    page.get_by_label("Courses you took").fill("programming pyth")
    page.get_by_role("checkbox", name="Introduction to Programming with Python").click()
    expect(page.get_by_role("heading", name="Recommended for you")).to_be_visible()
    expect(page.locator(".course").first).to_contain_text(site.ask(taken=["CS 101"])["items"][0]["reason"])

    page.get_by_label("Your interests").fill("psychology")
    expect(page.locator(".course").first).to_contain_text("Matches your interests")
    page.reload()
    expect(page.get_by_label("Your interests")).to_have_value("psychology")
    expect(page.locator(".chip")).to_have_text(["CS 101 Introduction to Programming with Python"])

    page.get_by_label("Search courses").fill("computer")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", name="Results for “computer”")).to_be_visible()
    page.get_by_label("Search courses").fill("computer vis")
    expect(page.locator(".course").first).to_contain_text("Computer Vision")
    page.get_by_role("link", name="Computer Vision", exact=True).click()
    expect(page.locator(".graph")).to_contain_text("AI 401 Deep Learning")
    page.get_by_role("link", name="Plan my path").click()
    expect(card(page, "CS 101")).to_contain_text("Done")
    expect(card(page, "MATH 220")).to_contain_text("Locked")
    page.locator(".step.open[data-course^=MATH]").get_by_role("button", name="Waived").click()
    expect(card(page, "MATH 220")).to_contain_text("Open now")
    page.get_by_role("link", name="中文").click()
    expect(card(page, "MATH 220")).to_contain_text("现在可学")
    assert site.ask("status")["events"] == 0

    site.proxy.is_down = True
    card(page, "MATH 220").get_by_role("button", name="我学过").click()
    expect(page.get_by_role("button", name="重试")).to_be_visible()
    site.proxy.is_down = False
    page.get_by_role("button", name="重试").click()
    expect(card(page, "MATH 220")).to_contain_text("已完成")


def test_a_plan_takes_more_goals_and_avoids_a_course(site, page, expect, card):
    page.goto(f"{site.address}path?goal=CS+201")
    first = page.locator(".step.open").get_attribute("data-course")
    card(page, first).get_by_role("link", name="Avoid").click()
    expect(page.locator(".step.open")).to_have_attribute("data-course", ({"CS 101", "CS 111"} - {first}).pop())
    page.get_by_label("Adjust this plan").get_by_role("searchbox").fill("genetics")
    page.get_by_role("link", name="Add goal: BIO 210").click()
    expect(page.locator(".step.goal")).to_have_count(2)
    page.reload()
    expect(page.locator(".step")).to_have_count(4)
    page.get_by_role("link", name="Remove BIO 210").click()
    expect(page.locator(".step")).to_have_count(2)
    page.get_by_role("link", name=f"Remove {first}").click()
    expect(card(page, first)).to_be_visible()


def test_a_tick_on_a_plan_can_always_be_undone(site, page, expect, card):
    page.goto(f"{site.address}path?goal=BIO+210")
    card(page, "BIO 101").get_by_role("button", name="I took this").click()
    expect(card(page, "BIO 101")).to_contain_text("Done")
    card(page, "BIO 210").get_by_role("button", name="I took this").click()
    expect(page.get_by_role("heading", name="You have reached this goal")).to_be_visible()
    card(page, "BIO 101").get_by_role("button", name="I took this", pressed=True).click()
    expect(card(page, "BIO 101")).to_have_count(0)
    page.get_by_role("button", name="Close").click()
    expect(page.get_by_role("button", name="Undo")).to_be_hidden()
    card(page, "BIO 210").get_by_role("button", name="I took this", pressed=True).click()
    expect(card(page, "BIO 101")).to_contain_text("Open now")


def test_ticking_one_listing_ticks_and_unticks_both(site, page, expect):
    tick = page.locator("#actions").get_by_role("button", name="I took this")
    for course, before, after in [
        ("CS+173", "false", "true"),
        ("MATH+173", "true", "false"),
        ("CS+173", "false", "true"),
    ]:
        page.goto(f"{site.address}course?course={course}")
        expect(tick).to_have_attribute("aria-pressed", before)
        tick.click()
        expect(tick).to_have_attribute("aria-pressed", after)


@pytest.mark.parametrize("delay", [0, 0.5])
def test_a_double_click_is_one_action(site, browser, page, expect, listed, delay):
    # A pause lets the page change between the clicks. In Firefox, Playwright would make two single clicks of them.
    pause = 100 if browser.browser_type.name == "chromium" else 0

    def double_click(name):
        control = page.locator("#list").get_by_text(name).first
        control.scroll_into_view_if_needed()
        box = control.bounding_box()
        page.mouse.dblclick(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, delay=pause)

    page.goto(site.address)
    site.proxy.delay = delay
    for name, marked in [("Not interested", "#dismissed li"), ("I took this", ".chip")]:
        first = listed(page)[0]
        double_click(name)
        assert first not in listed(page)
        expect(page.locator(marked)).to_have_count(1)
    double_click("Show more")
    assert len(listed(page)) == 24


def test_undo_is_one_key_and_returns_the_focus(site, page, expect, card, listed):
    page.goto(site.address)
    second, third = listed(page)[1:3]
    for name, key in [("Not interested", "u"), ("I took this", "Control+z")]:
        card(page, second).get_by_role("button", name=name).press("Enter")
        expect(card(page, second)).to_have_count(0)
        expect(page.locator(".course").nth(1).get_by_role("button", name=name)).to_be_focused()
        page.keyboard.press(key)
        expect(card(page, second).get_by_role("button", name=name)).to_be_focused()
    assert listed(page)[1:3] == [second, third]


@pytest.mark.parametrize("signed", [False, True])
def test_dismissed_courses_can_be_restored_after_a_reload(site, page, expect, card, listed, signed):
    page.goto(f"{site.address}?{site.link('L7', seconds=3600) * signed}")
    first, second = listed(page)[:2]
    for course in (first, second):
        card(page, course).get_by_role("button", name="Not interested").click()
        expect(card(page, course)).to_have_count(0)
    page.reload()
    page.get_by_text("Not interested (2)").click()
    page.get_by_role("button", name=f"Restore: {first}").click()
    expect(card(page, first)).to_be_visible()
    expect(page.get_by_role("button", name=f"Restore: {second}")).to_be_visible()
    assert site.ask("status")["events"] == signed
