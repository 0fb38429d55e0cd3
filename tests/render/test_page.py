"""The HTML report, in a real browser."""

import re
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright
from support import analysis_of, diff_of, html_text, jmh_log, text_of

from asmview import api

CLIPPED = """(selector) => [...document.querySelectorAll(selector)].filter((each) => {
  const pane = each.closest(".listing, .table, .frame:not(.beside), section");
  const edge = Math.min(pane.getBoundingClientRect().right, innerWidth);
  const overflows = each.getBoundingClientRect().right > edge + 1 || each.scrollWidth > each.clientWidth + 1;
  return each.checkVisibility() && each.textContent && overflows;
}).map((each) => each.textContent)"""


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    with sync_playwright() as playwright:
        yield chromium and playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(needs, browser, tmp_path):
    """Opens a result. No page may log an error or ask for anything but itself."""
    path, faults = tmp_path / "report.html", []
    page = needs(browser, "chromium").new_page(offline=True)
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error))
    page.on("request", lambda request: request.url.startswith(path.as_uri()) or faults.append(request.url))

    def open_page(result, width=1280):
        path.write_text(html_text(result), encoding="utf-8")
        page.set_viewport_size({"width": width, "height": 720})
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert faults == []


def pair(a, b):
    return diff_of(text_of(a), text_of(b), asm=True)


def suite():
    """With so many benchmarks, each is folded."""
    logs = (
        "".join(text_of(name).replace("demo.Blend.fill", f"demo.Blend.fill{copy}") for copy in range(5))
        for name in ("hotspot.txt", "graal.txt")
    )
    return diff_of(*logs, asm=True)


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
        expect(page.locator(".current")).to_be_in_viewport()

    assert page.locator("details.code:not([open])").count() < closed


def test_a_loop_selects_its_own_instructions(visit):
    page = visit(analysis_of(text_of("graal.txt")))

    page.locator(".table", has_text="Vectors").get_by_role("link").first.click()

    lit = page.locator("details[open] .selected .text").all_inner_texts()
    assert [text.split()[0] for text in lit] == ["fprem", "fstsw", "test", "jne"]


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


def test_a_flame_graph_zooms_searches_and_shows_the_code(visit):
    page = visit(analysis_of(text_of("hotspot.txt")))
    mix = page.get_by_role("button", name="demo.Blend$Tint::mix").first
    narrow = mix.bounding_box()["width"]

    mix.hover()
    expect(page.get_by_role("tooltip")).to_have_text(
        re.compile(r"Total: 14.5%, 177 µs/op\s+Own: 8.1%, 98.3 µs/op")
    )
    mix.click()
    assert mix.bounding_box()["width"] > 5 * narrow
    expect(mix).to_be_in_viewport()
    expect(page.locator(".current")).to_contain_text("4.06%")
    expect(page.locator(".current")).to_be_in_viewport()

    page.get_by_role("button", name="Zoom out").click()
    assert mix.bounding_box()["width"] == narrow
    page.get_by_role("searchbox", name="Search").fill("tint::")
    expect(page.locator(".tree output")).to_have_text("The matches hold 14.5%.")


def test_cut_labels_of_frames_fit_and_differ(visit):
    names = [f"t.AVeryLongNameOfAClass::computeTheValueOf{ending}" for ending in ("Cats", "Dogs", "Owls")]
    code = "".join(f"6% inc %eax ; - {name}@1 ; - t.B::run@1\n" for name in names) + "80% ret ; - t.B::run@2"
    page = visit(analysis_of(jmh_log(code)))

    labels = page.locator(".frame").all_inner_texts()

    assert len(set(labels)) == 4 and all(labels) and sum("…" in label for label in labels) == 3
    assert page.evaluate(CLIPPED, ".frame span") == []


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

    wanted, offered = (
        {key for keys in re.findall(f'data-{name}="(.*?)"', page) for key in keys.split()}
        for name in ("select", "keys")
    )
    assert len(wanted) > 8
    assert wanted <= offered
    assert set(re.findall('href="#([\\w-]+)"', page)) <= set(re.findall(' id="([\\w-]+)"', page))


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
