"use strict";

// All that the reader has opened, selected and chosen lives in the address, so Back, a reload and a link restore it.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);
const wordsOf = (text) => text?.split(" ").filter(Boolean) ?? [];

// The id of a control and the token of a key start with the id of their section, which may not be drawn yet.
const anchorOf = (token) => token.split(".")[0];

function readState() {
  const hash = location.hash.slice(1);
  return Object.fromEntries(new URLSearchParams(hash && !hash.includes("=") ? `at=${hash}` : hash));
}

function addressOf(changes) {
  const entries = Object.entries({ ...readState(), ...changes }).filter(([, value]) => value);
  return `#${new URLSearchParams(entries)}`;
}

function amend(changes) {
  history.replaceState(history.state, "", addressOf(changes));
}

// A browser cannot restore a place in what is not drawn yet, so it is kept with its entry in the history.
function keepPlace() {
  history.replaceState({ top: scrollY, focus: document.activeElement.id }, "");
}

function advance(changes) {
  keepPlace();
  history.pushState(null, "", addressOf(changes));
}

// The sections that are open: by hand, by a link, or for the selection.
function openIn(state) {
  const anchors = [state.at, ...wordsOf(state.open), state.select, state.zoom].filter(Boolean).map(anchorOf);
  return [...new Set(anchors)].filter(byId);
}

const openWith = (...anchors) => [...new Set([...openIn(readState()), ...anchors])].join(" ");

function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (char) => char.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).text();
}

function moveFocus(element) {
  if (!element) return;
  if (!element.matches("a, button, summary, [tabindex]")) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}
