"use strict";

// What the reader has opened, selected and filtered lives in the address, so Back, a reload and a link restore it.

const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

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

// The place that is left is kept with its entry in the history.
function advance(changes) {
  history.replaceState({ top: scrollY }, "");
  history.pushState(null, "", addressOf(changes));
}
