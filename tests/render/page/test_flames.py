"""Flame graphs, in a real browser."""

import random
import re

import pytest
from pages import CLIPPED, settled
from playwright.sync_api import expect
from support import SAMPLES, analysis_of, html_text, jmh_log, stacks_of, text_of

from asmview import api


def test_a_flame_graph_zooms_searches_and_shows_the_code(visit):
    page = visit(analysis_of(text_of("hotspot.txt")))
    mix = page.get_by_role("button", name="demo.Blend$Tint::mix").first
    narrow = mix.bounding_box()["width"]

    mix.hover()
    expect(page.get_by_role("tooltip")).to_contain_text("Total: 14.5%, 177 µs/op\nOwn: 8.1%, 98.3 µs/op")
    mix.click()
    expect(page.locator(".current")).to_contain_text("4.06%")
    expect(page.locator(".current")).to_be_in_viewport()
    assert mix.bounding_box()["width"] > 5 * narrow
    expect(mix).to_be_in_viewport()

    page.get_by_role("button", name="Zoom out").click()
    expect(mix).to_be_focused()
    assert mix.bounding_box()["width"] == narrow
    for spelling in ("tint::", "d.Blend$Tint", "Blend$Tint.mix", "Ble…nt::mix"):
        page.get_by_role("searchbox", name="Search").fill(spelling)
        expect(page.locator(".tree output")).to_contain_text("The matches hold 14.5%, 177 µs/op.")


def test_cut_labels_of_frames_fit_and_differ(visit):
    names = [f"t.AVeryLongNameOfAClass::computeTheValueOf{ending}" for ending in ("Cats", "Dogs", "Owls")]
    code = "".join(f"6% inc %eax ; - {name}@1 ; - t.B::run@1\n" for name in names) + "80% ret ; - t.B::run@2"
    page = visit(analysis_of(jmh_log(code)))

    labels = page.locator(".frame").all_inner_texts()

    assert len(set(labels)) == 4 and all(labels) and sum("…" in label for label in labels) == 3
    assert not any(re.search(r"\w…\w", label) for label in labels)
    assert page.evaluate(CLIPPED, ".frame span") == []


BEFORE = "t/B.parse;java/lang/String.trim 500\nt/B.cached 300\nt/B.print;java/lang/String.trim 200"
AFTER = (
    "t/B.parse;java/lang/String.trim 250\nt/B.print;java/lang/String.trim 100\nt/B.print;lib/Rx.compile 650"
)


def frame(page, name):
    return page.get_by_role("button", name=name, exact=True)


def test_a_diff_colours_calls_by_their_change_and_shows_those_of_one_side(visit):
    page = visit(api.diff(stacks_of(BEFORE, 100), stacks_of(AFTER, 200)))
    colours = {
        "t.B::parse": "frame",
        "t.B::print": "frame dearer",
        "t.B::cached": "frame cheaper alone",
        "lib.Rx::compile": "frame dearer alone",
    }

    assert {name: frame(page, name).get_attribute("class").strip() for name in colours} == colours
    whole = frame(page, "t.B::run").bounding_box()["width"]
    assert frame(page, "t.B::cached").bounding_box()["width"] == pytest.approx(whole * 30 / 300, abs=1)
    frame(page, "t.B::print").hover()
    expect(page.get_by_role("tooltip")).to_contain_text("A: total 20.0%, 20.0 ns/op")
    expect(page.get_by_role("tooltip")).to_contain_text("B − A is +130 ns/op.")

    for side, lacking, alone in (
        ("A", "lib.Rx::compile", "t.B::cached"),
        ("B", "t.B::cached", "lib.Rx::compile"),
    ):
        frame(page, side).click()
        page.reload()
        expect(frame(page, alone)).to_be_visible()
        expect(frame(page, lacking)).to_have_count(0)


def test_a_routine_without_instructions_leads_to_its_frames(visit):
    page = visit(stacks_of(BEFORE, 100))

    page.locator(".table", has_text="Routine").get_by_role("link", name="java.lang.String::trim").click()

    expect(page.locator(".frame.found")).to_have_count(2)
    expect(page.locator(".frame.found").first).to_be_focused()
    expect(page.locator(".tree output")).to_contain_text("Own: 70.0%, 70.0 ns/op.")


