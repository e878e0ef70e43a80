// A call tree over some costs. It grows only where it is looked at.

class Tree {
  // With `split`, each stack has its thread's name outside its outermost frame. With `baseWidths`, the base's weights
  // give the boxes their sizes, so that code which has vanished has a box.
  constructor(profile, costs, { split, inverted, baseWidths }) {
    this.profile = profile;
    this.costs = costs;
    this.split = Number(split);
    this.inverted = inverted;
    this.baseWidths = baseWidths;
    this.root = this.newNode(NO_KEY, null);
    for (const cost of costs) this.add(this.root, cost);
  }

  newNode(key, parent) {
    const depth = parent ? parent.depth + 1 : 0;
    return { key, parent, depth, costs: [], size: 0, weight: 0, base: 0, samples: 0, offCpu: 0, children: null };
  }

  sizeOf(cost) {
    const { labels, labelsOf, weightOf } = this.profile;
    return Boolean(labels[labelsOf[cost]].base) === this.baseWidths ? weightOf[cost] : 0;
  }

  add(node, cost) {
    const { profile } = this, labels = profile.labels[profile.labelsOf[cost]], weight = profile.weightOf[cost];
    node.costs.push(cost);
    node.size += this.sizeOf(cost);
    if (labels.base) {
      node.base += weight;
      return;
    }
    node.weight += weight;
    node.samples += profile.samplesOf[cost];
    if (labels.offCpu) node.offCpu += weight;
  }

  // The key of the box that a cost has next to a box at `depth`, or NO_KEY when it ends there.
  keyAfter(cost, depth) {
    const { starts, frames, stackOf, labels, labelsOf } = this.profile;
    const start = starts[stackOf[cost]], length = starts[stackOf[cost] + 1] - start + this.split;
    if (depth >= length) return NO_KEY;
    const level = (this.inverted ? length - 1 - depth : depth) - this.split;
    return level < 0 ? labels[labelsOf[cost]].key : frames[start + level];
  }

  // In alphabetical order.
  childrenOf(node) {
    if (node.children) return node.children;
    const byKey = new Map();
    let child = null;
    for (const cost of node.costs) {
      const key = this.keyAfter(cost, node.depth);
      if (key === NO_KEY) continue;
      if (child?.key !== key) child = byKey.get(key);
      if (!child) byKey.set(key, (child = this.newNode(key, node)));
      this.add(child, cost);
    }
    const label = ({ key }) => this.profile.boxes[key].label;
    return (node.children = [...byKey.values()].sort((a, b) => (label(a) < label(b) ? -1 : 1)));
  }

  static pathTo(node) {
    const keys = [];
    for (; node.parent; node = node.parent) keys.push(node.key);
    return keys.reverse();
  }

  // As far along the keys as there are boxes.
  follow(keys) {
    let node = this.root;
    for (const key of keys) {
      const next = this.childrenOf(node).find((child) => child.key === key && child.size);
      if (!next) break;
      node = next;
    }
    return node;
  }

  // The heaviest box of a key that has no other above it, or the root.
  heaviest(key) {
    const sizes = new Map();
    let best = { path: [], size: 0 };
    for (const cost of this.costs) {
      const path = [];
      while (path[path.length - 1] !== key && path[path.length - 1] !== NO_KEY) path.push(this.keyAfter(cost, path.length));
      if (path[path.length - 1] === NO_KEY) continue;
      const name = path.join(), size = (sizes.get(name) ?? 0) + this.sizeOf(cost);
      sizes.set(name, size);
      if (size > best.size) best = { path, size };
    }
    return this.follow(best.path);
  }

  // The boxes of at least `narrowest` pixels when `focus` fills `width`, as one array for each depth, left to right.
  layOut(focus, width, narrowest) {
    const rows = [];
    if (!focus.size) return rows;
    for (let node = focus; node; node = node.parent) rows[node.depth] = [{ node, x: 0, width }];
    const scale = width / focus.size;
    for (;;) {
      const row = [];
      for (const box of rows[rows.length - 1]) {
        let { x } = box;
        for (const node of this.childrenOf(box.node)) {
          if (node.size * scale >= narrowest) row.push({ node, x, width: node.size * scale });
          x += node.size * scale;
        }
      }
      if (!row.length) return rows;
      rows.push(row);
    }
  }

  // The size of a node's stacks that have a matching box. Each counts once, however many it has.
  matchedSize(node, matches) {
    const { starts, frames, stackOf, labels, labelsOf } = this.profile;
    let size = 0;
    for (const cost of node.costs) {
      let at = starts[stackOf[cost]];
      const end = starts[stackOf[cost] + 1];
      while (at < end && !matches[frames[at]]) at++;
      if (at < end || (this.split && matches[labels[labelsOf[cost]].key])) size += this.sizeOf(cost);
    }
    return size;
  }
}
