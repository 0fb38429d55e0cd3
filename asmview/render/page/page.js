// Brings the page into the state of its address, and passes on its events.

const folds = all("section > details");
const drawings = new Map(); // for each section, a promise that it is drawn

function drawSection(section) {
  const draw = async () => {
    for (const part of all("[data-packed]", section)) {
      part.innerHTML = await unpack(part.dataset.packed);
    }
    await Promise.all(all(".tree", section).map(loadGraph));
  };
  if (!drawings.has(section)) drawings.set(section, draw());
  return drawings.get(section);
}

async function restore() {
  document.body.ariaBusy = true;
  await Promise.all([...all("section:not(:has(> details))"), ...openIn(readState()).map(byId)].map(drawSection));
  const state = readState();
  const open = openIn(state);
  folds.forEach((fold) => (fold.open = open.includes(fold.parentElement.id)));
  if (overview) {
    showOrder(Number(state.sort ?? 0));
    showFilter(state.filter ?? "");
  }
  graphs.forEach(drawGraph);
  showSelection(state);
  document.body.ariaBusy = false;
}

// After a link, a reload or Back.
async function arrive() {
  const [state, place] = [readState(), history.state];
  if (overview) byId("filter").value = state.filter ?? "";
  await restore();
  const section = byId(state.at);
  if (place && !document.querySelector(".docked")) {
    scrollTo(0, place.top);
    moveFocus(byId(place.focus));
  } else if (section) {
    section.scrollIntoView();
    moveFocus(section.querySelector("summary:has(header), h1, h2"));
  } else {
    moveFocus(scrollToSelection());
  }
}

function follow(link, event) {
  event.preventDefault();
  advance({ at: link.hash.slice(1), open: openWith(), zoom: "", ...NO_SELECTION });
  arrive();
}

// By a click, or by the browser's own search.
function toggle(fold) {
  const anchor = fold.parentElement.id;
  if (fold.open === openIn(readState()).includes(anchor)) return;
  if (fold.open) amend({ open: openWith(anchor), at: anchor });
  else leave(anchor);
  restore();
}

async function copy(button) {
  const command = button.previousElementSibling;
  getSelection().selectAllChildren(command);
  const isCopied = await navigator.clipboard?.writeText(command.textContent).then(() => true, () => false);
  button.textContent = isCopied ? "Copied" : "Press Ctrl-C";
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
  amend({ theme: dataset.theme });
}

const actions = {
  "a[data-select]": select,
  'a[href^="#"]:not([data-select])': follow,
  ".frame": pressFrame,
  ".unzoom": zoomOut,
  ".widths button": chooseWidths,
  ".sortable th": sortBy,
  ".copy": copy,
  "#theme": switchTheme,
  "#previous": (button) => stepBy(-1, button),
  "#next": (button) => stepBy(1, button),
  "#clear": clearSelection,
};
const shortcuts = { Escape: clearSelection, n: () => stepBy(1), p: () => stepBy(-1) };

addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey) return;
  for (const [selector, act] of Object.entries(actions)) {
    const element = event.target.closest(selector);
    if (element) act(element, event);
  }
});
addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (target.matches(".tree input") && key === "Enter") zoomToMatch(target);
  if (target.matches(".frame")) walkFrames(target, event);
  if (target.matches(".frame") && key === "Escape" && !readState().select) zoomOut(target);
  else if (!target.matches("input")) shortcuts[key]?.();
});
addEventListener("input", ({ target }) => (target.id === "filter" ? filterBy(target.value) : drawGraph(graphOf(target))));
addEventListener("pointerover", ({ target, pointerType }) => {
  showTooltip(target, pointerType === "mouse");
  linkLines(target);
});
addEventListener("focusin", ({ target }) => {
  showTooltip(target, target.matches(":focus-visible"));
  linkLines(target);
});
folds.forEach((fold) => fold.addEventListener("toggle", () => toggle(fold)));
addEventListener("popstate", () => {
  amend({ theme: document.documentElement.dataset.theme }); // Back leaves the colours as they are.
  arrive();
});
addEventListener("scrollend", keepPlace);
addEventListener("beforeprint", () => drawForPaper(true));
addEventListener("afterprint", () => drawForPaper(false));
matchMedia("print").addEventListener("change", () => graphs.forEach(drawGraph));

document.documentElement.dataset.theme = readState().theme ?? "";
history.scrollRestoration = "manual";
arrive();
