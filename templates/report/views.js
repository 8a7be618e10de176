// The tables. Users' text enters the page only as text nodes.
const PAGE_ROWS = 100;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const number = (count) => count.toLocaleString("en");
const counted = (count, one, many = one + "s") => `${number(count)} ${count === 1 ? one : many}`;
const faint = (text) => element("span", { className: "faint" }, text);
const pill = (tone, text) => element("span", { className: `pill ${tone}` }, text);
const cellOf = (...children) => element("td", {}, ...children);

function duration(seconds) {
  if (seconds < 1) return `${Math.round(seconds * 1000)} ms`;
  if (seconds < 120) return `${seconds.toFixed(seconds < 10 ? 2 : 1)} s`;
  return seconds < 7200 ? `${(seconds / 60).toFixed(1)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

// Draws a page of items now, and the next when the reader gets near the end.
function paged(holder, items, draw, tag) {
  const end = element(tag);
  let drawn = 0;
  const observer = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && drawPage());
  function drawPage() {
    end.before(...items.slice(drawn, (drawn += PAGE_ROWS)).flatMap(draw));
    observer.disconnect();
    if (drawn < items.length) observer.observe(end.previousElementSibling);
  }
  holder.append(end);
  drawPage();
  return holder;
}

function table(wide, narrow, items, draw) {
  if (!items.length) return element("p", { className: "faint" }, "Nothing matches.");
  const heading = (className) => (text) => element("th", { className }, text);
  const head = element("tr", {}, ...wide.map(heading("")), ...narrow.map(heading("narrow")));
  return element("table", {}, element("thead", {}, head), paged(element("tbody"), items, draw, "tr"));
}

function verdictPill(cell) {
  const { tone, name } = data.verdicts[cell.verdict];
  return pill(tone, name);
}

function details(row, columns) {
  const about = (cell) => {
    const { name, spans, shard } = cell.entry;
    const gpus = new Set(spans.flatMap((span) => span.gpus));
    const facts = [name, duration(cell.seconds), ...gpus, ...(shard ? [`shard ${shard.index}/${shard.total}`] : [])];
    const className = data.verdicts[cell.verdict].tone;
    const output = cell.explanation ? [element("pre", { className }, cell.explanation)] : [];
    return element("div", {}, verdictPill(cell), " ", faint(facts.join(" · ")), ...output);
  };
  return element("tr", { className: "details" }, element("td", { colSpan: columns }, ...row.cells.map(about)));
}

// A row that opens to its output. The first starts open if it is red.
function caseRow(row, more, isOpen) {
  const name = element("button", { ariaExpanded: String(isOpen) }, row.name);
  const entry = element("td", { className: "entry faint", title: row.leaf.name }, row.leaf.name);
  const line = element("tr", { className: "case" }, cellOf(name), entry, ...more);
  line.onclick = () => {
    name.ariaExpanded = String((isOpen = !isOpen));
    if (isOpen) line.after(details(row, line.cells.length));
    else line.nextElementSibling.remove();
  };
  return isOpen ? [line, details(row, line.cells.length)] : [line];
}

function remarks(node) {
  const entries = node === root ? [] : [...leavesUnder(node)].flatMap((leaf) => leaf.entries);
  const lines = entries.flatMap((entry) => entry.remarks.map((remark) => `${entry.name}: ${remark}`));
  return lines.slice(0, 20).map((line) => element("p", { className: "faint" }, line));
}

function casesView(state) {
  const rows = chosenRows(state).sort((a, b) => a.rank - b.rank);
  const inVariant = (row, variant) => row.cells.filter((cell) => cell.entry.variant === variant);
  const draw = (row) => {
    const matrix = variants.map((variant) => cellOf(...inVariant(row, variant).map(verdictPill)));
    return caseRow(row, [...matrix, cellOf(faint(duration(row.seconds)))], row === rows[0] && row.rank < 2);
  };
  const columns = [...variants.map((variant) => variant ?? "verdict"), "time"];
  const content = element("div", {}, ...remarks(state.node), table(["case", "entry"], columns, rows, draw));
  return { content, extent: counted(rows.length, "row") };
}

function slowestView(state) {
  const rows = chosenRows(state).sort((a, b) => b.seconds - a.seconds);
  const draw = (row) => {
    const meter = element("div", { className: "meter" });
    meter.style.width = `${(100 * row.seconds) / (rows[0].seconds || 1)}%`;
    return caseRow(row, [cellOf(duration(row.seconds)), cellOf(meter)], false);
  };
  return { content: table(["case", "entry"], ["time", ""], rows, draw), extent: counted(rows.length, "row") };
}

function changesView({ node, search }) {
  const matches = matcher(search);
  const under = new Set([...leavesUnder(node)].flatMap((leaf) => leaf.entries.map((entry) => entry.name)));
  const isChosen = (texts) =>
    (node === root || under.has(texts[1])) && matches((pattern) => texts.some((text) => pattern.test(text)));
  const changes = data.changes.flatMap(({ title, cases }) => cases.map((texts) => [...texts, title]).filter(isChosen));
  const tones = { "Newly failing": "red", Fixed: "green" };
  const draw = ([name, entry, description, title]) =>
    element("tr", {}, cellOf(name), cellOf(faint(entry)), cellOf(pill(tones[title] ?? "amber", title)), cellOf(description));
  const content = table(["case", "entry"], ["change", "baseline -> now"], changes, draw);
  return { content, extent: counted(changes.length, "change") };
}
