// Draws the tree and answers the controls. Names reach the page only as textContent or on the canvas.
"use strict";

const ROW = 19, MARGIN = 10, NARROWEST_BOX = 0.5, NARROWEST_LABEL = 24, FEWEST_LETTERS = 3, TEXT_INSET = 4;
const MOST_THREADS_LISTED = 500;
// For each kind of box: its first hue, how far the hue spreads by name, its saturation and its lightness.
const PALETTE = {
  user: [16, 30, 90, 72], kernel: [95, 55, 42, 72], "off CPU": [200, 22, 72, 77], match: [292, 0, 75, 76],
  other: [218, 0, 12, 84],
};
const HINT = "Click a box to zoom in, and one of its ancestors to zoom out.";

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("profile").textContent);
const profile = new Profile(data);
const canvas = element("graph"), scroller = element("scroller"), pen = canvas.getContext("2d");
const view = {
  event: null, threadChoices: [], tree: null, focus: null, rows: [], matches: null, pointer: null, hovered: null,
  // How far the graph is scrolled away from its root, in pixels.
  scrolled: 0,
};

const count = (number) => number.toLocaleString("en-US", { maximumFractionDigits: 0 });
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(part * 10 < whole ? 2 : 1)}%`;

function duration(nanoseconds) {
  const [size, unit] = [[1e9, "s"], [1e6, "ms"], [1e3, "µs"]].find(([least]) => nanoseconds >= least) ?? [1, "ns"];
  return `${(nanoseconds / size).toLocaleString("en-US", { maximumFractionDigits: 2 })} ${unit}`;
}

function amount(weight) {
  if (profile.bySamples) return plural(weight, "sample");
  return view.event.timed ? duration(weight) : plural(weight, "event");
}

function color(kind, shade = 0.5) {
  const [hue, spread, saturation, lightness] = PALETTE[kind];
  return `hsl(${hue + spread * shade} ${saturation}% ${lightness}%)`;
}

// A function has the same shade wherever it appears.
function shadeOf(name) {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x9e3779b1);
  return (hash >>> 24) / 255;
}

function colorOf(node, place) {
  if (view.matches?.[node.key]) return color("match");
  if (place.thread || place.name === "[unknown]") return color("other");
  place.shade ??= shadeOf(place.name);
  return color(2 * node.offCpu > node.weight ? "off CPU" : place.kernel ? "kernel" : "user", place.shade);
}

// "std::vector<int, std::allocator<int> >::push_back" becomes "std::vector<…>::push_back".
function withoutTypeArguments(name) {
  let short = "", depth = 0;
  for (let at = 0; at < name.length; at++) {
    if (name[at] === "<" && (depth || (/\w/.test(name[at - 1] ?? "") && !short.endsWith("operator")))) depth++;
    else if (depth && name[at] === ">") short += --depth ? "" : "<…>";
    else if (!depth) short += name[at];
  }
  return depth ? name : short;
}

// The longest form of a name that fits: whole, without type arguments, without scopes, or else cut.
function labelOf(place, width) {
  if (!place.forms) {
    const name = place.name === "[unknown]" && place.module ? `[${place.module.split("/").at(-1).replace(/^\[|\]$/g, "")}]` : place.name;
    const parts = withoutTypeArguments(name).split("::");
    const texts = [name, parts.join("::"), parts.slice(-2).join("::"), parts.at(-1)];
    place.forms = texts.map((text) => ({ text, width: pen.measureText(text).width }));
  }
  const form = place.forms.find((candidate) => candidate.width <= width);
  if (form) return form.text;
  const last = place.forms.at(-1);
  let letters = Math.floor((last.text.length * width) / last.width);
  while (letters > 0 && pen.measureText(`${last.text.slice(0, letters)}…`).width > width) letters -= Math.ceil(letters / 16);
  return letters >= FEWEST_LETTERS ? `${last.text.slice(0, letters).replace(/…$/, "")}…` : "";
}

const sheetHeight = () => Math.max(scroller.clientHeight, view.rows.length * ROW + 2 * MARGIN);

// Flames rise from the bottom; the inverted view hangs from the top.
function topOfRow(depth) {
  return (view.tree.inverted ? MARGIN + depth * ROW : sheetHeight() - MARGIN - (depth + 1) * ROW) - scroller.scrollTop;
}

function drawBox({ node, x, width }, y) {
  const place = profile.describe(node.key);
  const faded = node.depth < view.focus.depth || (view.matches && !view.matches[node.key]);
  pen.globalAlpha = faded ? 0.6 : 1;
  pen.fillStyle = colorOf(node, place);
  pen.fillRect(MARGIN + x, y, width > 3 ? width - 1 : width, ROW - 1);
  pen.globalAlpha = 1;
  if (width >= NARROWEST_LABEL) {
    pen.fillStyle = "#1c2128";
    pen.fillText(labelOf(place, width - 2 * TEXT_INSET), MARGIN + x + TEXT_INSET, y + ROW / 2);
  }
  if (node === view.hovered) {
    pen.strokeStyle = getComputedStyle(document.body).color;
    pen.strokeRect(MARGIN + x + 0.5, y + 0.5, Math.max(width - 2, 1), ROW - 2);
  }
}

// The canvas covers only the window, so a deep graph costs no more than a shallow one.
function draw() {
  const { clientWidth: width, clientHeight: height } = scroller;
  Object.assign(canvas, { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.font = "12px system-ui, sans-serif";
  pen.textBaseline = "middle";
  const firstTop = topOfRow(0), step = view.tree.inverted ? ROW : -ROW;
  view.rows.forEach((row, depth) => {
    const y = firstTop + depth * step;
    if (y > -ROW && y < height) row.forEach((box) => drawBox(box, y));
  });
}

const flipIfUpright = (offset) => (view.tree.inverted ? offset : sheetHeight() - scroller.clientHeight - offset);

// Keeps the root's edge of the graph where it is on the screen, while the other edge moves.
function layOut() {
  view.rows = view.tree.layOut(view.focus, scroller.clientWidth - 2 * MARGIN, NARROWEST_BOX);
  element("sheet").style.height = `${sheetHeight()}px`;
  canvas.style.height = `${scroller.clientHeight}px`;
  scroller.scrollTop = flipIfUpright(view.scrolled);
  refresh();
}

function onScroll() {
  view.scrolled = flipIfUpright(scroller.scrollTop);
  refresh();
}

function nodeAt({ clientX, clientY }) {
  const bounds = scroller.getBoundingClientRect(), x = clientX - bounds.left - MARGIN;
  const rowsDown = Math.floor((clientY - bounds.top - topOfRow(0)) / ROW);
  const row = view.rows[view.tree.inverted ? rowsDown : 0 - rowsDown];
  return row?.find((box) => x >= box.x && x < box.x + box.width)?.node ?? null;
}

function costLines(node) {
  const { tree } = view, share = (label, weight) => [label, amount(weight), percent(weight, tree.root.weight)];
  const lines = [share(tree.inverted && node.depth === 1 ? "Self" : "Total", node.weight)];
  if (!tree.inverted) lines.push(share("Self", tree.childrenOf(node).reduce((left, child) => left - child.weight, node.weight)));
  if (node.offCpu) lines.push(share("Off CPU", node.offCpu));
  if (!profile.bySamples) lines.push(["Samples", count(node.samples), ""]);
  return lines;
}

function fillTooltip(node) {
  const place = profile.describe(node.key);
  element("tooltip-name").textContent = place.name;
  element("tooltip-where").textContent = [place.module, place.inlined && "inlined"].filter(Boolean).join(" · ");
  element("tooltip-costs").replaceChildren(...costLines(node).map((cells) => {
    const row = document.createElement("tr");
    cells.forEach((text, at) => (row.appendChild(document.createElement(at ? "td" : "th")).textContent = text));
    return row;
  }));
}

function moveTooltip({ clientX, clientY }) {
  const tooltip = element("tooltip"), gap = 14, { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${Math.max(0, Math.min(clientX + gap, innerWidth - width - gap))}px`;
  tooltip.style.top = `${Math.max(0, clientY + gap + height < innerHeight ? clientY + gap : clientY - gap - height)}px`;
}

