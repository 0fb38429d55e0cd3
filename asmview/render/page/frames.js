// The frames of a flame graph: their tree, their places and their figures in words.

const THINNEST = 1.5; // pixels
const ROWS_BELOW = 48; // of the frame that is zoomed in on, which with those above it fill a sheet of paper
const ROWS_ABOVE = 16;

function treeOf(rows) {
  const top = { depth: -1, children: [] };
  const path = [top];
  const frames = rows.map(([name, label, depth, colour, strength, remark, totals, owns, keys, selects], index) => {
    const parent = path[depth];
    const frame = { index, name, label, depth, colour, strength, remark, totals, owns, selects, parent, children: [] };
    frame.keys = wordsOf(keys);
    parent.children.push(frame);
    return (path[depth + 1] = frame);
  });
  return { top, frames };
}

function* ancestorsOf(frame) {
  for (let each = frame.parent; each?.parent; each = each.parent) yield each;
}

const sum = (values) => values.reduce((total, value) => total + value, 0);

// The frames that can be seen, each with its left edge and its width in percent.
function layOut(focus, sizeOf, pixels) {
  const above = focus.parent ? [focus, ...ancestorsOf(focus)].slice(0, ROWS_ABOVE + 1).reverse() : [];
  const places = above.map((frame, row) => ({ frame, row, left: 0, width: 100 }));
  const whole = focus.parent ? sizeOf(focus) : sum(focus.children.map(sizeOf));
  let isCut = false;
  const place = (parent, start, row) => {
    let left = start;
    for (const frame of parent.children) {
      const width = (100 * sizeOf(frame)) / whole;
      const isSeen = (width * pixels) / 100 >= THINNEST;
      if (isSeen && frame.depth - focus.depth > ROWS_BELOW) {
        isCut = true;
      } else if (isSeen) {
        places.push({ frame, row, left, width });
        place(frame, left, row + 1);
      }
      left += width;
    }
  };
  place(focus, 0, above.length);
  return { places, isCut };
}

const percent = (share) => (share > 0 && share < 0.05 ? "<0.1%" : `${share.toFixed(1)}%`);
const figureOf = (value) => (value >= 99.95 ? Math.round(value).toLocaleString("en") : value.toPrecision(3));

function amountOf({ prices, unit }, side, share) {
  return percent(share) + (share && prices[side] ? `, ${figureOf(share * prices[side])} ${unit}/op` : "");
}

function describe(graph, { name, totals, owns, remark }) {
  const lines = totals.map((total, side) => {
    const [whole, own] = [total, owns[side]].map((share) => amountOf(graph, side, share));
    if (totals.length === 1) return `Total: ${whole}\nOwn: ${own}`;
    return `${"AB"[side]}: ${total ? `total ${whole} · own ${own}` : "no samples here"}`;
  });
  return [name, ...lines, remark].filter(Boolean).join("\n");
}

// A match below another is counted with that one.
function describeMatches(graph, found) {
  const outermost = [...found].filter((frame) => ![...ancestorsOf(frame)].some((each) => found.has(each)));
  const amounts = (frames, part) =>
    graph.prices
      .map((_, side) => amountOf(graph, side, sum(frames.map((frame) => frame[part][side]))))
      .map((text, side, sides) => (sides.length > 1 ? `${text} in ${"AB"[side]}` : text))
      .join(" and ");
  return `The matches hold ${graph.isWhole ? "" : "at least "}${amounts(outermost, "totals")}. Own: ${amounts([...found], "owns")}.`;
}
