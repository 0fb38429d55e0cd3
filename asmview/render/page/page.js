"use strict";

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const status = document.getElementById("selection");

function reveal(element) {
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
}

function clearSelection() {
  all(".selected").forEach((element) => element.classList.remove("selected"));
  all('[aria-pressed="true"]').forEach((element) => element.setAttribute("aria-pressed", "false"));
  status.textContent = "";
}

// A control lists keys, and each line of code lists the keys that it answers to.
function select(control) {
  const wasPressed = control.getAttribute("aria-pressed") === "true";
  clearSelection();
  if (wasPressed) return;
  const keys = control.dataset.select;
  const lines = all(keys.split(" ").map((key) => `[data-keys~="${key}"]`).join(","));
  lines.forEach((line) => line.classList.add("selected"));
  all(`[aria-pressed][data-select="${keys}"]`).forEach((twin) => twin.setAttribute("aria-pressed", "true"));
  const name = (control.querySelector("title") ?? control).textContent.trim();
  status.textContent = lines.length ? `Highlighted: ${name} (Esc clears)` : `No instructions are shown for ${name}`;
}

function follow(link, event) {
  const target = document.getElementById(link.hash.slice(1));
  if (!target) return;
  reveal(target);
  target.querySelector(":scope > details")?.setAttribute("open", "");
  if (link.dataset.select) {
    event.preventDefault();
    target.scrollIntoView({ block: "center" });
    target.focus({ preventScroll: true });
  }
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

function filter(input) {
  const words = input.value.toLowerCase().split(/\s+/);
  for (const row of all("tbody tr", input.parentElement)) {
    const text = [...row.cells].map((cell) => `${cell.title} ${cell.textContent}`).join(" ").toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
    const section = document.getElementById(row.querySelector("a").hash.slice(1));
    if (section) section.hidden = row.hidden;
  }
}

function switchTheme() {
  const root = document.documentElement;
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
}

document.addEventListener("click", (event) => {
  const on = (selector, act) => {
    const element = event.target.closest(selector);
    if (element) act(element, event);
  };
  on("[data-select]", select);
  on('a[href^="#"]', follow);
  on(".sortable th", sortBy);
  on("#theme", switchTheme);
});

document.addEventListener("input", (event) => filter(event.target));

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") clearSelection();
  if (event.target.matches("g[data-select]") && (event.key === "Enter" || event.key === " ")) {
    event.preventDefault();
    select(event.target);
  }
});
