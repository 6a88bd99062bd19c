// Gives blocks and rows their coordinates, and edges their paths.
//
// `src/layout.rs` has put each block in a layer. Control and effect run side by side, down a block's
// left margin and along lanes to the next. Values are arcs on the right.

const LAYER_GAP = 44;
const BLOCK_PADDING = 4;
/** How far into a block's margin each chain runs. */
const CHAIN_INSET = { control: 9, effect: 19 };
const BESIDE_CONTROL = 6;
/** The room between lanes that pass round the outside, and that which the first leaves for arcs. */
const OUTER_LANE_GAP = 22;
const BESIDE_BLOCK = 24;

/** Places a graph's blocks and the rows that are shown. Returns the routes and the bounds. */
function arrange({ blocks }, showsStates) {
  const layers = [];
  for (const block of blocks) {
    block.rows = block.nodes.filter((node) => showsStates || !node.op.gives.state);
    block.height = block.rows.length * ROW_HEIGHT + 2 * BLOCK_PADDING;
    block.left = block.centre - block.width / 2;
    block.right = block.left + block.width;
    const layer = (layers[block.layer] ??= { height: 0, left: Infinity });
    layer.height = Math.max(layer.height, block.height);
    layer.left = Math.min(layer.left, block.left);
  }
  let bottom = 0;
  for (const layer of layers) {
    layer.top = bottom + LAYER_GAP;
    layer.bottom = bottom = layer.top + layer.height;
  }
  for (const block of blocks) {
    block.top = layers[block.layer].top;
    block.bottom = block.top + block.height;
    for (const node of block.nodes) node.y = undefined;
    block.rows.forEach(
      (node, row) => (node.y = block.top + BLOCK_PADDING + (row + 0.5) * ROW_HEIGHT),
    );
  }
  const routes = findRoutes(blocks, layers);
  const left = layers.reduce((least, layer) => Math.min(least, layer.left), Infinity);
  const rights = [
    ...blocks.map((block) => block.right),
    ...routes.flatMap((route) => route.runs.map((run) => run.x)),
  ];
  const right = rights.reduce((most, x) => Math.max(most, x));
  return {
    routes,
    bounds: { left, right: right + 2 * BESIDE_BLOCK, top: 0, bottom: bottom + LAYER_GAP },
  };
}

/**
 * For each edge between blocks, its upright runs beside or between them, from its source on.
 * Each run heads down or up. A layer's left side moves out to take in the runs that cross it.
 */
function findRoutes(blocks, layers) {
  const routes = blocks.flatMap((from) =>
    from.successors.map((id, index) => {
      const to = blocks[id];
      const isBack = to.layer <= from.layer;
      // A back edge starts below its source and ends above its target, so it passes both.
      const [first, last] = isBack ? [to.layer, from.layer] : [from.layer + 1, to.layer - 1];
      let lanes = from.lanes[index];
      if (isBack && from === to) lanes = [from.left - BESIDE_BLOCK];
      else if (isBack && lanes)
        lanes = [beside(to, lanes[0]), ...lanes, beside(from, lanes.at(-1))];
      const top = layers[Math.min(from.layer, to.layer)].top - LAYER_GAP;
      const bottom = layers[Math.max(from.layer, to.layer)].bottom + LAYER_GAP;
      return { from, to, isBack, first, last, lanes, top, bottom, start: layers[from.layer].bottom };
    }),
  );
  for (const route of routes.filter((it) => it.lanes)) route.runs = runAlongLanes(route, layers);
  // The shortest go innermost.
  const outer = routes
    .filter((it) => !it.lanes)
    .sort((a, b) => a.last - a.first - (b.last - b.first));
  for (const route of outer) route.runs = runOutside(route, layers);
  return routes;
}

/** Where a back edge passes a block, on the side that its lane is. */
function beside(block, lane = block.left) {
  return lane > block.right ? block.right + 1.5 * BESIDE_BLOCK : block.left - BESIDE_BLOCK;
}

