"""Results to open in a browser, and what to ask of their pages."""

from playwright.sync_api import expect
from support import diff_of, text_of, timed

CLIPPED = """(selector) => [...document.querySelectorAll(selector)].filter((each) => {
  const pane = each.closest(".listing, .table, .frame:not(.beside), section");
  const edge = Math.min(pane.getBoundingClientRect().right, innerWidth);
  const overflows = each.getBoundingClientRect().right > edge + 1 || each.scrollWidth > each.clientWidth + 1;
  return each.checkVisibility() && each.textContent && overflows;
}).map((each) => each.textContent)"""

OVERPRINTED = """(selector) => {
  const inked = all(selector).filter((each) => each.textContent && each.checkVisibility());
  const boxes = inked.map((each) => [each.textContent, each.getBoundingClientRect()]);
  const reaches = (a, b) => a.right > b.left + 1 && a.bottom > b.top + 1;
  const meet = (a, b) => reaches(a, b) && reaches(b, a);
  return boxes.filter(([, a]) => boxes.some(([, b]) => a !== b && meet(a, b))).map(([text]) => text);
}"""


def pair(a, b):
    return diff_of(text_of(a), text_of(b), asm=True)


def suite(size=5):
    """With so many benchmarks, each is folded."""
    logs = (
        "".join(text_of(name).replace("demo.Blend.fill", f"demo.Blend.fill{copy}") for copy in range(size))
        for name in ("hotspot.txt", "graal.txt")
    )
    return diff_of(*logs, asm=True)


def settled(page):
    expect(page.locator("body")).to_have_attribute("aria-busy", "false")
    return page


def sweeps(values=(64, 4096, 262144), benchmarks=("t.Sums.add", "t.Sums.multiply")):
    """Two logs in which each benchmark has each size, and one seed throughout."""

    def log(benchmark, value, time):
        code = (
            f"60% inc %eax ; - lib.deep.Helper::{benchmark[-3:]}Step@1 ; - t.B::run@1\n40% ret ; - t.B::run@2"
        )
        return timed(code, time, benchmark=benchmark, parameters=f"# Parameters: (seed = 7, size = {value})")

    return [
        "".join(
            log(name, value, time * place) for name in benchmarks for place, value in enumerate(values, 1)
        )
        for time in (100, 200)
    ]
