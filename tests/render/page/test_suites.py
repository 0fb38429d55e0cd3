"""A suite: its size, its filter, and what a reload restores."""

import pytest
from pages import pair, settled, suite, sweeps
from playwright.sync_api import expect
from support import analysis_of, diff_of, html_text


def test_an_address_restores_the_benchmark_the_selection_and_the_filter(visit):
    page = visit(suite())
    page.get_by_role("searchbox", name="Filter").fill("fill2")
    page.get_by_role("link", name="fill2").click()
    page.locator(".finding:visible li a").last.click()
    address = page.url

    for arrive in (page.reload, lambda: (page.goto("about:blank"), page.goto(address))):
        arrive()
        expect(page.locator(".current")).to_contain_text("fprem")
        expect(page.locator(".current")).to_be_in_viewport()
        expect(page.locator("section:visible > details[open] h2")).to_have_text("Blend.fill2")
        expect(page.locator(".sortable tbody tr:visible")).to_have_count(1)


def test_a_suite_is_filtered_and_sorted(visit):
    page = visit(pair("suite.hotspot21.txt", "suite.graal17.txt"))
    rows = page.locator(".sortable tbody tr:visible")

    box = page.get_by_role("searchbox", name="Filter")

    box.fill("vectors 64")
    expect(rows).to_have_count(1)
    expect(page.get_by_text("Nothing matches this filter")).to_be_hidden()
    box.fill("no such thing")
    expect(page.get_by_text("Nothing matches this filter")).to_be_in_viewport()
    box.fill("")
    page.get_by_role("button", name="Benchmark").click()

    expect(rows).to_have_count(3)
    expect(rows.first).to_contain_text("Hash.digest")


def test_each_further_pair_adds_under_a_two_hundredth_of_eight_megabytes():
    small, large = (len(html_text(suite(size)).encode()) for size in (5, 7))

    assert (large - small) / 2 < 8e6 / 200


def test_a_benchmark_is_drawn_when_it_is_opened(visit):
    page = visit(suite())
    assert page.locator(".line, .frame").count() == 0

    page.locator("summary", has_text="Blend.fill3").click()

    expect(page.locator(".frame").first).to_be_visible()
    expect(page.locator("section:has(.line) h2")).to_have_text("Blend.fill3")


def test_a_selection_ends_with_its_benchmark(visit):
    page = visit(suite())
    page.get_by_role("link", name="fill1").click()
    page.locator(".frame").nth(1).click()
    expect(page.locator(".docked")).to_be_visible()

    page.locator("summary", has_text="Blend.fill1").press("Enter")
    expect(page.get_by_role("button", name="Clear")).to_be_hidden()
    page.locator("summary", has_text="Blend.fill4").click()
    expect(page.locator(".frame:visible").first).to_be_visible()
    page.reload()

    expect(page.locator("section > details[open] h2")).to_have_text(["Blend.fill4"])
    expect(page.locator(".selected, .docked")).to_have_count(0)


def test_a_selection_ends_when_its_benchmark_is_filtered_out(visit):
    page = visit(suite())
    page.get_by_role("link", name="fill1").click()
    page.locator(".finding:visible h3 a").click()

    page.get_by_role("searchbox", name="Filter").fill("fill2")
    page.reload()

    expect(settled(page).locator("section:visible h2")).to_have_text(["Blend.fill2"])


def test_the_order_and_the_theme_outlast_a_reload(visit):
    page = visit(suite())
    for _ in range(2):
        page.get_by_role("button", name="Benchmark").click()
    page.get_by_role("link", name="fill1").click()
    page.get_by_role("button", name="Light / dark").click()

    for arrive in (page.reload, page.go_back, page.reload):
        arrive()
        expect(page.locator(".sortable tbody tr").first).to_contain_text("fill4")
        expect(page.locator("html")).to_have_css("color-scheme", "dark")


def test_the_filter_finds_a_name_however_the_page_spells_it(visit):
    page = visit(diff_of(*sweeps((64, 640, 262144)), asm=True))
    counts = {
        "size=262144": 2,
        "size=64": 2,
        "size=6": 4,
        "seed=7": 6,
        "t.Sums.add": 3,
        "Sums::add": 3,
        page.locator("h2").first.inner_text(): 1,
        "lib.deep.Helper::addStep": 3,
        "l.d.Helper::plyStep": 3,
        "Hel…::addStep size=640": 1,
        "[*": 0,
    }

    for text, count in counts.items():
        page.get_by_role("searchbox", name="Filter").fill(text)
        assert (text, settled(page).locator(".sortable tbody tr:visible").count()) == (text, count)


@pytest.mark.parametrize(
    "result", [lambda a, b: diff_of(a, b), lambda a, _: analysis_of(a)], ids=["diff", "show"]
)
def test_the_filter_hides_the_charts_of_other_benchmarks(visit, result):
    page = visit(result(*sweeps()))
    expect(page.locator(".sweep:visible")).to_have_count(2)

    page.get_by_role("searchbox", name="Filter").fill("multiply")

    expect(page.locator(".sweep:visible figcaption")).to_have_text(["Sums.multiply by size"])
    assert "add" not in page.locator("main").inner_text()