function runAlongLanes({ isBack, first, lanes }, layers) {
  const runs = [];
  lanes.forEach((x, index) => {
    const layer = layers[first + index];
    layer.left = Math.min(layer.left, x);
    if (runs.at(-1)?.x === x) runs.at(-1).bottom = layer.bottom;
    else runs.push({ x, top: layer.top, bottom: layer.bottom, heading: isBack ? -1 : 1 });
  });
  return isBack ? runs.reverse() : runs;
}

/** One straight run, left of all that its layers hold so far. It keeps nothing for each layer. */
function runOutside({ from, isBack, first, last }, layers) {
  if (last < first) return [];
  let x = from.left;
  for (let index = first; index <= last; index++) x = Math.min(x, layers[index].left);
  x -= OUTER_LANE_GAP;
  for (let index = first; index <= last; index++) layers[index].left = x;
  return [{ x, top: layers[first].top, bottom: layers[last].bottom, heading: isBack ? -1 : 1 }];
}

/** The path of the effect or control chain from one block to another, as far as it is in an area. */
function routePath({ from, to, start, runs }, kind, area) {
  // The effect chain keeps to one side of control, whichever way that turns.
  const shift = kind === "effect" ? BESIDE_CONTROL : 0;
  const all = [
    { x: from.left + CHAIN_INSET[kind], top: from.bottom, bottom: start, heading: 1 },
    ...runs.map((run) => ({ ...run, x: run.x + run.heading * shift })),
    { x: to.left + CHAIN_INSET[kind], top: to.top, bottom: to.top, heading: 1 },
  ];
  const bends = all.slice(1).map((next, index) => {
    const { x, top, bottom, heading } = all[index];
    const [leaves, enters] = [
      heading > 0 ? bottom : top,
      next.heading > 0 ? next.top : next.bottom,
    ];
    if (leaves < area.top || leaves > area.bottom) return "";
    const aside = -1.3 * shift * Math.sign(next.x - x);
    const first = leaves + (heading * LAYER_GAP) / 2 + aside;
    const second = enters - (next.heading * LAYER_GAP) / 2 + aside;
    return `M${x} ${leaves}C${x} ${first} ${next.x} ${second} ${next.x} ${enters}`;
  });
  return [...all.map((run) => uprightPath(run, area)), ...bends].join("");
}

/** The path of a chain within a block. It ends at the last row if no block follows. */
function chainPath(block, kind, area) {
  const top = block.id === 0 ? block.rows[0].y : block.top;
  const bottom = block.successors.length > 0 ? block.bottom : block.rows.at(-1).y;
  return uprightPath({ x: block.left + CHAIN_INSET[kind], top, bottom }, area);
}

/** A browser works out every dash of a line, even out of view, so lines are cut to the area. */
function uprightPath({ x, top, bottom }, area) {
  const [from, to] = [Math.max(top, area.top), Math.min(bottom, area.bottom)];
  return from < to ? `M${x} ${from}V${to}` : "";
}

/** A curve from an input to its user: on the right for values and states, else on the left. */
function linkPath({ kind, input, user }) {
  const side = kind in CHAIN_INSET ? -1 : 1;
  const xOf = ({ block }) => (side > 0 ? block.right : block.left + CHAIN_INSET[kind]);
  const [from, to] = [xOf(input), xOf(user)];
  const bulge = side * Math.min(80, 6 + 2.6 * Math.sqrt(Math.abs(user.y - input.y)));
  return `M${from} ${input.y}C${from + bulge} ${input.y} ${to + bulge} ${user.y} ${to} ${user.y}`;
}

const dotPath = (x, y, r) =>
  `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const squarePath = (x, y, r) => `M${x - r} ${y - r}h${2 * r}v${2 * r}h${-2 * r}z`;
const downArrowPath = (x, y) => `M${x} ${y + 2}l-5 -9h10z`;
const leftArrowPath = (x, y) => `M${x - 1} ${y}l6 -3v6z`;
