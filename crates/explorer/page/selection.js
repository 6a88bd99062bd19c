// What is selected, and which items of each pane are its counterparts.
//
// An item is a line, a step, a node, an instruction or an exit. Its place names a function and a
// line, perhaps a step, and perhaps the source position of one build of that step.

const selection = {
  item: null,
  /** The places of the version on show, and those of the calls that the item is inlined in. */
  places: [],
  calls: [],
  listeners: [],

  /** `origin` is the pane in which it was chosen, which need not scroll to it. */
  set(item, origin) {
    this.item = item;
    const alike = item?.place ? this.places.filter((place) => agree(place, item.place)) : [];
    this.calls = [...new Set(alike.flatMap(callsAround))];
    for (const listener of this.listeners) listener(origin);
  },

  /** "selected", "match" for a counterpart, "related" across an inlined call, or null. */
  markOf(item) {
    if (item === this.item) return "selected";
    const [chosen, place] = [this.item?.place, item.place];
    if (!chosen || !place) return null;
    if (agree(chosen, place)) return "match";
    const isCall = place.position === undefined && this.calls.some((call) => agree(call, place));
    return isCall || callsAround(place).some((call) => agree(call, chosen)) ? "related" : null;
  },

  /** The items that best stand for the selection. */
  bestOf(items) {
    const marked = Map.groupBy(items, (item) => this.markOf(item));
    return marked.get("selected") ?? marked.get("match") ?? marked.get("related") ?? [];
  },
};

/** Whether two places are the same, in the finest terms that both have. */
function agree(a, b) {
  const finest = ["position", "step", "line"].find((key) => a[key] != null && b[key] != null);
  return a.function === b.function && finest !== undefined && a[finest] === b[finest];
}

/** The calls that a place is inlined in, innermost first. */
function callsAround({ caller }) {
  return caller ? [caller, ...callsAround(caller)] : [];
}

function setMark(target, mark) {
  if (mark) target.dataset.mark = mark;
  else delete target.dataset.mark;
}
