// The graph pane's controls: its passes, its search, and the details of the selected node.

/** The details list at most so many inputs or users of each kind. */
const LINKS_LISTED = 40;

class GraphPane {
  #version = null;
  #drawing = null;
  /** The index of the pass that is shown. */
  pass = 0;

  /** `onPass` is called when the reader picks another pass. */
  constructor(onPass) {
    this.onPass = onPass;
    this.viewport = new Viewport(byId("graph"), byId("world"), {
      onMove: () => this.#drawing?.update(this.viewport),
      onClick: (target) => this.#click(this.#drawing.itemAt(target)),
    });
    byId("world").onpointerover = ({ target }) => {
      const item = this.#drawing.itemAt(target);
      this.#drawing.emphasize(item?.op ? item : null);
    };
    byId("world").onpointerleave = () => this.#drawing.emphasize(null);
    byId("zoom-in").onclick = () => this.viewport.zoom(ZOOM_STEP);
    byId("zoom-out").onclick = () => this.viewport.zoom(1 / ZOOM_STEP);
    byId("fit").onclick = () => this.viewport.fit(this.#drawing.bounds);
    byId("states").onchange = () => this.#draw(this.#drawing);
    byId("search").oninput = () => this.#search() && this.#visitFound(0);
    byId("search").onkeydown = ({ key, shiftKey }) => {
      if (key === "Enter") this.#visitFound(shiftKey ? -1 : 1);
    };
    selection.listeners.push((origin) => this.#follow(origin));
  }

  show(version, pass) {
    this.#version = version;
    this.#drawing = null;
    const tabs = version.passes.map(({ name, picture }, index) => {
      const size = formatCount(version.pictures[picture].operators.length);
      const isIdle = picture === version.passes[index - 1]?.picture;
      const tab = button(isIdle ? "idle" : "", () => this.pick(index), name);
      tab.title = isIdle ? "This pass changed nothing" : `${size} nodes`;
      if (!isIdle) tab.append(span("faint", size));
      return tab;
    });
    fill(byId("passes"), tabs);
    this.pick(pass);
  }

  /** Shows the graph after a pass, if there is one of that index. */
  pick(pass) {
    if (!this.#version.passes[pass]) return;
    this.pass = pass;
    [...byId("passes").children].forEach((tab, index) => (tab.ariaCurrent = index === pass));
    const graph = loadGraph(this.#version, this.#version.passes[pass].picture);
    // A node belongs to one graph, but its place goes on.
    if (selection.item?.op) selection.item = { place: selection.item.place };
    this.#draw(graph);
    this.onPass();
  }

  #draw({ nodes, blocks }) {
    const before = this.#drawing?.bounds;
    this.#drawing = new Drawing({ nodes, blocks }, byId("states").checked);
    const { bounds } = this.#drawing;
    const fitting = byId("graph").clientWidth / (bounds.right - bounds.left + 4 * BESIDE_BLOCK);
    this.viewport.leastAcross = Math.min(LEGIBLE_SCALE, fitting);
    if (before) {
      const { top, bottom } = this.viewport.view;
      const y = (Math.max(0, top) / before.bottom) * bounds.bottom;
      const block = blocks.find((it) => it.bottom >= y && !it.isCold) ?? blocks[0];
      this.viewport.lookAt(
        this.#centreNear(block),
        Math.min(y, bounds.bottom - (bottom - top) / 2),
        0,
      );
    } else {
      this.viewport.scale = 1;
      this.viewport.lookAt(this.#centreNear(blocks[0]), LAYER_GAP / 2, 0);
    }
    this.#search();
    this.#follow(null);
  }

  /** Where to look so as to see a block, and as little as may be beyond the graph's sides. */
  #centreNear(block) {
    const { left, right } = this.#drawing.bounds;
    const half = byId("graph").clientWidth / this.viewport.across / 2 - BESIDE_BLOCK;
    if (right - left <= 2 * half) return (left + right) / 2;
    return Math.min(right - half, Math.max(left + half, block.centre));
  }

  #rows() {
    return this.#drawing.blocks.flatMap((block) => block.rows);
  }

  #click(item) {
    if (item?.op) selection.set(item, this);
    else if (item && this.viewport.scale < LEGIBLE_SCALE) this.#reveal(item.rows[0]);
    else selection.set(null, this);
  }

  #follow(origin) {
    if (!this.#drawing) return;
    this.#drawing.mark();
    this.#describe(selection.item?.op ? selection.item : null);
    if (origin === this) return;
    const best = selection.bestOf(this.#rows());
    const isGuard = (node) => node.departures.includes(selection.item);
    // Of several copies, that in the deepest loop is the one that runs.
    const weight = (node) => node.block.loopDepth - node.block.isCold;
    const hottest = best.reduce((a, b) => (weight(b) > weight(a) ? b : a), best[0]);
    this.#reveal(this.#rows().findLast(isGuard) ?? hottest);
  }

  #reveal(node) {
    if (!node) return;
    const { view, scale } = this.viewport;
    const { left, right } = node.block;
    const isLevel =
      node.y > view.top + ROW_HEIGHT && node.y < view.top + 0.75 * (view.bottom - view.top);
    if (isLevel && left >= view.left && right <= view.right && scale >= LEGIBLE_SCALE) return;
    this.viewport.scale = scale < LEGIBLE_SCALE ? 1 : scale;
    this.viewport.lookAt(this.#centreNear(node.block), node.y, 0.35);
  }

  /** Says whether anything was found. */
  #search() {
    const wanted = byId("search").value.trim().toLowerCase();
    const { showsStates } = this.#drawing;
    const matches = /^v\d+$/.test(wanted)
      ? (node) => `v${node.id}` === wanted
      : (node) => textOf(node, showsStates).toLowerCase().includes(wanted);
    const found = wanted ? this.#rows().filter(matches) : [];
    this.#drawing.found = new Set(found);
    this.#drawing.mark();
    byId("found").value = wanted ? `${formatCount(found.length)} found` : "";
    return found.length > 0;
  }

  /** Selects the first node that was found, or the one so many on from the selected one. */
  #visitFound(step) {
    const found = [...this.#drawing.found];
    if (found.length === 0) return;
    const current = found.indexOf(selection.item);
    const index = step === 0 || current < 0 ? 0 : (current + step + found.length) % found.length;
    byId("found").value = `${formatCount(index + 1)} of ${formatCount(found.length)}`;
    selection.set(found[index]);
  }

  #describe(node) {
    byId("details").hidden = !node;
    if (!node) return;
    const list = (heading, links, end) => {
      const groups = Map.groupBy(links, (link) => link.kind);
      const entries = [...groups].flatMap(([kind, some]) => [
        span(`kind is-${kind}`, kind),
        ...some.slice(0, LINKS_LISTED).map((link) => this.#linkTo(link[end])),
        some.length > LINKS_LISTED && `and ${formatCount(some.length - LINKS_LISTED)} more`,
      ]);
      return links.length > 0 ? [element("div", "links", span("faint", heading), ...entries)] : [];
    };
    fill(byId("details"), [
      element("div", "text", textOf(node, true), " ", badge(node.departures, true)),
      ...list("takes", node.inputs, "input"),
      ...list("feeds", node.users, "user"),
    ]);
  }

  #linkTo(node) {
    if (!node.block) return span("", nameOf(node));
    const visit = () => {
      if (node.y === undefined) byId("states").click();
      selection.set(node);
    };
    const made = button("link", visit, nameOf(node));
    made.title = textOf(node, true);
    return made;
  }
}
