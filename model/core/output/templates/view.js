// What every page shares. The address holds the view, so that Back restores it. A page defines draw().
const byId = (id) => document.getElementById(id);
let view = {};
let lastTyped = null; // the control whose typing made the latest entry of the history

// What has the focus is named by a key, since draw() may replace its element.
const focusedKey = () => document.activeElement.dataset.key;

function redraw(key = focusedKey()) {
  view = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  draw();
  if (key) document.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus({ preventScroll: true });
}

function visit(address) {
  history.replaceState(focusedKey(), "");
  history.pushState(null, "", address);
  lastTyped = null;
}

// Back undoes each change, and a typed word as a whole.
function show(changes, typedIn = null) {
  const wanted = `${new URLSearchParams(Object.entries({ ...view, ...changes }).filter(([, value]) => value))}`;
  if (typedIn && typedIn === lastTyped) history.replaceState(null, "", `#${wanted}`);
  else if (wanted !== location.hash.slice(1)) visit(`#${wanted}`);
  lastTyped = typedIn;
  redraw();
}

function jump(target, address = location.href) {
  visit(address);
  target.focus({ preventScroll: true });
  target.scrollIntoView();
}

// A link leads to a part of the page, as #terms does, or to a view of the list, as #kind=sum does.
document.querySelectorAll("a[href^='#']").forEach((link, at) => {
  link.dataset.key = `link ${at}`;
  link.onclick = (event) => {
    event.preventDefault(); // or the anchor would replace the view in the address
    const part = byId(link.hash.slice(1));
    jump(part ?? byId("browser"), part ? location.href : linkedView(link));
    if (!part) redraw();
  };
});
addEventListener("popstate", ({ state }) => {
  lastTyped = null;
  redraw(state ?? undefined);
});
