// A control lists keys, and each line of code lists the keys that it answers to. So does a flame graph.

let stops = [];

const answering = (tokens) => wordsOf(tokens).map((token) => `[data-keys~="${token}"]`).join(",") || ":not(*)";

function reveal(element) {
  element.closest("section").hidden = false;
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
}

// The hottest first, or for evidence the cited one. An instruction counts once, however many listings have it,
// and in the listing that is being read.
function stopsAmong(lines, control) {
  const seen = new Set();
  const isNear = (line) => line.closest(".listing")?.contains(control) ?? false;
  const unique = lines.toSorted((first, second) => isNear(second) - isNear(first)).filter((line) => {
    const keys = wordsOf(line.dataset.keys);
    const isNew = !seen.has(keys[0]);
    keys.forEach((key) => seen.add(key));
    return isNew;
  });
  const isCited = (line) => line.matches(".cited") && control.matches(".finding a");
  const share = (line) => Number(line.dataset.share ?? -1);
  return unique.sort((first, second) => isCited(second) - isCited(first) || share(second) - share(first));
}

function linesOf(control) {
  return all(answering(control.dataset.select)).filter((line) => !line.matches(answering(control.dataset.without)));
}

// What the selected instructions add up to, which is less than their row says where not all are printed.
function sharesOf(lines) {
  const sums = new Map();
  for (const { dataset } of lines.filter((line) => Number(line.dataset.share))) {
    sums.set(dataset.side, (sums.get(dataset.side) ?? 0) + Number(dataset.share));
  }
  return [...sums].sort().map(([side, share]) => `${percent(share)}${side && ` in ${side}`}`).join(" and ");
}

function statusOf(control, place) {
  const name = control.matches(".frame") ? control.ariaLabel : control.textContent.trim();
  if (!stops.length) return `No instructions are printed for ${name}`;
  const count = `${place + 1} of ${stops.length}`;
  if (control.matches(".called")) return `${count}: only the calls of ${name} are printed`;
  const shares = control.matches(".finding a") ? "" : sharesOf(stops);
  return shares ? `${count}, together ${shares}: ${name}` : `${count}: ${name}`;
}

const placeIn = ({ step }) => Math.max(0, Math.min(Number(step) || 0, stops.length - 1));

function showSelection(state) {
  const control = byId(state.select)?.closest("[data-select]");
  const lines = control ? linesOf(control) : [];
  stops = stopsAmong(lines, control);
  const place = placeIn(state);
  const current = stops[place];
  // A flame graph stays in view, with the listing below it.
  const docked = state.dock && current?.closest(".code");
  const marks = { selected: lines, current: [current], pressed: [control], docked: [docked] };
  for (const [name, elements] of Object.entries(marks)) {
    const marked = new Set(elements.filter(Boolean));
    all(`.${name}`).forEach((element) => element.classList.toggle(name, marked.has(element)));
    marked.forEach((element) => element.classList.add(name));
  }
  byId("selection").textContent = control ? statusOf(control, place) : "";
  byId("steps").hidden = !control;
  byId("previous").disabled = place <= 0;
  byId("next").disabled = place >= stops.length - 1;
  if (current) reveal(current);
}

// Returns what it has brought into view.
function scrollToSelection() {
  const [current, docked, frame] = [".current", ".docked", ".frame.focus"].map((each) => document.querySelector(each));
  if (docked) {
    const pane = docked.getBoundingClientRect();
    docked.scrollTop += current.getBoundingClientRect().top - pane.top - pane.height / 2;
    const { top, bottom } = (frame ?? current).getBoundingClientRect();
    if (frame && (top < document.querySelector("nav").offsetHeight || bottom > pane.top - frame.closest(".tree").lastElementChild.offsetHeight)) frame.scrollIntoView();
    return current;
  }
  const target = current?.matches(".tree") ? widestFound(current) : (current ?? frame);
  target?.scrollIntoView({ block: target === frame ? "nearest" : "center" });
  return target;
}

// Someone who clicks within a listing is reading it: it stays as it is, and the steps go on from that line.
async function select(control, event) {
  event.preventDefault();
  const line = control.closest(".line");
  const step = line ? Math.max(0, stopsAmong(linesOf(control), control).indexOf(line)) : "";
  const open = openWith(anchorOf(control.dataset.select));
  const isDocked = control.closest(".docked");
  advance({ select: control.id, step, open, at: "", ...(isDocked ? {} : { dock: "", zoom: "" }) });
  await restore();
  if (!line) moveFocus(scrollToSelection());
}

async function stepBy(distance, button) {
  const step = placeIn(readState()) + distance;
  if (step < 0 || step >= stops.length) return;
  amend({ step, at: "" });
  await restore();
  const target = scrollToSelection();
  // A button keeps the focus while it can be pressed again.
  if (!button || button.disabled) moveFocus(target);
}

const NO_SELECTION = { select: "", step: "", dock: "" };

async function clearSelection() {
  const wasDocked = document.querySelector(".docked");
  const back = document.querySelector(wasDocked ? ".frame.focus" : ".current");
  const losesFocus = document.activeElement.closest(".docked, #steps");
  amend({ ...NO_SELECTION, open: openWith() });
  await restore();
  if (losesFocus) moveFocus(back);
}

// A section that is closed or filtered out takes its selection and its zoom along.
function leave(anchor) {
  const { select = "", zoom = "", at } = readState();
  const holdsSelection = anchorOf(select) === anchor || stops.some((line) => byId(anchor).contains(line));
  amend({
    open: wordsOf(openWith()).filter((each) => each !== anchor).join(" "),
    ...(at === anchor && { at: "" }),
    ...(holdsSelection && NO_SELECTION),
    ...(anchorOf(zoom) === anchor && { zoom: "" }),
  });
}

// All the instructions of the Java line under the pointer light up, on both sides.
function linkLines(target) {
  all(".linked").forEach((line) => line.classList.remove("linked"));
  const line = target.closest("[data-place]");
  if (!line) return;
  all(`[data-place="${line.dataset.place}"]`, line.closest(".listing")).forEach((each) => each.classList.add("linked"));
}
