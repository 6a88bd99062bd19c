// The panes that are lines of text: source, MIR and assembly.

/** Rows are made so many at a time, as they come into view. */
const CHUNK_ROWS = 100;
/** As `--row` in the style sheet. */
const ROW_HEIGHT = 18;

/** Shows rows, each with a `place` if it can be selected, and a function that gives its content. */
class Listing {
  #rows = [];
  /** The element of each row that has one yet. */
  #made = new Map();
  #chunks = [];

  constructor(id) {
    this.pane = byId(id);
    this.pane.addEventListener("scroll", () => this.#makeVisibleRows());
    this.pane.addEventListener("keydown", (event) => this.#step(event));
    new ResizeObserver(() => this.#makeVisibleRows()).observe(this.pane);
    selection.listeners.push((origin) => this.#mark(origin));
  }

  show(rows) {
    this.#rows = rows;
    this.#made.clear();
    this.#chunks = Array.from({ length: Math.ceil(rows.length / CHUNK_ROWS) }, (_, index) => {
      const chunk = element("div", "chunk");
      chunk.style.height = `${ROW_HEIGHT * Math.min(CHUNK_ROWS, rows.length - index * CHUNK_ROWS)}px`;
      return chunk;
    });
    fill(this.pane, this.#chunks);
    this.pane.scrollTo(0, 0);
    this.#makeVisibleRows();
  }

  #makeVisibleRows() {
    const { scrollTop, clientHeight } = this.pane;
    const chunkAt = (y) => Math.floor(y / ROW_HEIGHT / CHUNK_ROWS);
    for (let index = chunkAt(scrollTop); index <= chunkAt(scrollTop + 2 * clientHeight); index++) {
      if (this.#chunks[index]?.childElementCount !== 0) continue;
      const rows = this.#rows.slice(index * CHUNK_ROWS, (index + 1) * CHUNK_ROWS);
      fill(
        this.#chunks[index],
        rows.map((row) => this.#make(row)),
      );
    }
  }

  #make(row) {
    const made = element("div", row.classes ?? "row", ...row.content());
    if (!row.classes) made.addEventListener("click", () => selection.set(row, this));
    setMark(made, selection.markOf(row));
    this.#made.set(row, made);
    return made;
  }

  #mark(origin) {
    for (const [row, made] of this.#made) setMark(made, selection.markOf(row));
    if (origin !== this) this.#reveal(selection.bestOf(this.#rows)[0]);
  }

  #reveal(row) {
    if (!row) return;
    const { scrollTop, clientHeight } = this.pane;
    const top = this.#rows.indexOf(row) * ROW_HEIGHT;
    // More counterparts tend to follow the first, and need room.
    if (top < scrollTop || top > scrollTop + 0.8 * clientHeight) {
      this.pane.scrollTop = top - clientHeight / 3;
      this.#makeVisibleRows();
    }
  }

  /** The arrow keys move the selection. */
  #step(event) {
    const direction = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    const rows = this.#rows.filter((row) => !row.classes);
    const next = rows[rows.indexOf(selection.bestOf(rows)[0]) + direction];
    if (!next) return;
    event.preventDefault();
    selection.set(next);
  }
}

const STRING = String.raw`(?<string>"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')`;
const KEYWORD = String.raw`(?<keyword>\b(?:${page.keywords.join("|") || "(?!)"})\b)`;
const SOURCE_TOKENS = RegExp(
  String.raw`(?<comment>#.*)|${STRING}|${KEYWORD}|(?<number>\b\d[\w.]*)`,
  "g",
);
const STEP_TOKENS = /(?<faint>^\s*n\d+:)|(?<parameters>\[.*\])|(?<operator>\b[A-Z]\w*|\bgoto\b)/gs;
const ASSEMBLY_TOKENS =
  /(?<comment>#.*)|(?<keyword>\.L\w+:?)|(?<operator>^\s+\w+)|(?<number>\$-?\w+)/g;

const departuresAt = (version, place) => version.departures.filter((it) => agree(it.place, place));
const baseName = (file) => file.slice(file.lastIndexOf("/") + 1);

/** The rows of the version's own function and then of each inlined one, under their names. */
function byFunction(version, rowsOf) {
  return version.functions.flatMap((shown, index) => {
    const content = () => {
      const file = span("faint", baseName(shown.file));
      file.title = shown.file;
      return [index > 0 && span("faint", "inlined"), span("name", shown.name), file];
    };
    return [{ classes: "heading", content }, ...rowsOf(shown)];
  });
}

function sourceRows(version) {
  return byFunction(version, ({ id, source }) =>
    source.map(([line, text]) => {
      const place = { function: id, line };
      const lost = () => [span("faint", "source not available")];
      const content = () => [
        span("line-number", String(line)),
        span("text", ...(text === null ? lost() : coloured(text, SOURCE_TOKENS))),
        badge(departuresAt(version, place)),
      ];
      return { place, content };
    }),
  );
}

function stepRows(version) {
  return byFunction(version, ({ id, steps }) =>
    steps.map(({ text, line }, step) => {
      const place = { function: id, line, step };
      const content = () => [
        span("line-number", String(line ?? "")),
        span("text", ...coloured(text, STEP_TOKENS)),
        badge(departuresAt(version, place)),
      ];
      return { place, content };
    }),
  );
}

function assemblyRows(version) {
  return version.instructions.map(({ text, place }) => ({
    place,
    content: () => [
      span("line-number", String(place?.line ?? "")),
      span("text", ...coloured(text.replace(/^ +/, "  "), ASSEMBLY_TOKENS)),
    ],
  }));
}
