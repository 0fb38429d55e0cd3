// The table of a suite: its order and its filter.

const overview = document.querySelector(".sortable");
const benchmarks = all(".sortable tbody tr").map((row) => {
  const section = byId(row.querySelector("a")?.hash.slice(1));
  const cells = [...row.cells].map((cell) => `${cell.title} ${cell.textContent}`);
  const findings = section ? all(".finding h3", section).map((each) => each.textContent) : [];
  const heading = [...cells, section?.querySelector("h2").title].join(" ");
  return { row, section, heading, inside: [...findings, section?.dataset.names].join(" ") };
});

// The number of a column, from 1, and negative for the largest first.
function showOrder(order) {
  const [column, sign] = [Math.abs(order) - 1, Math.sign(order)];
  const headings = all("th", overview);
  headings.forEach((each) => each.removeAttribute("aria-sort"));
  const rows = benchmarks.map(({ row }) => row);
  if (headings[column]) {
    headings[column].ariaSort = sign > 0 ? "ascending" : "descending";
    rows.sort((first, second) => sign * compareCells(first.cells[column], second.cells[column]));
  }
  // A row that is moved loses the focus.
  if (rows.some((row, place) => row !== overview.tBodies[0].rows[place])) overview.tBodies[0].append(...rows);
}

function compareCells(a, b) {
  if (a.dataset.value || b.dataset.value) return Number(a.dataset.value ?? 0) - Number(b.dataset.value ?? 0);
  return a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
}

function sortBy(heading) {
  const order = (heading.ariaSort === "ascending" ? -1 : 1) * (heading.cellIndex + 1);
  amend({ sort: order });
  showOrder(order);
}

// The closest kind of match that any benchmark has: size=10 is not size=100, and hash is not each that calls hashCode.
function matchesOf(pattern) {
  const whole = new RegExp(`${pattern.source}(?![\\w.])`, "i");
  const tests = [
    ({ heading }) => pattern.source.includes("=") && whole.test(heading),
    ({ heading }) => pattern.test(heading),
    ({ inside }) => pattern.test(inside),
  ];
  return tests.map((test) => benchmarks.filter(test)).find((found) => found.length) ?? [];
}

function showFilter(text) {
  const matches = patternsOf(text).map(matchesOf);
  for (const benchmark of benchmarks) {
    benchmark.row.hidden = !matches.every((found) => found.includes(benchmark));
    if (benchmark.section) benchmark.section.hidden = benchmark.row.hidden;
  }
  all("[data-about]").forEach((block) => (block.hidden = wordsOf(block.dataset.about).every((id) => byId(id).hidden)));
  byId("nothing").hidden = benchmarks.some(({ row }) => !row.hidden);
}

function filterBy(text) {
  amend({ filter: text });
  showFilter(text);
  openIn(readState()).filter((anchor) => byId(anchor).hidden).forEach(leave);
  restore();
}