function refresh() {
  const node = (view.hovered = view.pointer && nodeAt(view.pointer));
  element("tooltip").hidden = !node;
  element("reset").disabled = view.focus === view.tree.root;
  element("status").textContent = view.focus === view.tree.root ? HINT
    : `${percent(view.focus.weight, view.tree.root.weight)} in ${profile.describe(view.focus.key).name}`;
  canvas.style.cursor = node ? "pointer" : "";
  if (node) {
    fillTooltip(node);
    moveTooltip(view.pointer);
  }
  draw();
}

function point(pointer) {
  view.pointer = pointer;
  if ((pointer && nodeAt(pointer)) !== view.hovered) refresh();
  else if (view.hovered) moveTooltip(pointer);
}

function zoom(node) {
  view.focus = node;
  if (node === view.tree.root) view.scrolled = 0;
  layOut();
}

// A name matches as plain text or as a regular expression. Case matters once the query has a capital.
function matcher(query) {
  const fold = /[A-Z]/.test(query) ? (text) => text : (text) => text.toLowerCase();
  let pattern = null;
  try {
    pattern = new RegExp(query);
  } catch {
    // Such as "operator(": it can still match as text.
  }
  return (name) => fold(name).includes(query) || Boolean(pattern?.test(fold(name)));
}

