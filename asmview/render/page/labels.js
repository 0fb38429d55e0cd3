// Labels that fit their frames, and still differ from the others.

const FEWEST_LETTERS = 3;

const partsOf = (name) => [name.slice(0, Math.max(0, name.lastIndexOf("::"))), name.split("::").pop()];

// The class goes above the method if they do not fit on one line, and without a second line it loses its start.
function labelOf(name, room, names, hasTwoLines) {
  if (name.length <= room) return name;
  if (room < FEWEST_LETTERS) return "";
  const [holder, method] = partsOf(name);
  const others = names.map(partsOf);
  const namesakes = others.filter(([, own]) => own === method).map(([own]) => own);
  const last = cutApart(method, room, others.map(([, own]) => own));
  if (hasTwoLines) return `${cutApart(holder, room, namesakes)}\n${last}`.trim();
  const rest = room - `::${method}`.length;
  return holder && rest > FEWEST_LETTERS ? withoutStart(name, room) : last;
}

const withoutEnd = (text, room) => `${text.slice(0, room - 1)}…`;
const withoutStart = (text, room) => `…${text.slice(1 - room)}`;

// It keeps its start, unless only its end tells it from the others.
function cutApart(text, room, others) {
  if (text.length <= room) return text;
  const isUnique = (cut) => others.every((other) => other === text || other.length <= room || cut(other, room) !== cut(text, room));
  return ([withoutEnd, withoutStart].find(isUnique) ?? withoutEnd)(text, room);
}
