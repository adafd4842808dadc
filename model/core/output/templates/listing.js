// What the pages that list things share. A page's script defines:
//   NOUN             what it lists
//   KEPT             what a link to the list keeps of the view
//   matching()       all that pass the filters, in order, each with an id
//   drawList(shown)  which draws the first of those, each with a .row button
//   revealOpened()   which brings the opened one into view
const ROWS = 100; // drawn at a time
const CONTEXT = 40; // characters on each side of a hit
const ALIKE = ["'\u2018\u2019", '"\u201c\u201d', "-\u2013\u2014\u2212", "oø", "lł", "dđ", "iı"]; // to a search
const FROM_THE_TOP = { open: "", step: "", rows: "" };

const bytes = atob(byId("data").textContent);
const packed = new Blob([new Uint8Array(bytes.length).map((_, at) => bytes.charCodeAt(at))]);
const passages = await new Response(packed.stream().pipeThrough(new DecompressionStream("gzip"))).json();
const controls = [...byId("filters").querySelectorAll("input, select")];
let sought = null;

const counted = (n, noun) => `${n.toLocaleString("en")} ${noun}${n === 1 ? "" : "s"}`;
const explained = (name) => (meanings.has(name) ? `${name}. ${meanings.get(name)}` : name);
const drawnRows = () => [...byId("rows").querySelectorAll(".row")];

// append() makes text nodes of strings, so nothing in the data is read as markup.
function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const aside = (...children) => element("span", "aside", ...children);

function button(key, onclick, ...children) {
  const node = Object.assign(element("button", "", ...children), { onclick });
  node.dataset.key = key;
  return node;
}

// As the filter `readable` does. Only an entity reaches the parser, so no markup can.
const decoder = document.createElement("textarea");
const decoded = (entity) => Object.assign(decoder, { innerHTML: entity }).textContent;
const readable = (text) => text.replace(/&(?!amp;|lt;|gt;)#?\w{1,8};/g, decoded);
// With its accents apart from their letters, so that a search can pass over them.
const searchable = (text) => readable(text).normalize("NFD");
const isHit = (...texts) => !sought || texts.some((text) => text && sought.test(searchable(text)));

function marked(text) {
  const parts = sought ? searchable(text).split(sought).map((part) => part.normalize()) : [readable(text)];
  return element("span", "", ...parts.map((part, at) => (at % 2 ? element("mark", "hit", part) : part)));
}

// Says which of the texts that a row does not show, given by name, holds the hit.
function whereFound(texts) {
  const name = Object.keys(texts).find((name) => sought && isHit(texts[name]));
  if (!name) return "";
  const text = searchable(texts[name]);
  const hit = sought.exec(text);
  const start = text.lastIndexOf(" ", hit.index - CONTEXT) + 1;
  const end = text.indexOf(" ", hit.index + hit[0].length + CONTEXT);
  return aside(`In the ${name}: `, start ? "\u2026" : "", marked(text.slice(start, end < 0 ? undefined : end)), end < 0 ? "" : "\u2026");
}

function searchPattern(text) {
  const characters = [...searchable(text).replace(/\p{M}/gu, "").trim().replace(/\s+/g, " ").toLowerCase()];
  const patterns = characters.map((character) => {
    const alike = ALIKE.find((group) => group.includes(character)) ?? character;
    return { " ": "\\s+", "&": "&(?:amp;)?" }[character] ?? `[${alike.replace(/[\\^\]]/, "\\$&")}]\\p{M}*`;
  });
  return patterns.length ? new RegExp(`(${patterns.join("")})`, "iu") : null;
}

// The window moves only if the node's start is not in its upper half.
function reveal(node) {
  const top = node?.getBoundingClientRect().top;
  if (top < parseFloat(getComputedStyle(document.documentElement).scrollPaddingTop) || top > innerHeight / 2) node.scrollIntoView();
}

function openRow(changes) {
  show({ open: "", step: "", ...changes });
  revealOpened();
}

// The list is one stop for Tab, and the arrow keys move within it.
function makeTabStop(stop) {
  for (const row of drawnRows()) row.tabIndex = row === stop ? 0 : -1;
}

function moveTo(row) {
  makeTabStop(row);
  row.focus({ preventScroll: true });
  row.scrollIntoView({ block: "nearest" });
}

function showMore() {
  const drawn = drawnRows().length;
  show({ rows: drawn + ROWS });
  moveTo(drawnRows()[drawn]);
}

function draw() {
  for (const control of controls) {
    const wanted = view[control.id] ?? "";
    if (control.value !== wanted) control.value = wanted;
    if (control.selectedIndex < 0) control.selectedIndex = 0;
    view[control.id] = control.value;
  }
  sought = searchPattern(view.search);
  const found = matching();
  const most = Math.max(Number(view.rows) || ROWS, found.findIndex(({ id }) => id === view.open) + 1);
  drawList(found.slice(0, most), found);
  makeTabStop(byId("rows").querySelector("[aria-current=true], [aria-expanded=true]") ?? drawnRows()[0]);
  byId("matches").textContent = counted(found.length, NOUN);
  byId("more").hidden = found.length <= most;
  byId("clear").disabled = !controls.some((control) => control.value);
}

byId("rows").addEventListener("keydown", (event) => {
  const rows = drawnRows();
  const at = rows.indexOf(event.target);
  const next = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: rows.length - 1 }[event.key];
  if (at < 0 || next === undefined) return;
  event.preventDefault();
  if (rows[next]) moveTo(rows[next]);
  else if (next > 0 && !byId("more").hidden) showMore();
});
byId("filters").addEventListener("input", ({ target }) => {
  show({ ...FROM_THE_TOP, [target.id]: target.value }, target.id === "search" ? target : null);
});
byId("search").addEventListener("change", () => { lastTyped = null; });
byId("clear").onclick = () => {
  show({ ...FROM_THE_TOP, ...Object.fromEntries(controls.map(({ id }) => [id, ""])) });
  byId("search").focus();
};
Object.assign(byId("more"), { onclick: showMore }).dataset.key = "more";

// The address of the view that a link such as #kind=sum leads to.
function linkedView(link) {
  const kept = Object.entries(view).filter(([key, value]) => value && KEPT.includes(key));
  return `#${new URLSearchParams([...kept, ...new URLSearchParams(link.hash.slice(1))])}`;
}
