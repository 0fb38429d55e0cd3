// The overview, and the events of the whole page.

const folds = all("section > details");

function restore() {
  const state = readState();
  const open = [state.at, ...(state.open ?? "").split(" ")];
  folds.forEach((fold) => (fold.open = open.includes(fold.parentElement.id)));
  if (byId("filter")) filter((byId("filter").value = state.filter ?? ""));
  showSelection(state);
  graphs.forEach(draw);
}

function arrive() {
  restore();
  if (history.state && !document.querySelector(".docked")) scrollTo(0, history.state.top);
  else if (!scrollToSelection()) byId(readState().at ?? readState().open?.split(" ").pop())?.scrollIntoView();
}

function follow(link, event) {
  event.preventDefault();
  advance({ at: link.hash.slice(1), select: "", step: "" });
  arrive();
}

function toggle(summary, event) {
  event.preventDefault();
  const fold = summary.parentElement;
  fold.open = !fold.open;
  const open = folds.filter((each) => each.open).map((each) => each.parentElement.id);
  amend({ open: open.join(" "), at: fold.open ? fold.parentElement.id : "" });
  graphs.forEach(draw);
}

function sortBy(heading) {
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  all("th", heading.parentElement).forEach((each) => each.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const compare = (first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (a.dataset.value || b.dataset.value) return Number(a.dataset.value ?? 0) - Number(b.dataset.value ?? 0);
    return a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
  };
  body.append(...[...body.rows].sort((first, second) => (ascending ? 1 : -1) * compare(first, second)));
}

function filter(text) {
  const words = text.toLowerCase().split(/\s+/);
  const rows = all(".sortable tbody tr");
  for (const row of rows) {
    const own = [...row.cells].map((cell) => `${cell.title} ${cell.textContent}`).join(" ").toLowerCase();
    row.hidden = !words.every((word) => own.includes(word));
    const section = byId(row.querySelector("a")?.hash.slice(1));
    if (section) section.hidden = row.hidden;
  }
  byId("nothing").hidden = rows.some((row) => !row.hidden);
}

async function copy(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  const isCopied = await navigator.clipboard?.writeText(command.textContent).then(() => true, () => false);
  button.textContent = isCopied ? "Copied" : "Press Ctrl-C";
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
}

function zoomOut() {
  advance({ zoom: "", select: "", step: "" });
  restore();
}

const actions = {
  "[data-select]": select,
  'a[href^="#"]:not([data-select])': follow,
  "section > details > summary": toggle,
  ".sortable th": sortBy,
  ".copy": copy,
  ".unzoom": zoomOut,
  "#theme": switchTheme,
  "#previous": () => stepBy(-1),
  "#next": () => stepBy(1),
  "#clear": clearSelection,
};
const shortcuts = { Escape: clearSelection, n: () => stepBy(1), p: () => stepBy(-1) };

addEventListener("click", (event) => {
  for (const [selector, act] of Object.entries(actions)) {
    const element = event.target.closest(selector);
    if (element) act(element, event);
  }
});
addEventListener("keydown", (event) => {
  if (!event.target.matches("input") && !event.ctrlKey && !event.metaKey) shortcuts[event.key]?.();
});
addEventListener("input", ({ target }) => {
  if (target.id !== "filter") return search(target);
  amend({ filter: target.value });
  filter(target.value);
});
for (const name of ["mouseover", "focusin"]) {
  addEventListener(name, ({ target }) => [showTooltip, linkLines].forEach((show) => show(target)));
}
addEventListener("popstate", arrive);
addEventListener("beforeprint", () => {
  folds.forEach((fold) => (fold.open = true));
  graphs.forEach(draw);
});
addEventListener("afterprint", restore);

history.replaceState(null, "");
arrive();
