// Reads the data that `src/html.rs` embeds, and turns its tables into objects.

/** The kinds of edge, in the order of a node's inputs. */
const KINDS = ["value", "state", "effect", "control"];
/** A number that is large enough to be an address. */
const ADDRESS = /(?<![\w.-])\d{6,}(?![\w.])/g;

const read = (name) => JSON.parse(byId(`data-${name}`).textContent);
const page = read("page");
const summaries = read("summaries");

function loadVersion(index) {
  const data = read(`version-${index}`);
  const places = new Map();
  for (const [key, fields] of Object.entries(data.places)) {
    // A caller has a lower position than what is inlined in it.
    places.set(Number(key), { ...toPlace(fields, places), position: Number(key) });
  }
  const ids = new Set([data.function, ...Array.from(places.values(), (it) => it.function)]);
  const functions = [...ids].map((id) => ({ id, ...read(`function-${id}`) }));
  const addresses = Object.assign({}, ...functions.map((it) => it.addresses), page.addresses);
  const departures = data.departures.map((it) => ({ ...it, place: toPlace(it.place, places) }));
  departures.sort((a, b) => b.is_failure - a.is_failure || b.count - a.count || a.site - b.site);
  const { passes, pictures, operators } = data.graphs;
  return {
    index,
    places,
    functions,
    departures,
    pictures,
    passes: passes.map(([name, picture]) => ({ name, picture })),
    operators: operators.map((it) => toOperator(it, addresses)),
    instructions: toInstructions(data.assembly, places, addresses),
  };
}

function toPlace([id, line, step, caller], places) {
  return { function: id, line, step, caller: places.get(caller) };
}

function toOperator([text, edges, exit], addresses) {
  const [, name, parameters = ""] = /^([^[]*)(?:\[(.*)\])?/s.exec(text);
  const hex = (digits) => (digits.length > 10 ? `0x${BigInt(digits).toString(16)}` : digits);
  return {
    name,
    parameters: parameters.replace(ADDRESS, (digits) => addresses[digits] ?? hex(digits)),
    takes: KINDS.flatMap((kind, index) => Array(edges[index]).fill(kind)),
    gives: Object.fromEntries(KINDS.map((kind, bit) => [kind, Boolean(edges[4] & (1 << bit))])),
    exit: exit && { site: exit[0], reason: exit[1] },
  };
}

function toInstructions({ text, stretches }, places, addresses) {
  let next = 0;
  let place;
  return (text ? text.trimEnd().split("\n") : []).map((line, index) => {
    while (stretches[next]?.[0] <= index) place = places.get(stretches[next++][1]);
    // Labels, directives and comments only stand near what a node made.
    const isInstruction = !/^\s*[.#]/.test(line);
    const name = addresses[line.match(ADDRESS)?.[0]];
    return { text: name ? `${line}  # ${name}` : line, place: isInstruction ? place : undefined };
  });
}

/** The nodes and blocks of one of a version's pictures. */
function loadGraph(version, picture) {
  const table = version.pictures[picture];
  const nodes = table.operators.map((operator, id) => ({
    id,
    op: version.operators[operator],
    place: version.places.get(table.positions[id] - 1),
    users: [],
    departures: [],
  }));
  let edge = 0;
  for (const user of nodes) {
    user.inputs = user.op.takes.map((taken) => {
      const input = nodes[user.id - table.inputs[edge++]];
      const link = { kind: input.op.gives.state ? "state" : taken, input, user };
      input.users.push(link);
      return link;
    });
  }
  markGuards(nodes, version.departures);

  const spots = read(`layout-${summaries[version.index].layouts[picture]}`);
  let row = 0;
  const blocks = table.blocks.map(([rows, successors, isCold, loopDepth], id) => {
    const [layer, centre, width, lanes] = spots[id];
    const block = { id, successors, isCold, loopDepth, layer, centre, width, lanes };
    block.nodes = nodes.slice(row, (row += rows));
    for (const node of block.nodes) node.block = block;
    return block;
  });
  return { nodes, blocks };
}

/** Gives each guard the exits that were taken with its site and reason. */
function markGuards(nodes, departures) {
  const key = ({ site, reason }) => `${site} ${reason}`;
  const guards = Map.groupBy(
    nodes.filter((it) => it.op.exit),
    (it) => key(it.op.exit),
  );
  for (const departure of departures) {
    const alike = guards.get(key(departure)) ?? [];
    const isOwn = (node) => node.place?.function === departure.place.function;
    // A guard that was hoisted out of an inlined call leaves by its caller's site.
    const marked = alike.some(isOwn) ? alike.filter(isOwn) : alike;
    for (const node of marked) node.departures.push(departure);
  }
}

/** How a node is written as an operand. A constant is written out. */
function nameOf({ id, op, block, inputs }) {
  return block || inputs.length > 0 ? `v${id}` : op.parameters || op.name;
}

/** The operands that a node's row lists. */
function operandsOf(node, showsStates) {
  const isListed = ({ kind }) => kind === "value" || (kind === "state" && showsStates);
  return node.inputs.filter(isListed).map(({ input }) => nameOf(input));
}

function textOf(node, showsStates) {
  const { name, parameters } = node.op;
  const operands = operandsOf(node, showsStates).join(", ");
  return `v${node.id} ${name}${parameters && `[${parameters}]`} ${operands}`.trimEnd();
}
