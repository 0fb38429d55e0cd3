// Labels that fit their frames, and still differ from the others.

const FEWEST_LETTERS = 3;

const partsOf = (name) => [name.slice(0, Math.max(0, name.lastIndexOf("::"))), name.split("::").pop()];

// The class goes above the method if they do not fit on one line, and without a second line it is cut first.
function labelOf(name, room, names, hasTwoLines) {
  if (name.length <= room) return name;
  if (room < FEWEST_LETTERS) return "";
  const [holder, method] = partsOf(name);
  const others = names.map(partsOf);
  const namesakes = others.filter(([, own]) => own === method).map(([own]) => own);
  const last = cutApart(method, room, others.map(([, own]) => own));
  if (hasTwoLines) return `${cutApart(holder, room, namesakes)}\n${last}`.trim();
  const rest = room - `::${method}`.length;
  return holder && rest > FEWEST_LETTERS ? `${cutApart(holder, rest, namesakes)}::${method}` : last;
}

function cutApart(text, room, others) {
  if (text.length <= room) return text;
  const cuts = Array.from({ length: room }, (_, tail) => (each) => `${each.slice(0, room - 1 - tail)}…${each.slice(each.length - tail)}`);
  const isUnique = (cut) => others.every((other) => other === text || other.length <= room || cut(other) !== cut(text));
  return (cuts.find(isUnique) ?? cuts[0])(text);
}
