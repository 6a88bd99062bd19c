// Draws the part of a graph that is in view, so that the work does not grow with the graph.

/** Text cannot be read below this scale, so only blocks and control are drawn. */
const LEGIBLE_SCALE = 0.35;
/** Values that go further than this are drawn only for the node that is selected or pointed at. */
const LONGEST_ARC = 900;
/** What is drawn reaches this share of the view beyond each side, so most moves draw nothing. */
const OVERDRAW = 0.5;

const overlap = (a, b) =>
  a.top < b.bottom && b.top < a.bottom && !(a.left > b.right || b.left > a.right);
const isDrawn = (link) => link.input.y !== undefined && link.user.y !== undefined;

class Drawing {
  /** The nodes that a search has found. */
  found = new Set();
  /** The area that has been drawn, and at what scale. */
  #drawn = null;
  /** The node or block of each element. */
  #items = new Map();

  constructor(graph, showsStates) {
    Object.assign(this, graph, arrange(graph, showsStates), { showsStates });
  }

  /** The node or block that an element is part of. */
  itemAt(target) {
    return this.#items.get(target.closest(".node, .block"));
  }

  update({ view, scale }) {
    const old = this.#drawn;
    const isLegible = scale >= LEGIBLE_SCALE;
    const covers = (area) =>
      area.left <= view.left &&
      area.top <= view.top &&
      area.right >= view.right &&
      area.bottom >= view.bottom;
    if (old?.isLegible === isLegible && covers(old) && Math.abs(Math.log2(scale / old.scale)) < 1)
      return;

    const [dx, dy] = [OVERDRAW * (view.right - view.left), OVERDRAW * (view.bottom - view.top)];
    const area = {
      left: view.left - dx,
      top: view.top - dy,
      right: view.right + dx,
      bottom: view.bottom + dy,
    };
    this.#drawn = { ...area, isLegible, scale };
    const blocks = this.blocks.filter((block) => overlap(block, area));
    const isInView = (node) =>
      isLegible && node.y > area.top - ROW_HEIGHT && node.y < area.bottom + ROW_HEIGHT;
    this.#items.clear();
    byId("world").style.setProperty("--pixel", `${1 / scale}px`);
    byId("world").classList.toggle("distant", !isLegible);
    fill(
      byId("blocks"),
      blocks.map((block) => this.#makeBlock(block, block.rows.filter(isInView))),
    );
    const nodes = blocks.flatMap((block) => block.rows.filter(isInView));
    this.#drawChains(
      blocks,
      nodes,
      this.routes.filter((route) => overlap(route, area)),
    );
    this.#drawValues(nodes);
    this.mark();
  }

  /** Brings the marks of the selection and of the search up to date. */
  mark() {
    for (const [made, item] of this.#items) {
      const nodes = item.rows ? (this.#drawn.isLegible ? [] : item.rows) : [item];
      const best = selection.bestOf(nodes)[0];
      setMark(made, best && selection.markOf(best));
      made.classList.toggle(
        "found",
        nodes.some((node) => this.found.has(node)),
      );
    }
    this.emphasize(null);
  }

  /** Draws every edge of a node, however long, or else those of the one that is selected. */
  emphasize(pointedAt) {
    const node = pointedAt ?? selection.item;
    const links = node?.inputs ? [...node.inputs, ...node.users].filter(isDrawn) : [];
    for (const kind of KINDS) {
      setPath(`#focus > .${kind}`, links.filter((link) => link.kind === kind).map(linkPath));
    }
  }

  #makeBlock(block, nodes) {
    const label = [
      block.isCold && "cold",
      block.loopDepth > 0 && "↻".repeat(block.loopDepth),
      `B${block.id}`,
    ];
    const made = element("div", "block", span("label", label.filter(Boolean).join(" ")));
    made.classList.toggle("cold", block.isCold);
    made.classList.toggle("looping", block.loopDepth > 0);
    made.classList.toggle("failed", block.rows.some(hasFailed));
    const { left, top, width, height } = block;
    made.style.cssText = `left: ${left}px; top: ${top}px; width: ${width}px; height: ${height}px`;
    made.append(...nodes.map((node) => this.#makeNode(node)));
    this.#items.set(made, block);
    return made;
  }

  #makeNode(node) {
    const { name, parameters, gives, exit } = node.op;
    const kind = exit ? "guard" : (KINDS.findLast((it) => gives[it]) ?? "value");
    const text = span(
      "text",
      span(`operator is-${kind}`, name),
      parameters !== "" && span("parameters", `[${parameters}]`),
      ` ${operandsOf(node, this.showsStates).join(", ")}`,
    );
    const made = element("div", "node", span("id", `v${node.id}`), text, badge(node.departures));
    made.classList.toggle("failed", hasFailed(node));
    made.style.top = `${node.y - node.block.top - ROW_HEIGHT / 2}px`;
    made.title = textOf(node, this.showsStates);
    this.#items.set(made, node);
    return made;
  }

  #drawChains(blocks, nodes, routes) {
    const { isLegible } = this.#drawn;
    const chain = (kind) => [
      ...routes.map((route) => routePath(route, kind, this.#drawn)),
      ...(isLegible ? blocks.map((block) => chainPath(block, kind, this.#drawn)) : []),
    ];
    const marks = (kind, shape) =>
      nodes
        .filter((it) => it.op.gives[kind])
        .map((it) => shape(it.block.left + CHAIN_INSET[kind], it.y, 3));
    const arrows = routes.map(({ to }) => downArrowPath(to.left + CHAIN_INSET.control, to.top));
    setPath("#world > svg > .control", chain("control"));
    setPath("#world > svg > .effect", isLegible ? chain("effect") : []);
    setPath(".control-marks", [...marks("control", squarePath), ...arrows]);
    setPath(".effect-marks", marks("effect", dotPath));
  }

  #drawValues(nodes) {
    const isShort = ({ input, user }) => Math.abs(user.y - input.y) <= LONGEST_ARC;
    const links = [...new Set(nodes.flatMap((node) => [...node.inputs, ...node.users]))].filter(
      isDrawn,
    );
    const values = links.filter((link) => link.kind === "value");
    const isLocal = ({ input, user }) => input.block === user.block;
    const paths = (some) => some.filter(isShort).map(linkPath);
    setPath("#world > svg > .value:not(.far)", paths(values.filter(isLocal)));
    setPath("#world > svg > .value.far", paths(values.filter((link) => !isLocal(link))));
    setPath("#world > svg > .state", paths(links.filter((link) => link.kind === "state")));
    const users = new Set(values.filter(isShort).map((link) => link.user));
    setPath(
      ".value-marks",
      Array.from(users, (user) => leftArrowPath(user.block.right, user.y)),
    );
  }
}

const hasFailed = (node) => node.departures.some((it) => it.is_failure);

function setPath(selector, parts) {
  document.querySelector(selector).setAttribute("d", parts.join(""));
}
