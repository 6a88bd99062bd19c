// Makes elements. Strings only ever become text nodes, so nothing on the page parses data as markup.

const byId = (id) => document.getElementById(id);

/** An element with some classes and children. Children that are null or false are left out. */
function element(tag, classes, ...children) {
  const made = document.createElement(tag);
  if (classes) made.className = classes;
  const present = children.filter((child) => child != null && child !== false);
  made.append(...present.map((child) => (typeof child === "string" ? visible(child) : child)));
  return made;
}

const span = (classes, ...children) => element("span", classes, ...children);

function button(classes, onClick, ...children) {
  const made = element("button", classes, ...children);
  made.addEventListener("click", onClick);
  return made;
}

/** Replaces an element's children by any number of others, which a spread could not pass. */
function fill(parent, children) {
  const fragment = document.createDocumentFragment();
  for (const child of children) fragment.append(child);
  parent.replaceChildren(fragment);
}

/** Spells out the characters that would break a line, turn it round or not be seen. */
function visible(text) {
  const unseen = /[\0-\x08\n-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ufeff]/g;
  return text.replace(unseen, (it) => `\\u${it.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** Splits text into strings and spans. Each named group of `pattern` gives its name as a class. */
function coloured(text, pattern) {
  const parts = [];
  let end = 0;
  for (const match of text.matchAll(pattern)) {
    const kind = Object.keys(match.groups).find((name) => match.groups[name] !== undefined);
    parts.push(text.slice(end, match.index), span(kind, match[0]));
    end = match.index + match[0].length;
  }
  return [...parts, text.slice(end)].filter((part) => part !== "");
}

const formatCount = (count) => count.toLocaleString("en");

/** How often some exits were taken and why, or null if none was. `isWordy` says why in place. */
function badge(departures, isWordy = false) {
  if (departures.length === 0) return null;
  const failures = departures.filter((it) => it.is_failure);
  const shown = failures.length > 0 ? failures : departures;
  const count = `${formatCount(shown.reduce((sum, it) => sum + it.count, 0))}×`;
  const causes = [...new Set(shown.map((it) => it.cause))].join("; ");
  const classes = failures.length > 0 ? "badge failure" : "badge";
  const made = span(classes, isWordy ? `${count} ${causes}` : count);
  made.title = departures.map((it) => `${formatCount(it.count)}× ${it.cause}`).join("\n");
  return made;
}

/** Lets a divider be dragged to resize the pane that it names. */
function makeDraggable(divider) {
  const pane = byId(divider.dataset.resizes);
  const isAcross = divider.parentElement.classList.contains("column");
  const direction = pane === divider.previousElementSibling ? 1 : -1;
  const along = (event) => direction * (isAcross ? event.clientY : event.clientX);
  divider.onpointerdown = (down) => {
    const size = isAcross ? pane.offsetHeight : pane.offsetWidth;
    down.preventDefault();
    divider.setPointerCapture(down.pointerId);
    divider.onpointermove = (move) => {
      pane.style.maxHeight = "none";
      pane.style.flex = `0 0 ${Math.max(0, size + along(move) - along(down))}px`;
    };
  };
  divider.onlostpointercapture = () => (divider.onpointermove = null);
}
