// The state of the page, which its address keeps so that a view can be linked to.
const views = { cases: casesView, slowest: slowestView, timeline: timelineView };
if (data.changes) views.changes = changesView;
const byId = (id) => document.getElementById(id);
const total = (counts) => counts.reduce((sum, count) => sum + count, 0);
const state = {};

function nodeTone(counts) {
  const tone = toneOf(counts);
  return tone === "green" && !counts[0] ? "grey" : tone;
}

function readAddress() {
  const address = new URLSearchParams(location.hash.slice(1));
  show({
    view: Object.hasOwn(views, address.get("view")) ? address.get("view") : "cases",
    search: (byId("search").value = address.get("search") ?? ""),
    verdict: data.verdicts.findIndex((verdict) => verdict.name === address.get("verdict")),
    differ: address.has("differ"),
    node: address.getAll("in").reduce((node, name) => node.children.get(name) ?? node, root),
  });
}

function writeAddress({ view, search, verdict, differ, node }) {
  const fields = [["view", view], ["search", search], ["verdict", data.verdicts[verdict]?.name], ["differ", differ]];
  const address = new URLSearchParams([...fields.filter(([, value]) => value), ...node.path.map((name) => ["in", name])]);
  history.replaceState(null, "", `#${address}`);
}

function toggle(className, text, isPressed, change) {
  return element("button", { className, ariaPressed: String(isPressed), onclick: () => show(change) }, text);
}

function show(change) {
  Object.assign(state, change);
  const { content, extent } = views[state.view](state);
  byId("view").replaceChildren(content);
  byId("view").scrollTop = 0;
  byId("matches").textContent = extent;
  byId("differ").checked = state.differ;
  const tab = (view) => toggle("", view[0].toUpperCase() + view.slice(1), view === state.view, { view });
  byId("tabs").replaceChildren(...Object.keys(views).map(tab));
  const chip = ({ name, tone }, verdict) => {
    const [count, isPressed] = [state.node.counts[verdict], verdict === state.verdict];
    const change = { verdict: isPressed ? -1 : verdict };
    return count || isPressed ? [toggle(`pill ${tone}`, `${number(count)} ${name}`, isPressed, change)] : [];
  };
  byId("counts").replaceChildren(...data.verdicts.flatMap(chip));
  document.querySelector(".node.chosen")?.classList.remove("chosen");
  state.node.line?.classList.add("chosen");
  writeAddress(state);
}

// Children are drawn when their parent first opens. What is not green comes first, and starts open.
function treeNode(node) {
  const tone = nodeTone(node.counts);
  const count = total(node.counts.filter((_, verdict) => data.verdicts[verdict].tone === tone));
  const all = total(node.counts);
  const [fold, branch] = [element("button", { className: "fold" }), element("div", { className: "branch", hidden: true })];
  const name = element("button", { className: "name", title: node.name, onclick: () => show({ node }) }, node.label);
  const score = pill(tone, count === all ? number(all) : `${number(count)} / ${number(all)}`);
  node.line = element("div", { className: node === state.node ? "node chosen" : "node" }, fold, name, score);
  const rank = (child) => Math.min(2, TONES.indexOf(nodeTone(child.counts)));
  const setOpen = (isOpen) => {
    if (isOpen && !branch.hasChildNodes()) {
      paged(branch, [...node.children.values()].sort((a, b) => rank(a) - rank(b)), treeNode, "div");
    }
    branch.hidden = !isOpen;
    Object.assign(fold, { textContent: isOpen ? "▾" : "▸", ariaExpanded: String(isOpen), ariaLabel: node.name });
  };
  fold.disabled = !node.children.size;
  fold.onclick = () => setOpen(branch.hidden);
  if (node.children.size) setOpen(node === root || rank(node) < 2);
  return element("div", {}, node.line, branch);
}

const facts = [counted(total(root.counts), "case"), counted(new Set(data.entries.map((entry) => entry.name)).size, "entry", "entries")];
if (timed.length) facts.push(duration(runSeconds), new Date(runStart * 1000).toLocaleString());
byId("extent").textContent = facts.join(" · ");
byId("differ-label").hidden = variants.length < 2;
byId("differ").onchange = () => show({ differ: byId("differ").checked });
byId("search").oninput = () => show({ search: byId("search").value });
addEventListener("hashchange", readAddress);
byId("tree").append(treeNode(root));
readAddress();
