import pytest

pytestmark = pytest.mark.extra
PROGRAMME = "plan?programme=Computer+Science&load=3"


@pytest.fixture
def terms(listed):
    def of(page):
        listed(page)
        return dict(
            page.locator("[data-term]").evaluate_all("all => all.map(({dataset}) => [dataset.course, dataset.term])")
        )

    return of


def test_a_visitor_chooses_a_programme_and_ticks_a_course(site, page, expect, card):
    page.goto(site.address)
    page.get_by_role("link", name="Plan", exact=True).click()
    page.get_by_label("Programme").select_option("Data analyst")
    card(page, "DS 100").locator("summary").click()
    card(page, "DS 100").locator("[data-action=tick]").click()
    expect(page.get_by_text("1 of 3 done")).to_be_visible()
    expect(card(page, "DS 100")).to_have_count(0)
    page.locator("#language").click()
    expect(page.get_by_text("已完成 1 / 3 门")).to_be_visible()


def test_a_choice_made_before_the_script_arrives_is_kept(site, page, expect, card):
    held = []
    page.route("**/app.js", lambda route: held.append(route))
    page.goto(site.address + "plan", wait_until="commit")
    page.get_by_label("Programme").select_option("Data analyst")
    while not held:
        page.wait_for_timeout(10)
    held[0].continue_()
    expect(card(page, "DS 100")).to_be_visible()


def test_a_swap_changes_one_course_and_the_address_holds_it(site, visitor, expect, card, terms):
    (page := visitor()).goto(site.address + PROGRAMME)
    before, old = terms(page), page.locator("[data-term]", has_text="Counts for Breadth")
    gone = old.get_attribute("data-course")
    old.locator("summary").click()
    new = (swap := old.locator(".swaps a").first).get_attribute("data-course")
    swap.click()
    expect(card(page, new)).to_be_visible()
    after = {new if course == gone else course: term for course, term in before.items()}
    assert terms(page) == after
    card(page, new).locator("summary").click()
    card(page, new).get_by_role("link", name="Pin to term 7").click()
    expect(card(page, new)).to_contain_text("Pinned")
    (other := visitor()).goto(page.url)
    assert terms(other) == terms(page) == after | {new: "7"}


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_nothing_serious_in_a_plan(site, visitor, terms, scheme, width):
    from axe_playwright_python.sync_playwright import Axe

    page = visitor(color_scheme=scheme, viewport={"width": width, "height": 800})
    page.goto(f"{site.address}{PROGRAMME}&taken=CS+101&exclude=CS+330&pin=HUM+100%3D2")
    assert terms(page)
    page.locator("[data-term] summary").first.click()
    page.wait_for_function("() => document.getAnimations().length === 0")
    assert [
        one["id"] for one in Axe().run(page).response["violations"] if one["impact"] in ("serious", "critical")
    ] == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
