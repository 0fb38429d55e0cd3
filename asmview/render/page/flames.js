// Flame graphs: drawing, zoom, search, tooltips and the arrow keys.

const READABLE = 5; // With fewer letters, a label goes beside its frame if there is room.
// Scripts cannot measure paper. This many pixels fit A4 and Letter within margins of an inch.
const PAPER = 560;

const graphs = new Map(); // by their figures
const graphOf = (element) => graphs.get(element.closest(".tree"));
const frameOf = (element) => graphOf(element).frames[element.dataset.index];
const resizes = new ResizeObserver((entries) => entries.forEach(({ target }) => drawGraph(graphOf(target))));
let isPrinting = false;

async function loadGraph(figure) {
  const data = JSON.parse(await unpack(figure.dataset.graph));
  const graph = { ...data, ...treeOf(data.frames), figure, plot: figure.querySelector(".flames"), places: [] };
  figure.dataset.keys = [...new Set(graph.frames.flatMap((frame) => frame.keys))].join(" ");
  graphs.set(figure, graph);
  resizes.observe(figure.querySelector("figcaption"));
}

const idOf = (graph, frame) => `${graph.figure.id}.${frame.index}`;

function elementOf(graph, frame) {
  if (frame.element) return frame.element;
  const element = Object.assign(document.createElement("button"), { type: "button", id: idOf(graph, frame) });
  element.className = `frame ${frame.colour}`;
  element.ariaLabel = frame.name;
  element.dataset.index = frame.index;
  element.style.setProperty("--strength", frame.strength);
  element.append(document.createElement("span"));
  const [own, calls] = frame.selects;
  if (frame.selects.length) element.dataset.select = own || calls || "";
  element.classList.toggle("called", Boolean(!own && calls));
  return (frame.element = element);
}

// By cost where each side has one, so that the sides are drawn to one scale.
function sizer({ prices }, widths) {
  const isHidden = (side) => prices.length > 1 && widths === "ba"[side];
  const weights = prices.map((price, side) => (isHidden(side) ? 0 : prices.every(Boolean) ? price : 1));
  return (frame) => sum(frame.totals.map((share, side) => share * weights[side]));
}

// Those that the search finds, or else those that the selection leads to.
function foundIn(graph, state) {
  const patterns = patternsOf(graph.figure.querySelector("input").value);
  const tokens = wordsOf(byId(state.select)?.dataset.select);
  const isFound = patterns.length
    ? (frame) => patterns.every((pattern) => pattern.test(frame.name))
    : (frame) => frame.keys.some((key) => tokens.includes(key));
  return new Set(graph.frames.filter(isFound));
}

function drawGraph(graph) {
  const { figure, plot } = graph;
  if (!plot.checkVisibility()) return;
  const state = readState();
  const zoomed = state.zoom?.startsWith(`${figure.id}.`) && graph.frames[state.zoom.split(".").pop()];
  const pixels = isPrinting || matchMedia("print").matches ? PAPER : plot.clientWidth;
  const { places, isCut } = layOut(zoomed || graph.top, sizer(graph, state.widths), pixels);
  const focused = document.activeElement;
  const elements = places.map(({ frame }) => elementOf(graph, frame));
  if (elements.length !== plot.children.length || elements.some((each, at) => each !== plot.children[at])) {
    plot.replaceChildren(...elements);
    if (plot.contains(focused)) moveFocus(focused);
  }
  graph.places = places;
  // The graph is one stop for the Tab key.
  const entry = elements.includes(focused) ? focused : (zoomed?.element ?? elements[0]);
  for (const { frame, row, left, width } of places) {
    const { element } = frame;
    element.tabIndex = element === entry ? 0 : -1;
    element.classList.toggle("focus", frame === zoomed);
    element.classList.toggle("above", frame.depth < zoomed?.depth);
    element.style.setProperty("--depth", row);
    Object.assign(element.style, { left: `${left}%`, width: `${width}%` });
  }
  plot.style.setProperty("--rows", Math.max(0, ...places.map(({ row }) => row + 1)));
  drawLabels(graph, pixels);
  drawMatches(graph, foundIn(graph, state));
  figure.querySelector(".deeper").hidden = !isCut;
  figure.querySelector(".zoomed").hidden = !zoomed;
  figure.querySelector(".zoomed p").textContent = zoomed ? describe(graph, zoomed) : "";
  all(".widths button", figure).forEach((button) => (button.ariaPressed = button.value === (state.widths ?? "")));
}

