"""The HTML report, in a real browser."""

import re

import pytest
from pages import pair
from playwright.sync_api import expect
from support import analysis_of, diff_of, html_text, jmh_log, text_of

from asmview import api


def test_an_experiment_is_copied_as_it_is(visit):
    result = pair("sums.leadingZeros.txt", "sums.leadingZeros-java.txt")
    page = visit(result)
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    page.get_by_role("button", name="Copy", exact=True).click()

    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert page.evaluate("navigator.clipboard.readText()") == result.comparisons[0].leading[0].command
    expect(page.locator(".finding .tags")).to_have_text("intrinsic seen")


def test_the_evidence_of_many_runs_leads_to_the_pair(visit):
    runs = [analysis_of(text_of(name)) for name in ("hotspot.txt", "hotspot.txt", "graal.txt")]
    page = visit(api.diff_runs(runs, api.Request(asm=True)))

    page.locator(".finding li a").nth(1).click()

    expect(page.locator(".current")).to_contain_text("fprem")
    expect(page.locator(".current")).to_be_in_viewport()


def test_columns_name_their_side():
    headings = re.findall(r"<th .*?</th>", html_text(pair("hotspot.txt", "graal.txt")))

    assert [" ".join(re.sub("<.*?>", "", x).split()) for x in headings[:6] if "side" in x] == [
        "A state",
        "A share",
        "A µs/op",
    ]


def test_the_page_follows_the_colour_scheme(visit):
    page = visit(analysis_of(text_of("perfstat-two-kernels.txt")))
    colours = []

    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        colours.append(page.evaluate("getComputedStyle(document.body).backgroundColor"))

    assert colours[0] != colours[1]


def test_a_symbol_stays_text():
    hostile = '"><script>alert(1)</script>'
    log = jmh_log(
        f"50% inc %eax ; - {hostile}::x@1 ; - t.B::run@1", [(40, "libc.so.6", hostile)], benchmark=hostile
    )

    for result in (analysis_of(log), diff_of(log, log, asm=True)):
        page = html_text(result)
        assert page.count("<script>") == 1
        assert "&lt;script&gt;alert(1)" in page


@pytest.mark.parametrize("scheme", ["light", "dark"])
@pytest.mark.parametrize(
    ("a", "b", "word", "bar", "hue"),
    [
        ("hotspot.txt", "graal.txt", "faster", "less", "green"),
        ("graal.txt", "hotspot.txt", "slower", "more", "red"),
    ],
)
def test_faster_is_green_and_slower_is_red(visit, scheme, a, b, word, bar, hue):
    page = visit(pair(a, b))
    page.emulate_media(color_scheme=scheme)

    def hue_of(element, style):
        red, green, _ = map(int, re.findall(r"\d+", element.evaluate(f"x => getComputedStyle(x).{style}")))
        return "green" if green > 1.5 * red else "red" if red > 1.5 * green else "neither"

    assert hue_of(page.get_by_text(re.compile(f"^B is .* {word}")).first, "color") == hue
    assert hue_of(page.locator(f"rect.{bar}").first, "fill") == hue


def test_the_account_of_counters_has_units_and_what_is_unexplained(visit):
    page = visit(api.diff_runs([analysis_of(text_of("perfstat-two-kernels.txt"))]), 390)

    costs = page.locator('td[data-title="Cost"]').all_inner_texts()

    assert costs == ["+261 G cycles", "+6.51 G cycles", "+4.42 G cycles", "+26.4 G cycles"]
    expect(page.locator("tr", has_text="unexplained")).to_contain_text("9%")
