// A lane for each GPU, and a bar for each entry that held it.
const BAR_HEIGHT = 22;
const MOST_BARS = 5000;
const NO_GPU = "no GPU assigned";

// An entry that was repeated is here once for each round.
const timed = data.entries.flatMap((entry) => entry.spans.map((span) => ({ ...entry, ...span }))).filter((entry) => entry.started > 0);
const runStart = timed.reduce((first, entry) => Math.min(first, entry.started), Infinity);
const runSeconds = timed.reduce((last, entry) => Math.max(last, entry.started + entry.seconds - runStart), 0);

function bar(entry, level) {
  const title = `${entry.name}: ${duration(entry.seconds)}, ${counted(entry.names.length, "case")}`;
  const made = element("button", { className: `bar ${nodeTone(entry.counts)}`, title }, entry.leaf.label);
  const share = (seconds) => `${(100 * seconds) / (runSeconds || 1)}%`;
  Object.assign(made.style, { left: share(entry.started - runStart), width: share(entry.seconds), top: `${level * BAR_HEIGHT}px` });
  made.onclick = () => show({ node: entry.leaf, view: "cases" });
  return made;
}

// Entries that overlap, as on a shared GPU, are stacked.
function lane([name, entries], drawn) {
  const [track, levelEnds] = [element("div", { className: "track" }), []];
  let [busy, busyUntil] = [0, 0];
  for (const entry of entries.sort((a, b) => a.started - b.started)) {
    const end = entry.started + entry.seconds;
    busy += Math.max(0, end - Math.max(busyUntil, entry.started));
    busyUntil = Math.max(busyUntil, end);
    if (!drawn.has(entry)) continue;
    const free = levelEnds.findIndex((levelEnd) => levelEnd <= entry.started);
    const level = free < 0 ? levelEnds.length : free;
    levelEnds[level] = end;
    track.append(bar(entry, level));
  }
  track.style.height = `${levelEnds.length * BAR_HEIGHT}px`;
  const label = element("div", {}, name, " ", faint(`${Math.round((100 * busy) / (runSeconds || 1))}%`));
  label.title = "the share of the run in which it was busy";
  return element("div", { className: "lane" }, label, track);
}

function timelineView(state) {
  const isNarrowed = state.search || state.verdict >= 0 || state.differ;
  const leaves = new Set(isNarrowed ? chosenRows(state).map((row) => row.leaf) : leavesUnder(state.node));
  const entries = timed.filter((entry) => leaves.has(entry.leaf));
  const drawn = new Set([...entries].sort((a, b) => b.seconds - a.seconds).slice(0, MOST_BARS));
  const lanes = new Map();
  for (const entry of entries) {
    for (const gpu of entry.gpus.length ? entry.gpus : [NO_GPU]) {
      if (!lanes.has(gpu)) lanes.set(gpu, []);
      lanes.get(gpu).push(entry);
    }
  }
  const order = ([a], [b]) => (a === NO_GPU) - (b === NO_GPU) || a.localeCompare(b, "en", { numeric: true });
  const ticks = [0, 1, 2, 3, 4].map((quarter) => element("span", {}, duration((runSeconds * quarter) / 4)));
  const axis = element("div", { className: "lane" }, element("div"), element("div", { className: "axis" }, ...ticks));
  const content = element("div", {}, axis, ...[...lanes].sort(order).map((named) => lane(named, drawn)));
  const longest = drawn.size < entries.length ? `the longest ${number(drawn.size)} of ` : "";
  return { content, extent: longest + counted(entries.length, "entry", "entries") };
}
