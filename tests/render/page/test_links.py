"""Where a link leads, and what has the focus there."""

import re

import pytest
from pages import pair, settled, suite
from playwright.sync_api import expect
from support import analysis_of, html_text, jmh_log, text_of


def test_a_finding_leads_to_its_proof_and_a_line_lights_both_sides(visit):
    page = visit(pair("hotspot.txt", "graal.txt"))

    page.get_by_role("link", name="drem (% on doubles) is called").click()
    expect(page.locator(".pair .selected", has_text="*%r10")).to_be_in_viewport()
    expect(page.locator(".pair .selected", has_text="fprem").first).to_be_in_viewport()

    page.locator(".pair").get_by_role("link", name="Blend$Tint::brightness:26").first.press("Enter")
    for side in ("first", "last"):
        lit = page.locator(f".pair .selected:{side}-child .text").all_inner_texts()
        assert {text.split()[0] for text in lit} == {"vaddsd"}

    page.keyboard.press("Escape")
    expect(page.locator(".selected")).to_have_count(0)


def test_back_returns_from_the_evidence_to_the_finding(visit):
    page = visit(suite())
    page.get_by_role("link", name="fill3").click()
    finding = page.locator(".finding:visible")

    finding.get_by_role("link", name="test:").first.click()
    expect(page.locator(".current")).to_be_in_viewport()
    expect(finding).not_to_be_in_viewport()

    page.go_back()
    expect(finding).to_be_in_viewport()
    page.go_back()
    expect(page.get_by_role("searchbox", name="Filter")).to_be_in_viewport()
    page.go_forward()
    page.go_forward()
    expect(page.locator(".current")).to_contain_text("*%r10")
    expect(page.locator(".current")).to_be_in_viewport()


def test_a_routine_leads_to_its_hottest_instruction_and_then_to_the_next(visit):
    page = visit(analysis_of(text_of("graal.txt")))
    current = page.locator(".current")

    page.get_by_role("link", name="drem", exact=True).click()
    expect(current).to_contain_text("45.40%")
    expect(current).to_be_in_viewport()
    page.get_by_role("button", name="Next").click()
    expect(current).to_contain_text("33.97%")
    page.get_by_role("button", name="Previous").click()
    expect(current).to_contain_text("45.40%")


def test_a_line_opens_the_listing_that_has_it(visit):
    page = visit(analysis_of(text_of("words.byPattern.txt")))
    closed = page.locator("details.code:not([open])").count()

    page.locator(".table", has_text="Line").filter(has_not_text="Region").get_by_role("link").last.click()
    while page.get_by_role("button", name="Next").is_enabled():
        page.keyboard.press("n")
        settled(page)
        expect(page.locator(".current")).to_be_in_viewport()

    assert page.locator("details.code:not([open])").count() < closed


def test_a_loop_selects_its_own_instructions(visit):
    page = visit(analysis_of(text_of("graal.txt")))

    page.locator(".table", has_text="Vectors").get_by_role("link").first.click()

    lit = page.locator("details[open] .selected .text").all_inner_texts()
    assert [text.split()[0] for text in lit] == ["fprem", "fstsw", "test", "jne"]


# For each link of a table, the shares in its row and the sums of what it selects.
ROWS_AND_SUMS = """() => all("td a[data-select]").map((link) => {
  const cells = all("td", link.closest("tr")).filter((cell) => /^(\\w )?share$/i.test(cell.dataset.title));
  const stops = stopsAmong(linesOf(link), link);
  const sumOn = (side) => sum(stops.filter((x) => x.dataset.side === side).map((x) => +x.dataset.share));
  const sideOf = (cell) => cell.dataset.title.match(/^([AB]) /)?.[1] ?? stops[0].dataset.side;
  return [link.textContent, cells.map((cell) => [parseFloat(cell.textContent) || 0, sumOn(sideOf(cell))])];
})"""
NESTED = """
    10% inc %eax ; - t.B::run@1 (line 5)
    50% inc %ebx ; - t.B::step@1 (line 9) ; - t.B::run@2 (line 6)
    25% inc %ecx ; - t.B::leaf@1 (line 12) ; - t.B::step@2 (line 10) ; - t.B::run@2 (line 6)
    15% ret ; - t.B::run@3 (line 7)
"""


def test_a_routine_selects_its_own_share_without_what_is_inlined_into_it(visit):
    page = visit(analysis_of(jmh_log(NESTED)))

    page.get_by_role("link", name="t.B::run", exact=True).click()

    expect(page.locator(".current")).to_contain_text("15.00%")
    expect(page.get_by_role("status").first).to_have_text("1 of 2, together 25.0%: t.B::run")


@pytest.mark.parametrize(
    "runs",
    [("hotspot.txt", "graal.txt"), ("shapes.hotspot17.txt", "shapes.graal17.txt"), ("vectors.graal17.txt",)],
)
def test_no_link_selects_more_than_its_row_shows(visit, runs):
    """It may select less, since a report prints only the hottest regions."""
    page = visit(pair(*runs) if len(runs) == 2 else analysis_of(text_of(*runs)))

    rows = [(name, *each) for name, shares in page.evaluate(ROWS_AND_SUMS) for each in shares]

    assert [row for row in rows if row[2] > row[1] + 0.1] == []
    assert sum(shown > 1 and abs(shown - selected) <= 0.1 for _, shown, selected in rows) >= 3


def test_a_link_inside_the_docked_listing_leaves_it_there(visit):
    page = visit(analysis_of(jmh_log(NESTED)))
    page.get_by_role("button", name="t.B::step").click()

    page.locator(".docked").get_by_role("link", name="B::leaf:12").click()

    expect(page.locator(".docked .current")).to_contain_text("25.00%")
    expect(page.locator(".frame.focus")).to_be_in_viewport()


def test_the_focus_follows_each_jump_and_returns_with_back(visit):
    page = visit(suite())
    row = page.get_by_role("link", name="fill3")

    row.press("Enter")
    expect(page.locator("details[open] > summary", has_text="Blend.fill3")).to_be_focused()
    page.keyboard.press("Tab")
    headline = page.locator(".finding:visible h3 a")
    expect(headline).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".current")).to_be_focused()
    page.keyboard.press("n")
    expect(page.locator("#selection")).to_contain_text("2 of")
    expect(page.locator(".current")).to_be_focused()

    page.go_back()
    expect(headline).to_be_focused()
    page.go_back()
    expect(row).to_be_focused()


def test_every_link_has_its_target():
    page = html_text(pair("shapes.hotspot17.txt", "shapes.graal17.txt"))

    wanted, offered = (
        {key for keys in re.findall(f'data-{name}="(.*?)"', page) for key in keys.split()}
        for name in ("select", "keys")
    )
    assert len(wanted) > 8
    assert wanted <= offered