def test_a_row_of_the_tree_leads_to_its_own_frame_and_not_to_its_namesakes(visit):
    page = visit(stacks_of(BEFORE, 100))

    page.locator(".table", has_text="Call").get_by_role("link", name="java.lang.String::trim").nth(1).click()

    expect(page.locator(".frame.found")).to_have_count(1)
    expect(page.locator(".frame.found")).to_be_focused()
    expect(page.locator(".tree output")).to_contain_text("hold 20.0%, 20.0 ns/op.")


def test_a_finding_and_a_row_of_the_paired_tree_lead_to_their_frames(visit):
    logs = [str(SAMPLES / f"stacks/app-pattern.{side}.txt") for side in "ab"]
    page = visit(api.diff_sources(logs, api.Request()))
    found = page.locator(".frame.found")

    page.locator(".finding h3 a").first.click()
    expect(found).to_have_attribute("aria-label", "invoice.SkuRules::isValid")

    page.locator(".table", has_text="Total in A").get_by_role("link", name="SkuRules::isValid").click()
    expect(found).to_have_count(2)
    expect(page.locator(".tree output")).to_contain_text(re.compile(r"2\.19 µs/op.*7\.21 µs/op"))


def test_a_search_counts_a_recursion_once_and_reaches_what_is_too_thin_or_too_deep_to_draw(visit):
    page = visit(stacks_of(f"{'t/B.again;' * 80}t/B.bottom 5000\nt/B.wide 4999\nt/B.wide;t/B.needle 1"))
    box = page.get_by_role("searchbox", name="Search")
    expect(page.get_by_text("The stacks go on below")).to_be_visible()

    box.fill("again")
    expect(page.locator(".tree output")).to_contain_text("The matches hold 50.0%.")
    for name in ("needle", "bottom"):
        box.fill(name)
        expect(frame(page, f"t.B::{name}")).to_have_count(0)
        expect(page.locator(".frame.holds")).to_have_count(1)
        box.press("Enter")
        expect(frame(page, f"t.B::{name}")).to_be_in_viewport()
        page.reload()
        expect(frame(page, f"t.B::{name}")).to_be_in_viewport()
        page.get_by_role("button", name="Zoom out").click()
        settled(page)


def test_the_arrow_keys_walk_the_frames(visit):
    page = visit(stacks_of(BEFORE))
    page.get_by_role("searchbox", name="Search").press("Tab")

    for key in ("ArrowDown", "ArrowRight", "ArrowRight", "Enter"):
        page.keyboard.press(key)

    expect(page.locator(".zoomed")).to_contain_text("t.B::print")
    expect(frame(page, "t.B::print")).to_be_focused()
    page.keyboard.press("Escape")
    expect(frame(page, "t.B::cached")).to_be_visible()


def test_a_recorded_library_is_told_from_own_code_and_fits_a_phone(visit):
    page = visit(api.load([str(SAMPLES / "stacks" / "one-gson.txt")]), 390)

    expect(page.locator(".frame.own").first).to_have_text("EventBench::encode")
    expect(page.locator(".frame.library").first).to_have_accessible_name(re.compile("^com.google.gson"))
    assert page.evaluate(CLIPPED, ".frame span") == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_a_huge_tree_stays_small_and_says_that_it_is_cut(visit):
    chance = random.Random(1)
    paths = (";".join(f"lib/Class{chance.randrange(300)}.call" for _ in range(30)) for _ in range(800))
    analysis = stacks_of("\n".join(f"{path} {chance.randrange(1, 99)}" for path in paths))
    page = visit(analysis)

    page.get_by_role("searchbox", name="Search").fill("Class7::")

    expect(page.locator(".tree output")).to_contain_text("at least")
    assert len(html_text(analysis)) < 400_000


def test_the_name_of_a_frame_stays_text(visit):
    page = visit(stacks_of("t/B.<video> 60\nt/B.step 40"))

    page.locator(".frame").nth(1).click()

    expect(page.locator(".zoomed")).to_contain_text("B::<video>")
    expect(page.locator("video")).to_have_count(0)
