"""Back, reload, other tabs and other browsers."""

import re

import pytest

pytestmark = pytest.mark.extra


@pytest.mark.parametrize("address", ["", "catalogue"])
def test_back_returns_to_the_same_list_and_place(site, page, expect, listed, address):
    page.goto(site.address)
    page.get_by_role("button", name="I took this").first.click()
    expect(page.locator(".chip")).to_have_count(1)
    page.goto(site.address + address)
    page.get_by_label("Level").select_option("Beginner")
    for count in (12, 24):
        assert len(listed(page)) == count
        page.get_by_role("link", name="Show more").click()
    before, last = listed(page), page.locator(".course h3 a").last
    last.scroll_into_view_if_needed()
    top = last.bounding_box()["y"]
    last.click()
    expect(page.get_by_role("heading", name="How it connects")).to_be_visible()
    page.evaluate("history.back()")
    expect(page.get_by_label("Level")).to_have_value("level=Beginner")
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    assert len(before) > 24
    assert listed(page) == before
    assert last.bounding_box()["y"] == pytest.approx(top, abs=2)


@pytest.mark.parametrize("signed", [False, True])
def test_tabs_agree(site, page, expect, card, listed, signed):
    address, other = f"{site.address}?{site.link('new', seconds=3600) * signed}", page.context.new_page()
    for tab in (page, other):
        tab.goto(address)
    for count, tab in enumerate((page, other), 1):
        tab.bring_to_front()
        tab.get_by_role("button", name="I took this").first.click()
        for each in (page, other):
            expect(each.locator(".chip")).to_have_count(count)
    late = page.context.new_page()
    late.goto(address)
    expect(late.locator(".chip")).to_have_count(2)
    assert listed(late) == listed(page) == listed(other)


def test_a_plans_address_gives_the_same_plan_elsewhere_and_leaves_that_visitors_ticks_alone(
    site, visitor, expect, card, listed
):
    student, adviser = visitor(), visitor()
    student.goto(f"{site.address}path?goal=AI+420")
    for count in (1, 2, 3):
        student.locator(".step.open").first.get_by_role("button", name="I took this").click()
        expect(student.locator(".record .chip")).to_have_count(count)
    adviser.goto(f"{site.address}course?course=BIO+101")
    adviser.locator("#actions").get_by_role("button", name="I took this").click()

    adviser.goto(student.evaluate("location.href"))
    expect(adviser.get_by_text("This link includes a list of completed courses")).to_be_visible()
    assert listed(adviser) == listed(student)
    adviser.locator(".step.open").first.get_by_role("button", name="I took this").click()
    expect(adviser.locator(".record .chip")).to_have_count(4)
    home = adviser.context.new_page()
    home.goto(site.address)
    expect(home.locator(".chip")).to_have_text([re.compile("BIO 101")])
    adviser.bring_to_front()
    adviser.get_by_role("button", name="Add them to mine").click()
    for tab in (adviser, home):
        expect(tab.locator(".record .chip")).to_have_count(5)
    expect(student.locator("#borrowed")).to_be_hidden()


def test_ones_own_plan_follows_a_tick_made_since(site, page, expect, card):
    page.goto(f"{site.address}path?goal=CS+330")
    card(page, "CS 101").get_by_role("button", name="I took this").click()
    expect(card(page, "CS 101")).to_contain_text("Done")
    card(page, "CS 201").get_by_role("link", name="Data Structures", exact=True).click()
    expect(page.locator("main")).to_have_attribute("aria-busy", "false")
    page.locator("#actions").get_by_role("button", name="I took this").click()
    page.evaluate("history.back()")
    expect(page.locator('.step.done[data-course="CS 201"]')).to_be_visible()
    expect(page.locator("#borrowed")).to_be_hidden()


def test_a_learners_copied_link_holds_their_plan_and_not_who_they_are(site, visitor, expect, listed):
    learner, friend = visitor(), visitor()
    learner.goto(f"{site.address}path?goal=AI+420&{site.link('L7', seconds=3600)}")
    learner.get_by_role("link", name="Copy link").click()
    link = learner.locator("#sharing input").input_value()
    assert not re.search("L7|learner|signature|expires|key", link)
    friend.goto(link)
    expect(friend.locator("#borrowed")).to_be_visible()
    assert listed(friend) == listed(learner)


def test_a_plan_with_no_ticks_is_shared_as_it_is(site, visitor, expect, card, listed):
    student, adviser = visitor(), visitor()
    adviser.goto(f"{site.address}path?goal=CS+330")
    card(adviser, "CS 101").get_by_role("button", name="I took this").click()
    student.goto(f"{site.address}path?goal=CS+330")
    expect(student.locator("main")).to_have_attribute("aria-busy", "false")
    student.get_by_role("link", name="Copy link").click()
    for link in (student.locator("#sharing input").input_value(), student.evaluate("location.href")):
        adviser.goto(link)
        expect(adviser.locator("#borrowed")).to_be_visible()
        assert listed(adviser) == listed(student)
        expect(adviser.locator(".step.done")).to_have_count(0)


def test_avoiding_a_course_and_adopting_ticks_can_be_undone(site, page, expect, card, listed):
    page.goto(f"{site.address}path?goal=CS+330&taken=CS+101")
    page.get_by_role("button", name="Add them to mine").click()
    expect(page.locator("#borrowed")).to_be_hidden()
    page.keyboard.press("u")
    expect(page.locator("#borrowed")).to_be_visible()
    before = listed(page)
    card(page, "CS 201").get_by_role("link", name="Avoid").click()
    expect(page.get_by_role("heading", name="Avoided")).to_be_visible()
    page.keyboard.press("u")
    expect(card(page, "CS 201").get_by_role("link", name="Avoid")).to_be_focused()
    assert listed(page) == before
    page.get_by_role("button", name="Use mine instead").click()
    expect(page.locator(".step.done")).to_have_count(0)


def test_a_step_that_is_done_takes_little_room_on_a_phone(site, visitor, listed):
    page = visitor(viewport={"width": 375, "height": 667})
    page.goto(f"{site.address}path?goal=CS+330&taken=CS+101")
    listed(page)
    done, to_do = (page.locator(f".step.{kind}").first.bounding_box()["height"] for kind in ("done", "open"))
    assert done < 0.6 * to_do
