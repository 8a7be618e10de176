// The data as rows of the matrix, and as a tree. A cell is a case in one variant.
const data = JSON.parse(document.getElementById("data").textContent);
const TONES = ["red", "amber", "grey", "green"];
const variants = [...new Set(data.entries.filter((entry) => entry.names.length).map((entry) => entry.variant))];
variants.sort((a, b) => (a ?? "").localeCompare(b ?? "", "en", { numeric: true }));

// A tree's executables repeat the path to them in their names.
function labelOf(name, parent) {
  const prefix = parent?.path.join("_") + "_";
  return name.startsWith(prefix) && name !== prefix ? name.slice(prefix.length) : name;
}

const newNode = (name, parent) => ({
  name,
  label: labelOf(name, parent),
  parent,
  path: parent ? [...parent.path, name] : [],
  children: new Map(),
  entries: [],
  counts: data.verdicts.map(() => 0),
});
const root = newNode("all", null);

function nodeOf(entry) {
  let node = root;
  for (const name of entry.path) {
    if (!node.children.has(name)) node.children.set(name, newNode(name, node));
    node = node.children.get(name);
  }
  return node;
}

function* leavesUnder(node) {
  if (node.entries.length) yield node;
  for (const child of node.children.values()) yield* leavesUnder(child);
}

const verdictAt = (entry, at) => entry.verdicts.charCodeAt(at) - 48;
const rankOf = data.verdicts.map((verdict) => TONES.indexOf(verdict.tone));
const toneOf = (counts) => TONES[Math.min(3, ...rankOf.filter((rank, verdict) => counts[verdict] && rank != 2))];

function addRows(leaf) {
  const byName = leaf.entries.length > 1 ? new Map() : null;
  leaf.rows = [];
  for (const entry of leaf.entries) {
    const explanations = new Map(entry.explanations);
    entry.names.forEach((listed, at) => {
      // A plain program's one case is named as its entry, which holds the variant.
      const name = listed === entry.name ? leaf.name : listed;
      let row = byName?.get(name);
      if (!row) {
        leaf.rows.push((row = { name, leaf, cells: [], rank: 3, seconds: 0 }));
        byName?.set(name, row);
      }
      const [verdict, seconds] = [verdictAt(entry, at), entry.microseconds[at] / 1e6];
      row.cells.push({ entry, verdict, seconds, explanation: explanations.get(at) });
      row.rank = Math.min(row.rank, rankOf[verdict]);
      row.seconds = Math.max(row.seconds, seconds);
    });
  }
}

for (const entry of data.entries) {
  entry.leaf = nodeOf(entry);
  entry.leaf.entries.push(entry);
  entry.counts = data.verdicts.map(() => 0);
  for (let at = 0; at < entry.names.length; at++) entry.counts[verdictAt(entry, at)]++;
  for (let node = entry.leaf; node; node = node.parent) {
    entry.counts.forEach((count, verdict) => (node.counts[verdict] += count));
  }
}
for (const leaf of leavesUnder(root)) addRows(leaf);

// Every word of the search must occur in one of the texts, in any letter case.
function matcher(search) {
  const patterns = search.split(/\s+/).filter(Boolean).map((word) => new RegExp(word.replace(/[^\w]/g, "\\$&"), "i"));
  return (occurs) => patterns.every(occurs);
}

function chosenRows({ node, search, verdict, differ }) {
  const matches = matcher(search);
  const isChosen = (row) =>
    (verdict < 0 || row.cells.some((cell) => cell.verdict === verdict)) &&
    (!differ || row.cells.some((cell) => cell.verdict !== row.cells[0].verdict)) &&
    matches(
      (pattern) =>
        pattern.test(row.name) ||
        row.cells.some((cell) => pattern.test(cell.entry.name) || pattern.test(cell.explanation ?? "")),
    );
  return [...leavesUnder(node)].flatMap((leaf) => leaf.rows.filter(isChosen));
}
