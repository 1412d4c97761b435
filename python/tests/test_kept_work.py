"""A student's work outlasts a reload, a click on the wrong tab, and the closing of the page."""

from pages import FIRST, PAGE, expect_result, middle, slide
from playwright.sync_api import expect

PUNCTUATION = 1
DENIED = """Object.defineProperty(window, "localStorage", {
  get() { throw new DOMException("denied", "SecurityError"); },
})"""


def return_later(page):
    """Closes the tab, and opens the page anew with no link."""
    context = page.context
    page.close()
    page = context.new_page()
    page.goto(PAGE.as_uri())
    return page


def tab(page, name):
    page.locator("nav").get_by_role("link", name=name).click()


def test_the_last_state_of_a_long_drag_is_the_one_that_comes_back(visit):
    page = visit(PAGE)
    handle = page.get_by_role("slider", name="(value 7) arrives")
    (x, y), (to, _) = middle(handle), middle(page.get_by_role("slider", name="(value 2) arrives").first)
    page.mouse.move(x, y)
    page.mouse.down()
    for far in (x + 300, x, x + 300, to):
        page.mouse.move(far, y, steps=20)
    page.mouse.up()
    page.go_back()
    page.go_forward()
    expect(handle).to_have_attribute("aria-valuetext", "9 s")
    page.reload()
    expect(handle).to_have_attribute("aria-valuetext", "9 s")


def test_work_is_kept_until_it_is_cleared(visit):
    page = visit(PAGE)
    slide(page.get_by_label("bound of watermark"), "5 s")
    tab(page, "Hands on")
    expect_result(page, FIRST, "✓ 17", PUNCTUATION)
    page.get_by_role("button", name="Dark colours").click()
    tab(page, "Challenges")
    page.get_by_label("Seed").fill("17")
    page.keyboard.press("Enter")
    page.get_by_role("link", name="Break a handler").click()
    page.get_by_role("slider", name="arrives").first.press("ArrowRight")
    page.get_by_label("Your name").fill("Ada")
    tab(page, "Lessons")
    page.get_by_role("link", name="Delayed, out of order, late").click()
    page.get_by_role("button", name="Both").click()
    slide(page.get_by_label("wait", exact=True), "5 s")
    expect(page.locator(".task.done")).to_be_visible()

    page = return_later(page)
    expect_result(page, FIRST, "✓ 17", PUNCTUATION)
    expect(page.get_by_role("button", name="Light colours")).to_be_visible()
    page.get_by_role("link", name="Continue").click()
    expect(page.locator(".question .wrong")).to_have_text("✗ Both")
    tab(page, "Lessons")
    expect(page.locator("li:has(.tick) a")).to_have_text(["Delayed, out of order, late"])
    page.get_by_role("link", name="Delayed, out of order, late").click()
    expect(page.locator(".task.done")).to_be_visible()
    tab(page, "Challenges")
    expect(page.get_by_label("Seed")).to_have_value("17")
    page.get_by_role("link", name="Your best: 0 of 100").click()
    expect(page.get_by_label("Your name")).to_have_value("Ada")

    # Starting again does not lose the edits.
    tab(page, "Hands on")
    page.get_by_role("link", name="Start again").click()
    expect_result(page, FIRST, "✗ 10", PUNCTUATION)
    page.get_by_role("button", name="Open…").click()
    page.get_by_role("link", name="Your last edits in Hands on").click()
    expect_result(page, FIRST, "✓ 17", PUNCTUATION)

    page.get_by_role("button", name="Clear my work").click()
    page.get_by_role("button", name="Yes").click()
    expect_result(page, FIRST, "✗ 10", PUNCTUATION)
    assert page.evaluate("Object.keys(localStorage)") == []


def test_two_tabs_keep_each_others_answers(visit):
    first = visit(PAGE, "view=lessons&lesson=late")
    second = first.context.new_page()
    second.goto(f"{PAGE.as_uri()}#view=lessons&lesson=two-clocks")
    for page in (first, second):
        page.locator(".question button").first.click()
    page = return_later(first)
    tab(page, "Lessons")
    expect(page.locator(".tick")).to_have_count(2)


def test_the_page_runs_where_storage_is_denied(visit):
    page = visit(PAGE, "view=lessons&lesson=late")
    page.add_init_script(DENIED)
    page.reload()
    page.get_by_role("button", name="Only the 7").click()
    tab(page, "Lessons")
    expect(page.locator(".tick")).to_have_count(1)
    expect(page.locator("footer")).to_contain_text("does not let the page keep your work")
