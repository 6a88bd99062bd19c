// Lists the versions, and shows the one that is picked in every pane.
//
// The address ends in `#version.pass`, so that a view can be reloaded or passed on.

/** The program's own files come first, then code that has no file, and then libraries. */
const remoteness = ({ is_library, file }) => (is_library ? 2 : Number(file.startsWith("<")));
const listed = [...summaries.keys()].sort(
  (a, b) => remoteness(summaries[a]) - remoteness(summaries[b]),
);

function start() {
  const [source, mir, assembly] = ["source", "mir", "assembly"].map((id) => new Listing(id));
  let version;
  const graph = new GraphPane(() =>
    history.replaceState(null, "", `#${version.index}.${graph.pass}`),
  );

  function open(index, pass) {
    const passName = version?.passes[graph.pass].name;
    version = loadVersion(index);
    Object.assign(selection, { item: null, places: [...version.places.values()] });
    tabs.forEach((tab, other) => (tab.ariaCurrent = other === index));
    tabs[index].scrollIntoView({ block: "nearest" });
    byId("mir-pane").hidden = version.functions[0].steps.length === 0;
    const { entry, is_discarded } = summaries[index];
    byId("entry").textContent = is_discarded ? `${entry}, later discarded` : entry;
    listExits(version);
    source.show(sourceRows(version));
    mir.show(stepRows(version));
    assembly.show(assemblyRows(version));
    const alike = version.passes.findIndex(({ name }) => name === passName);
    graph.show(version, pass in version.passes ? pass : Math.max(0, alike));
  }

  function openAddress() {
    const [index, pass] = location.hash
      .slice(1)
      .split(".")
      .map((it) => parseInt(it));
    open(index in summaries ? index : listed[0], pass);
  }

  const tabs = listVersions(open);
  document.querySelectorAll(".divider").forEach(makeDraggable);
  addEventListener("hashchange", openAddress);
  addEventListener("keydown", (event) => {
    if (event.target.type === "search" || event.ctrlKey || event.metaKey) return;
    const action = {
      "/": () => byId("search").select(),
      "[": () => graph.pick(graph.pass - 1),
      "]": () => graph.pick(graph.pass + 1),
      Escape: () => selection.set(null),
    }[event.key];
    if (action) event.preventDefault();
    action?.();
  });
  openAddress();
}

/** Lists the versions under their functions, and returns the button of each. */
function listVersions(open) {
  const tabs = summaries.map(({ entry, name, is_discarded, failures }, index) => {
    const count = failures > 0 && span("badge failure", `${formatCount(failures)}×`);
    const tab = button("version", () => open(index), span("text", entry || name), count);
    tab.classList.toggle("discarded", is_discarded);
    return tab;
  });
  const byFunction = Map.groupBy(listed, (index) => summaries[index].function);
  const groups = Array.from(byFunction.values(), (indices) => {
    const { name, file, entry } = summaries[indices[0]];
    const heading = element("div", "heading", span("name", name), span("faint", baseName(file)));
    heading.title = `${name}\n${file}`;
    const group = element(
      "div",
      "function",
      entry !== "" && heading,
      ...indices.map((it) => tabs[it]),
    );
    return { group, words: `${name} ${baseName(file)}`.toLowerCase() };
  });
  fill(
    byId("versions"),
    groups.map(({ group }) => group),
  );
  byId("filter").oninput = ({ target }) => {
    for (const { group, words } of groups)
      group.hidden = !words.includes(target.value.toLowerCase());
  };
  return tabs;
}

function listExits({ departures, functions }) {
  const entry = (departure) => {
    const { function: id, line } = departure.place;
    const within =
      id === functions[0].id ? "" : ` of ${functions.find((it) => it.id === id)?.name}`;
    const where = span("text", line === null ? `prologue${within}` : `line ${line}${within}`);
    const cause = span("cause", departure.cause);
    return button("exit", () => selection.set(departure), where, badge([departure]), cause);
  };
  byId("exits-pane").hidden = departures.length === 0;
  fill(byId("exits"), departures.map(entry));
}

document.title = `${baseName(page.title)} · Pelamis explorer`;
byId("title").append(visible(baseName(page.title)));
fill(
  byId("notices"),
  page.notices.map((notice) => element("p", "", notice)),
);
if (summaries.length > 0) start();
else document.querySelector("main").hidden = true;
