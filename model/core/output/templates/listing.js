// What the pages that list things share. The address holds the view, so that Back restores it.
const byId = (id) => document.getElementById(id);
const passages = JSON.parse(byId("data").textContent);
const controls = [...byId("filters").querySelectorAll("input, select")];
const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
let view = {}; // each control's value by its id, and whatever else a page keeps there
let sought = null;

// append() makes text nodes of strings, so nothing in the data is read as markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

// The button with the same key has the focus again after a redraw.
function button(key, onclick, ...children) {
  const node = Object.assign(element("button", "", ...children), { onclick });
  node.dataset.key = key;
  return node;
}

const isHit = (...texts) => !sought || texts.some((text) => text && sought.test(text));

function marked(text) {
  const parts = sought ? text.split(sought) : [text];
  return element("span", "", ...parts.map((part, at) => (at % 2 ? element("mark", "hit", part) : part)));
}

function searchPattern(text) {
  const escaped = text.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return escaped ? new RegExp(`(${escaped.replace(/\s+/g, "\\s+").replace(/['\u2019]/g, "['\u2019]")})`, "i") : null;
}

// Opening something is a step that Back undoes. Typing a filter is not.
function show(changes, isStep = false) {
  const kept = Object.entries({ ...view, ...changes }).filter(([, value]) => value);
  history[isStep ? "pushState" : "replaceState"](null, "", `#${new URLSearchParams(kept)}`);
  redraw();
}

function redraw() {
  view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  for (const control of controls) {
    const wanted = view[control.id] ?? "";
    if (control.value !== wanted) control.value = wanted;
    if (control.selectedIndex < 0) control.selectedIndex = 0;
    view[control.id] = control.value;
  }
  sought = searchPattern(view.search);
  for (const link of document.querySelectorAll("#parts a")) link.hash = location.hash;
  const focused = document.activeElement.dataset.key;
  draw();
  // The list is one stop for Tab, and the arrow keys move within it.
  const rows = [...byId("list").querySelectorAll(".row")];
  const stop = rows.find((row) => row.matches("[aria-current=true], [aria-expanded=true]")) ?? rows[0];
  for (const row of rows) row.tabIndex = row === stop ? 0 : -1;
  if (focused) document.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
}

byId("list").addEventListener("keydown", (event) => {
  const rows = [...byId("list").querySelectorAll(".row")];
  const at = rows.indexOf(event.target);
  const next = rows[{ ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: rows.length - 1 }[event.key]];
  if (at < 0 || !next) return;
  event.preventDefault();
  for (const row of rows) row.tabIndex = row === next ? 0 : -1;
  next.focus();
});
for (const link of document.querySelectorAll("a[href^='#']")) {
  link.onclick = (event) => {
    event.preventDefault(); // or the anchor would replace the view in the address
    byId(link.hash.slice(1)).focus();
    byId(link.hash.slice(1)).scrollIntoView();
  };
}
byId("filters").addEventListener("input", ({ target }) => show({ [target.id]: target.value, open: "" }));
addEventListener("popstate", redraw);
addEventListener("pageshow", redraw);
