"""The HTML report, in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import analysis_of, diff_of, html_text, jmh_log, text_of


@pytest.fixture
def visit(needs, tmp_path):
    """Opens a result. No page may log an error or ask for anything but itself."""
    chromium = needs(shutil.which("chromium") or shutil.which("chromium-browser"), "chromium")
    path, faults = tmp_path / "report.html", []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(offline=True)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

        def open_page(result):
            path.write_text(html_text(result), encoding="utf-8")
            page.goto(path.as_uri())
            return page

        yield open_page
        browser.close()
    assert faults == []


def pair(a, b):
    return diff_of(text_of(a), text_of(b), asm=True)


def test_a_finding_leads_to_its_proof_and_a_line_lights_both_sides(visit):
    page = visit(pair("hotspot.txt", "graal.txt"))

    page.get_by_role("link", name="drem (% on doubles) is called").click()
    expect(page.locator(".pair .selected", has_text="*%r10")).to_be_in_viewport()
    expect(page.locator(".pair .selected", has_text="fprem").first).to_be_in_viewport()

    page.get_by_role("button", name="Blend$Tint::brightness:26").first.press("Enter")
    lit = page.locator(".pair .selected .text").all_inner_texts()
    assert {"%" in text for text in lit} == {True, False}
    assert all(text.startswith("vaddsd") for text in lit)

    page.keyboard.press("Escape")
    expect(page.locator(".selected")).to_have_count(0)


def test_a_suite_is_filtered_and_sorted(visit):
    page = visit(pair("suite.hotspot21.txt", "suite.graal17.txt"))
    rows = page.locator(".sortable tbody tr:visible")

    page.get_by_role("searchbox").fill("vectors 64")
    expect(rows).to_have_count(1)
    page.get_by_role("searchbox").fill("")
    page.get_by_role("button", name="Benchmark").click()

    expect(rows).to_have_count(3)
    expect(rows.first).to_contain_text("Hash.digest")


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


def test_every_link_has_its_target():
    page = html_text(pair("shapes.hotspot17.txt", "shapes.graal17.txt"))

    links = set(re.findall('href="#(\\w+)"', page))
    assert len(links) > 8
    assert links <= set(re.findall(' id="(\\w+)"', page))
