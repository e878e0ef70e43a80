// The controls. Each changes the state, the state goes into the address, and everything on screen follows from it.

const HINT = "Click a box to zoom in. Keys: arrows, Enter, Backspace, Esc, / i t f";
const data = JSON.parse(element("profile").textContent);
const profile = new Profile(data);
const DEFAULTS = {
  event: profile.events[0]?.name ?? "", thread: "", from: 0, to: data.stepCount, split: true, inverted: Boolean(data.inverted),
  baseWidths: false, zoom: "", search: "", regex: false, table: false, sort: profile.hasBase ? "change" : "self", chosen: NO_KEY,
};
const CHECKBOXES = ["split", "inverted", "baseWidths", "regex", "table"];

let state = readAddress(DEFAULTS), shown = null, isTyping = false;
const view = { event: null, thread: "", costs: [], tree: null, focus: null, found: { matches: null, failure: "" } };
const searcher = new Search(profile);
const graph = new Graph((node) => update({ zoom: Tree.pathTo(node).join(".") }));
const strip = new Strip(profile, data.step, data.stepCount, (from, to) => update({ from, to }));
const functionTable = new FunctionTable(profile, (sort) => update({ sort }), (chosen) => update({ chosen }));

function summary() {
  const { root } = view.tree, { event } = view;
  if (!event) return "No samples";
  return [
    event.name, amount(event, root.weight), event.weightKind !== WEIGHT_SAMPLES && plural(root.samples, "sample"),
    profile.hasBase && `base ${amount(event, root.base)}`, data.recordings > 1 && plural(data.recordings, "recording"),
    data.duration && `recorded over ${duration(data.duration)}`,
  ].filter(Boolean).join(" · ");
}

function selectCosts() {
  view.event = profile.events.find(({ name }) => name === state.event) ?? profile.events[0];
  element("event").value = view.event?.name;
  view.thread = listThreads(profile, view.event, state.thread);
  const costs = profile.select((labels) => labels.event === view.event.id && (!view.thread || choicesOf(labels).includes(view.thread)));
  const isWhole = !profile.hasSteps || state.from >= state.to || (state.from <= 0 && state.to >= data.stepCount);
  const isInRange = ({ step }) => step >= Math.max(state.from, 0) && step < state.to;
  view.costs = isWhole ? costs : costs.filter((cost) => isInRange(profile.labels[profile.labelsOf[cost]]));
  strip.show(costs, isWhole ? 0 : state.from, isWhole ? data.stepCount : state.to);
}

function showMatches() {
  const { tree, focus, found: { matches, failure } } = view;
  const share = (node) => percent(tree.matchedSize(node, matches), node.size);
  const text = () => (!tree.matchedSize(tree.root, matches) ? "No match"
    : `${share(tree.root)} matched${focus === tree.root ? "" : `, ${share(focus)} of the zoomed part`}`);
  element("matches").textContent = failure || (matches ? text() : "");
  graph.matches = matches;
  graph.refresh();
  if (state.table) functionTable.show(tree, view.event, matches, state);
}

function render() {
  const differs = (...names) => !shown || names.some((name) => state[name] !== shown[name]);
  for (const name of CHECKBOXES) element(name).checked = state[name];
  if (element("search").value !== state.search) element("search").value = state.search;
  element("panel").hidden = !state.table;

  const hasNewCosts = differs("event", "thread", "from", "to"), hasNewTree = hasNewCosts || differs("split", "inverted", "baseWidths");
  if (hasNewCosts) selectCosts();
  if (hasNewTree) view.tree = new Tree(profile, view.costs, { ...state, baseWidths: state.baseWidths && profile.hasBase });
  const { tree } = view;
  if (hasNewTree || differs("zoom")) {
    const focus = (view.focus = tree.follow(state.zoom ? state.zoom.split(".").map(Number) : []));
    element("summary").textContent = summary();
    element("reset").disabled = focus === tree.root;
    element("status").textContent = focus === tree.root ? HINT : `${percent(focus.size, tree.root.size)} in ${profile.shownName(focus.key)}`;
    showLegend(tree);
    graph.show(tree, view.event, focus);
  }
  if (differs("search", "regex")) {
    searcher.run(state.search, state.regex, (found) => {
      view.found = found;
      showMatches();
    });
  } else {
    showMatches();
  }
  shown = state;
}

// The letters of one query are one step back.
function update(changes) {
  state = { ...state, ...changes };
  writeAddress(state, DEFAULTS, isTyping && "search" in changes);
  isTyping = "search" in changes;
  render();
}

// The zoom stays on its function, if the new tree has a box for it.
function reshape(changes) {
  const { focus } = view, tree = focus.parent && new Tree(profile, view.costs, { ...state, ...changes });
  update({ ...changes, zoom: tree ? Tree.pathTo(tree.heaviest(focus.key)).join(".") : "" });
}

function onKey(event) {
  const box = element("search"), command = event.ctrlKey || event.metaKey, typing = event.target === box;
  const checkbox = { i: "inverted", t: "split", f: "table" }[event.key];
  if ((command && event.key === "f") || (!typing && event.key === "/")) {
    box.focus();
    box.select();
  } else if (event.key === "Escape" && typing) {
    element("scroller").focus();
    update({ search: "" });
  } else if (event.key === "Escape") {
    update({ zoom: "" });
  } else if (checkbox && !typing && !command && !event.altKey) {
    element(checkbox).click();
  } else {
    return;
  }
  event.preventDefault();
}

function start() {
  element("title").textContent = element("title").title = document.title;
  profile.events.forEach(({ name }) => element("event").add(new Option(name, name)));
  element("event").hidden = profile.events.length < 2;
  element("baseWidths").parentElement.hidden = !profile.hasBase;
  for (const name of CHECKBOXES) {
    element(name).onchange = () => (name === "split" || name === "inverted" ? reshape : update)({ [name]: element(name).checked });
  }
  for (const name of ["event", "thread"]) element(name).onchange = () => update({ [name]: element(name).value });
  element("search").oninput = () => update({ search: element("search").value });
  element("reset").onclick = () => update({ zoom: "" });
  element("copy").onclick = copyName;
  document.onkeydown = onKey;
  window.onpopstate = window.onhashchange = window.onpageshow = () => {
    state = readAddress(DEFAULTS);
    isTyping = false;
    render();
  };
  render();
}

start();