function drawLabels({ figure, places }, pixels) {
  if (!places.length) return;
  const pen = document.createElement("canvas").getContext("2d");
  const { fontSize, fontFamily } = getComputedStyle(places[0].frame.element);
  pen.font = `${fontSize} ${fontFamily}`;
  const letter = pen.measureText("0").width;
  const lettersIn = (width) => Math.floor(((pixels * width) / 100 - 3) / letter);
  const hasTwoLines = !figure.matches(".calls");
  for (const row of Map.groupBy(places, (each) => each.row).values()) {
    const names = row.map(({ frame }) => frame.label);
    row.forEach(({ frame, left, width }, at) => {
      const free = (row[at + 1]?.left ?? 100) - left - width;
      // Among thousands of calls, a label beside its frame would be taken for a callee of the one above it.
      const isBeside = hasTwoLines && lettersIn(width) < READABLE && lettersIn(free) > READABLE;
      frame.element.classList.toggle("beside", isBeside);
      frame.element.firstChild.textContent = labelOf(frame.label, isBeside ? lettersIn(free) - 1 : lettersIn(width), names, hasTwoLines);
    });
  }
}

// A match that is too thin or too deep to be drawn marks the nearest frame above it.
function drawMatches(graph, found) {
  const drawn = new Set(graph.places.map(({ frame }) => frame));
  const hidden = [...found].filter((frame) => !drawn.has(frame));
  const holders = new Set(hidden.map((frame) => [...ancestorsOf(frame)].find((each) => drawn.has(each))));
  for (const frame of drawn) {
    frame.element.classList.toggle("found", found.has(frame));
    frame.element.classList.toggle("holds", holders.has(frame));
  }
  const isAsked = graph.figure.querySelector("input").value.trim();
  graph.figure.querySelector("output").textContent = found.size ? describeMatches(graph, found) : isAsked && "Nothing matches.";
}

function widestFound(figure) {
  const marked = [".found", ".holds"].map((each) => all(each, figure)).find((each) => each.length) ?? [figure];
  return marked.toSorted((first, second) => second.offsetWidth - first.offsetWidth)[0];
}

async function zoomIn(graph, frame) {
  const id = idOf(graph, frame);
  const code = frame.selects.length ? { select: id, step: "", dock: "1" } : NO_SELECTION;
  advance({ zoom: id, at: "", open: openWith(), ...code });
  await restore();
  return scrollToSelection();
}

async function pressFrame(element) {
  moveFocus(await zoomIn(graphOf(element), frameOf(element)));
  byId("tooltip").hidden = true;
}

// Each Enter goes on to the next smaller match.
function zoomToMatch(input) {
  const [graph, state] = [graphOf(input), readState()];
  const sizeOf = sizer(graph, state.widths);
  const found = [...foundIn(graph, state)].filter(sizeOf).sort((first, second) => sizeOf(second) - sizeOf(first));
  const place = found.findIndex((frame) => idOf(graph, frame) === state.zoom);
  if (found.length) zoomIn(graph, found[(place + 1) % found.length]);
}

async function zoomOut(element) {
  const { plot } = graphOf(element);
  const frame = plot.querySelector(".focus");
  advance({ zoom: "", open: openWith(), ...NO_SELECTION });
  await restore();
  const target = frame?.isConnected ? frame : plot.firstChild;
  target.scrollIntoView({ block: "nearest" });
  moveFocus(target);
}

function chooseWidths(button) {
  amend({ widths: button.value });
  restore();
}

function walkFrames(element, event) {
  const { places } = graphOf(element);
  const own = places.find(({ frame }) => frame.element === element);
  const row = places.filter((each) => each.row === own.row);
  const moves = {
    ArrowUp: places.find(({ frame }) => frame === own.frame.parent),
    ArrowDown: places.find(({ frame }) => frame.parent === own.frame),
    ArrowLeft: row[row.indexOf(own) - 1],
    ArrowRight: row[row.indexOf(own) + 1],
  };
  if (event.key in moves) event.preventDefault();
  const next = moves[event.key]?.frame.element;
  if (!next) return;
  [element.tabIndex, next.tabIndex] = [-1, 0];
  next.focus();
}

// It stays clear of the docked listing. A finger gets none: what it taps is described below the graph.
function showTooltip(target, isWanted) {
  const [element, tooltip] = [target.closest(".frame"), byId("tooltip")];
  tooltip.hidden = !element || !isWanted || element.matches(".focus");
  if (tooltip.hidden) return;
  tooltip.textContent = describe(graphOf(element), frameOf(element));
  const { left, top, bottom } = element.getBoundingClientRect();
  const floor = document.querySelector(".docked")?.getBoundingClientRect().top ?? innerHeight;
  tooltip.style.left = "0";
  tooltip.style.left = `${Math.max(4, Math.min(left, innerWidth - tooltip.offsetWidth - 20))}px`;
  tooltip.style.top = `${bottom + 4 + tooltip.offsetHeight < floor ? bottom + 4 : top - 4 - tooltip.offsetHeight}px`;
}

function drawForPaper(isOnPaper) {
  isPrinting = isOnPaper;
  graphs.forEach(drawGraph);
}