function search() {
  const query = element("search").value, matches = matcher(query);
  view.matches = query ? profile.places.map((place) => matches(place.name)) : null;
  const weight = query ? view.tree.matchedWeight(view.matches) : 0;
  element("matches").textContent = !query ? "" : weight ? `${percent(weight, view.tree.root.weight)} matched` : "No match";
}

function summary() {
  const { root } = view.tree;
  if (!view.event) return "No samples";
  return [
    view.event.name, amount(root.weight), !profile.bySamples && plural(root.samples, "sample"),
    data.recordings > 1 && plural(data.recordings, "recording"), data.duration && `recorded over ${duration(data.duration)}`,
  ].filter(Boolean).join(" · ");
}

function showLegend() {
  const kinds = view.tree.root.offCpu ? ["user", "kernel", "off CPU"] : ["user", "kernel"];
  element("legend").replaceChildren(...kinds.flatMap((kind) => {
    const swatch = document.createElement("i");
    swatch.style.background = color(kind);
    return [swatch, kind];
  }));
}

function rebuild() {
  const choice = view.threadChoices[element("thread").selectedIndex];
  const wanted = (actor) => actor.event === view.event.id && Object.keys(choice).every((key) => actor[key] === choice[key]);
  view.tree = new Tree(profile, wanted, element("split").checked, element("inverted").checked);
  element("summary").textContent = summary();
  showLegend();
  search();
  zoom(view.tree.root);
}

// Lists the event's threads, and keeps the chosen one if the event has it.
function chooseEvent() {
  const before = JSON.stringify(view.threadChoices[element("thread").selectedIndex]);
  view.event = profile.events[element("event").selectedIndex];
  const groups = profile.threadGroups(view.event), total = groups.reduce((sum, group) => sum + group.weight, 0);
  const entries = groups.flatMap(({ comm, weight, threads }) => {
    const name = profile.strings[comm], several = threads.length > 1;
    const each = threads.map(({ pid, tid, weight: own }) => (
      { text: `${several ? "\u2003" : ""}${name} ${tid}`, weight: own, choice: { comm, pid, tid } }));
    return several ? [{ text: `${name} × ${threads.length}`, weight, choice: { comm } }, ...each] : each;
  });
  const heaviest = new Set([...entries].sort((a, b) => b.weight - a.weight).slice(0, MOST_THREADS_LISTED));
  const listed = entries.filter((entry) => heaviest.has(entry));
  view.threadChoices = [{}, ...listed.map((entry) => entry.choice)];
  element("thread").replaceChildren(
    new Option("All threads"), ...listed.map(({ text, weight }) => new Option(`${text} (${percent(weight, total)})`)));
  element("thread").selectedIndex = Math.max(0, view.threadChoices.findIndex((choice) => JSON.stringify(choice) === before));
  rebuild();
}

function onKey(event) {
  const box = element("search"), typing = event.target === box || event.target instanceof HTMLSelectElement;
  const command = event.ctrlKey || event.metaKey;
  if ((command && event.key === "f") || (!typing && event.key === "/")) {
    event.preventDefault();
    box.focus();
    box.select();
  } else if (event.key === "Escape" && event.target === box) {
    box.value = "";
    scroller.focus();
    search();
    refresh();
  } else if (event.key === "Escape") {
    zoom(view.tree.root);
  } else if (!typing && !command && (event.key === "i" || event.key === "t")) {
    element(event.key === "i" ? "inverted" : "split").click();
  }
}

function start() {
  element("title").textContent = document.title;
  element("inverted").checked = Boolean(data.inverted);
  profile.events.forEach((event) => element("event").add(new Option(event.name)));
  element("event").hidden = profile.events.length < 2;
  chooseEvent();

  element("event").onchange = chooseEvent;
  element("thread").onchange = element("split").onchange = element("inverted").onchange = rebuild;
  element("reset").onclick = () => zoom(view.tree.root);
  element("search").oninput = () => {
    search();
    refresh();
  };
  canvas.onmousemove = point;
  canvas.onmouseleave = () => point(null);
  canvas.onclick = (event) => nodeAt(event) && zoom(nodeAt(event));
  scroller.onscroll = onScroll;
  document.onkeydown = onKey;
  new ResizeObserver(layOut).observe(scroller);
}

start();
