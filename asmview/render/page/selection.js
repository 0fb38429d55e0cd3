// A control lists keys, and each line of code lists the keys that it answers to.

const controls = all("[data-select]");
let stops = [];

function reveal(element) {
  element.closest("section").hidden = false;
  for (let fold = element.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
}

// The hottest first, or for evidence the cited one. An instruction counts once, however many listings have it.
function stopsAmong(lines, isEvidence) {
  const seen = new Set();
  const unique = lines.filter((line) => {
    const keys = line.dataset.keys.split(" ");
    const isNew = !seen.has(keys[0]);
    keys.forEach((key) => seen.add(key));
    return isNew;
  });
  const rank = (line) => Number(line.dataset.share ?? -1) + (isEvidence && line.matches(".cited") ? 1000 : 0);
  return unique.sort((first, second) => rank(second) - rank(first));
}

function showSelection({ select, step }) {
  for (const name of ["selected", "current", "pressed", "docked"]) {
    all(`.${name}`).forEach((element) => element.classList.remove(name));
  }
  const control = controls[select - 1];
  const keys = control?.dataset.select.split(" ").filter(Boolean) ?? [];
  const lines = keys.length ? all(keys.map((key) => `[data-keys~="${key}"]`).join(",")) : [];
  lines.forEach((line) => line.classList.add("selected"));
  stops = stopsAmong(lines, Boolean(control?.closest(".finding")));
  const place = Math.min(Number(step) || 0, stops.length - 1);
  const name = control?.ariaLabel ?? control?.textContent.trim();
  byId("selection").textContent = !control ? "" : stops.length ? `${place + 1} of ${stops.length}: ${name}` : `No instructions are printed for ${name}`;
  byId("steps").hidden = !control;
  byId("previous").disabled = place <= 0;
  byId("next").disabled = place >= stops.length - 1;
  control?.classList.add("pressed");
  const current = stops[place];
  if (!current) return;
  current.classList.add("current");
  reveal(current);
  // A flame graph stays in view, with the listing below it.
  if (control.matches(".frame")) current.closest(".code").classList.add("docked");
}

function scrollToSelection() {
  const current = document.querySelector(".current");
  const frame = document.querySelector(".frame.pressed");
  if (frame) reveal(frame);
  const docked = current?.closest(".docked");
  if (docked) {
    docked.scrollTop += current.getBoundingClientRect().top - docked.getBoundingClientRect().top - docked.clientHeight / 2;
    const { top, bottom } = frame.getBoundingClientRect();
    if (top < 60 || bottom > docked.getBoundingClientRect().top) frame.closest("figure").scrollIntoView();
  } else {
    (current ?? frame)?.scrollIntoView({ block: "center" });
  }
  return Boolean(current ?? frame);
}

function select(control, event) {
  event.preventDefault();
  const isFrame = control.matches(".frame");
  const number = String(controls.indexOf(control) + 1);
  advance({ select: number, step: "", ...(isFrame ? { zoom: number } : {}) });
  restore();
  // Someone who clicks within a listing is reading it, and stays there.
  if (!control.closest(".listing")) scrollToSelection();
}

function stepBy(distance) {
  const step = Math.min(Number(readState().step) || 0, stops.length - 1) + distance;
  if (step < 0 || step >= stops.length) return;
  amend({ step });
  showSelection(readState());
  scrollToSelection();
}

function clearSelection() {
  amend({ select: "", step: "" });
  showSelection({});
}

// All the instructions of the Java line under the pointer light up, on both sides.
function linkLines(target) {
  all(".linked").forEach((line) => line.classList.remove("linked"));
  const line = target.closest("[data-place]");
  if (!line) return;
  all(`[data-place="${line.dataset.place}"]`, line.closest(".listing")).forEach((each) => each.classList.add("linked"));
}
