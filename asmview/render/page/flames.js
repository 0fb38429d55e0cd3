// Flame graphs: zoom, search, tooltips, and labels that fit their frames.

const FEWEST_LETTERS = 3;
const READABLE = 5; // With fewer letters, a label goes beside its frame if there is room.
const SLACK = 0.002; // Positions are rounded.

const graphs = all(".tree").map((figure) => ({
  figure,
  frames: all(".frame", figure).map((element) => ({
    element,
    name: element.textContent,
    start: parseFloat(element.style.left),
    width: parseFloat(element.style.width),
    depth: Number(element.style.getPropertyValue("--depth")),
  })),
}));

const isWithin = (inner, outer) =>
  inner.depth >= outer.depth && inner.start >= outer.start - SLACK && inner.start + inner.width <= outer.start + outer.width + SLACK;

// The class above the method, if they do not fit on one line. Each is cut so that it still differs from the others.
function labelOf(name, room, names) {
  if (name.length <= room) return name;
  if (room < FEWEST_LETTERS) return "";
  const parts = (text) => [text.slice(0, Math.max(0, text.lastIndexOf("::"))), text.split("::").pop()];
  const [holder, method] = parts(name);
  const others = names.map(parts);
  const namesakes = others.filter(([, own]) => own === method).map(([own]) => own);
  const lines = [cutApart(holder, room, namesakes), cutApart(method, room, others.map(([, own]) => own))];
  return lines.join("\n").trim();
}

function cutApart(text, room, others) {
  if (text.length <= room) return text;
  const cuts = Array.from({ length: room }, (_, tail) => (each) => `${each.slice(0, room - 1 - tail)}…${each.slice(each.length - tail)}`);
  const isUnique = (cut) => others.every((other) => other === text || other.length <= room || cut(other) !== cut(text));
  return (cuts.find(isUnique) ?? cuts[0])(text);
}

function draw({ figure, frames }) {
  const plot = figure.querySelector(".flames");
  if (!plot.checkVisibility()) return;
  const zoomed = frames.find((frame) => frame.element === controls[readState().zoom - 1]);
  const focus = zoomed ?? { start: 0, width: 100, depth: 0 };
  const names = [...new Set(frames.map((frame) => frame.name))];
  const pen = document.createElement("canvas").getContext("2d");
  const { fontSize, fontFamily } = getComputedStyle(frames[0].element);
  pen.font = `${fontSize} ${fontFamily}`;
  const [letter, pixels] = [pen.measureText("0").width, plot.clientWidth];
  const lettersIn = (width) => Math.floor(((pixels * width) / 100 - 3) / letter);
  const nextStarts = [];
  for (const frame of frames.toReversed()) {
    const { element, depth } = frame;
    const isAbove = depth < focus.depth && isWithin(focus, frame);
    element.hidden = !isAbove && !isWithin(frame, focus);
    if (element.hidden) continue;
    const [left, width] = isAbove ? [0, 100] : [frame.start - focus.start, frame.width].map((each) => (100 * each) / focus.width);
    const free = (nextStarts[depth] ?? 100) - left - width;
    const isBeside = lettersIn(width) < READABLE && lettersIn(free) > READABLE;
    nextStarts[depth] = left;
    element.classList.toggle("above", isAbove);
    element.classList.toggle("beside", isBeside);
    Object.assign(element.style, { left: `${left}%`, width: `${width}%` });
    element.firstChild.textContent = labelOf(frame.name, isBeside ? lettersIn(free) - 1 : lettersIn(width), names);
  }
  figure.querySelector(".unzoom").hidden = !zoomed;
}

function search(input) {
  const { figure, frames } = graphs.find((graph) => graph.figure.contains(input));
  const wanted = input.value.trim().toLowerCase();
  const found = frames.filter((frame) => wanted && frame.element.ariaLabel.toLowerCase().includes(wanted));
  frames.forEach((frame) => frame.element.classList.toggle("found", found.includes(frame)));
  const outermost = found.filter((frame) => !found.some((other) => other.depth < frame.depth && isWithin(frame, other)));
  const share = outermost.reduce((sum, frame) => sum + Number(frame.element.dataset.share), 0);
  figure.querySelector("output").textContent = !wanted ? "" : found.length ? `The matches hold ${share.toFixed(1)}%.` : "Nothing matches.";
}

function showTooltip(target) {
  const [frame, tooltip] = [target.closest(".frame"), byId("tooltip")];
  tooltip.hidden = !frame;
  if (!frame) return;
  tooltip.textContent = `${frame.ariaLabel}\nTotal: ${frame.dataset.total}\nOwn: ${frame.dataset.own}`;
  const { left, bottom } = frame.getBoundingClientRect();
  tooltip.style.left = "0";
  tooltip.style.left = `${Math.max(4, Math.min(left, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${Math.min(bottom + 4, innerHeight - tooltip.offsetHeight)}px`;
}

const resizes = new ResizeObserver((entries) => entries.forEach(({ target }) => draw(graphs.find((graph) => graph.figure === target))));
graphs.forEach((graph) => resizes.observe(graph.figure));
