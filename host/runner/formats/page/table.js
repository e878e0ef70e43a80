// The table of functions, and the callers and callees of the one that is chosen.

const MOST_ROWS = 200, MOST_NEIGHBOURS = 20;

// Calls `visit` with a cost's frames from `start` to before `end`, its weight, and whether it is the base's.
function eachStack({ profile, costs }, visit) {
  const { starts, stackOf, weightOf, labels, labelsOf } = profile;
  for (const cost of costs) visit(starts[stackOf[cost]], starts[stackOf[cost] + 1], weightOf[cost], labels[labelsOf[cost]].base, cost);
}

// A function that recurs counts once in its total.
function sumFunctions(tree) {
  const { frames, functionCount } = tree.profile, countedIn = new Int32Array(functionCount).fill(-1);
  const rows = Array.from({ length: functionCount }, (_, key) => ({ key, self: 0, total: 0, base: 0, change: 0 }));
  eachStack(tree, (start, end, weight, isBase, cost) => {
    const leaf = rows[frames[end - 1]];
    leaf[isBase ? "base" : "self"] += weight;
    leaf.change += isBase ? -weight : weight;
    for (let at = start; at < end && !isBase; at++) {
      if (countedIn[frames[at]] !== cost) rows[frames[at]].total += weight;
      countedIn[frames[at]] = cost;
    }
  });
  return rows.filter((row) => row.total || row.base);
}

// `side` is -1 for callers and 1 for callees.
function sumNeighbours(tree, key, side) {
  const { frames } = tree.profile, rows = new Map();
  eachStack(tree, (start, end, weight, isBase, cost) => {
    for (let at = start; at < end && !isBase; at++) {
      if (frames[at] !== key || at + side < start || at + side >= end) continue;
      const row = rows.get(frames[at + side]) ?? { key: frames[at + side], total: 0, cost: -1 };
      rows.set(row.key, { key: row.key, total: row.total + (row.cost === cost ? 0 : weight), cost });
    }
  });
  return [...rows.values()].sort((a, b) => b.total - a.total);
}

class FunctionTable {
  constructor(profile, onSort, onChoose) {
    this.profile = profile;
    this.onChoose = onChoose;
    this.tree = null;
    this.rows = [];
    this.columns = ["function", "self", "total", ...(profile.hasBase ? ["base", "change"] : [])];
    element("columns").replaceChildren(...this.columns.map((column) => {
      const heading = document.createElement("th"), button = heading.appendChild(document.createElement("button"));
      Object.assign(button, { id: `sort-${column}`, textContent: column, onclick: () => onSort(column) });
      return heading;
    }));
  }

  row(key, cells, isChosen) {
    const row = tableRow(["", ...cells]), button = row.cells[0].appendChild(document.createElement("button"));
    Object.assign(button, { textContent: this.profile.shownName(key), title: this.profile.describe(key).label, onclick: () => this.onChoose(key) });
    row.classList.toggle("chosen", isChosen);
    return row;
  }

  show(tree, event, matches, { sort, chosen }) {
    const { profile } = this, focusedTitle = document.activeElement?.closest("tbody button")?.getAttribute("title");
    if (tree.costs !== this.tree?.costs) this.rows = sumFunctions(tree);
    this.tree = tree;
    const column = this.columns.includes(sort) ? sort : "self", name = ({ key }) => profile.shownName(key);
    const byName = (a, b) => (name(a) < name(b) ? -1 : 1);
    const order = column === "function" ? byName : (a, b) => Math.abs(b[column]) - Math.abs(a[column]) || b.total - a.total || byName(a, b);
    const rows = this.rows.filter(({ key }) => !matches || matches[key]).sort(order);
    const share = (weight, whole = tree.root.weight) => `${amount(event, weight)}\n${percent(weight, whole)}`;
    const cells = (row) => [share(row.self), share(row.total), ...(profile.hasBase ? [share(row.base, tree.root.base), change(event, row.change)] : [])];
    element("functions").replaceChildren(...rows.slice(0, MOST_ROWS).map((row) => this.row(row.key, cells(row), row.key === chosen)));
    element("more").textContent = rows.length > MOST_ROWS ? `${count(rows.length - MOST_ROWS)} more; search to find them` : "";
    this.columns.forEach((each, at) => element("columns").cells[at].setAttribute("aria-sort", each !== column ? "none" : at ? "descending" : "ascending"));

    element("neighbours").hidden = !(chosen >= 0 && chosen < profile.functionCount);
    if (element("neighbours").hidden) return;
    element("chosen").textContent = profile.describe(chosen).label;
    ["callers", "callees"].forEach((id, at) => element(id).replaceChildren(
      ...sumNeighbours(tree, chosen, at ? 1 : -1).slice(0, MOST_NEIGHBOURS).map((row) => this.row(row.key, [share(row.total)], false))));
    [...element("functions").querySelectorAll("button")].find((button) => button.title === focusedTitle)?.focus();
  }
}
