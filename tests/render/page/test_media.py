"""The page on a phone and on paper."""

import re

import pytest
from pages import CLIPPED, OVERPRINTED, pair, suite, sweeps
from playwright.sync_api import expect
from support import analysis_of, diff_of, text_of


@pytest.mark.parametrize(
    "runs",
    [("sums.leadingZeros.txt", "sums.leadingZeros-java.txt"), ("suite.hotspot21.txt", "suite.graal17.txt")],
)
@pytest.mark.parametrize(("width", "media"), [(390, "screen"), (700, "print")])
def test_nothing_is_cut_off_on_a_phone_or_on_paper(visit, runs, width, media):
    page = visit(pair(*runs), width)
    page.emulate_media(media=media)

    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(CLIPPED, "td, .line > *, .finding code, .bars .label, .bars .value") == []
    assert page.locator(".bars rect").first.bounding_box()["width"] > 20
    assert page.locator(".sides td.name").first.bounding_box()["height"] < 30


def test_paper_is_light_and_has_the_findings_of_a_suite(visit):
    page = visit(suite())
    page.emulate_media(media="print", color_scheme="light")
    ink = page.evaluate("getComputedStyle(document.body).color")

    page.emulate_media(color_scheme="dark")

    assert page.evaluate("getComputedStyle(document.body).color") == ink
    assert page.evaluate("all('.finding').filter((each) => each.checkVisibility()).length") == 5


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize(
    "values",
    [
        [4**power for power in range(4, 12)],
        range(1000, 1040),
        [f"A_LONG_NAME_OF_A_CONSTANT_{x}" for x in "XYZ"],
    ],
)
def test_long_captions_and_crowded_axes_fit(visit, values, width):
    benchmark = "t.AVeryLongNameOfABenchmarkClassThatGoesOnAndOnAndOn.andTheNameOfItsMethodIsNoShorter"
    page = visit(diff_of(*sweeps(values, [benchmark])), width)

    assert page.evaluate("document.documentElement.scrollWidth") <= width
    assert page.evaluate(OVERPRINTED, ".axis span span, .sweep text, .legend > span") == []
    labels = list(filter(None, page.locator(".axis span span").all_inner_texts()))
    assert len(set(labels)) == len(labels) >= min(len(values), 10)


def test_a_tap_shows_its_instruction_and_its_figures_with_nothing_over_them(visit):
    page = visit(analysis_of(text_of("hotspot.txt")), 390)

    page.get_by_role("button", name="demo.Blend::fill").first.tap()

    expect(page.locator(".docked .current")).to_be_in_viewport()
    expect(page.get_by_role("tooltip")).to_be_hidden()
    expect(page.locator(".zoomed p")).to_be_in_viewport(ratio=1)
    assert page.evaluate(OVERPRINTED, ".zoomed p, .docked, nav") == []


def test_paper_has_only_the_listings_that_are_open(visit):
    page = visit(suite())
    for name in ("fill1", "fill1", "fill2"):
        page.locator("summary", has_text=f"Blend.{name}").click()
        expect(page.locator(f"section:has-text('Blend.{name}') .line").first).to_be_attached()
    opened = page.locator("section > details[open] .code[open]").count()

    page.emulate_media(media="print")

    assert page.evaluate("all('.code').filter((each) => each.checkVisibility()).length") == opened > 0


def test_a_printed_suite_has_several_benchmarks_on_a_sheet(visit):
    sheets = re.findall(rb"/Type /Page\b", visit(suite(12)).pdf(format="A4"))

    assert 2 <= len(sheets) <= 4


def test_labels_of_frames_are_fitted_to_paper_and_not_to_the_screen(visit):
    page = visit(analysis_of(text_of("words.byPattern.txt")), 1280)

    # A browser lays out its sheets after this event, and runs no script in between.
    page.evaluate("dispatchEvent(new Event('beforeprint')), resizes.disconnect()")
    page.set_viewport_size({"width": 690, "height": 720})

    assert page.evaluate(CLIPPED, ".frame span") == []
    assert page.evaluate(OVERPRINTED, ".frame span") == []
