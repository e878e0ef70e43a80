// The profile that page.c wrote, and call trees over it. A tree grows only where it is looked at.
"use strict";

const PLACE_KERNEL = 1, PLACE_INLINED = 2, ACTOR_OFF_CPU = 2 | 4;
const NO_KEY = -1;

function records(flat, size, make) {
  return Array.from({ length: flat.length / size }, (_, index) => make(...flat.slice(index * size, (index + 1) * size)));
}

// All stacks end to end in `frames`; stack n runs from starts[n] to starts[n + 1].
function unpackStacks(packed) {
  const starts = [0];
  for (let at = 0; at < packed.length; at += 2 + packed[at] - packed[at + 1]) starts.push(starts.at(-1) + packed[at]);
  const frames = new Int32Array(starts.at(-1));
  for (let at = 0, stack = 0; at < packed.length; stack++) {
    const depth = packed[at++], shared = packed[at++], start = starts[stack];
    if (shared) frames.copyWithin(start, starts[stack - 1], starts[stack - 1] + shared);
    for (let level = shared; level < depth; level++) frames[start + level] = packed[at++];
  }
  return { starts: Int32Array.from(starts), frames };
}

class Profile {
  constructor(data) {
    const { strings } = data;
    this.strings = strings;
    this.bySamples = Boolean(data.bySamples);
    this.events = records(data.events, 2, (id, timed) => ({ id, name: strings[id], timed }));
    this.places = records(data.places, 3, (name, module, flags) => ({
      name: strings[name], module: strings[module], kernel: flags & PLACE_KERNEL, inlined: flags & PLACE_INLINED,
    }));
    this.actors = records(data.actors, 5, (event, comm, pid, tid, flags) => ({
      event, comm, pid: pid | 0, tid: tid | 0, offCpu: flags & ACTOR_OFF_CPU,
    }));
    Object.assign(this, unpackStacks(data.stacks));
    const column = (Kind, index) => new Kind(data.costs.length / 4).map((_, cost) => data.costs[cost * 4 + index]);
    this.actorOf = column(Int32Array, 0);
    this.stackOf = column(Int32Array, 1);
    this.samplesOf = column(Float64Array, 2);
    this.weightOf = this.bySamples ? this.samplesOf : column(Float64Array, 3);
  }

  // A key is the index of a place, or past those, of a thread's name.
  describe(key) {
    if (key === NO_KEY) return { name: "all", module: "", thread: true };
    return this.places[key] ?? { name: this.strings[key - this.places.length], module: "", thread: true };
  }

  // The threads of an event with their weights, grouped by name, heaviest first.
  threadGroups(event) {
    const weights = new Float64Array(this.actors.length);
    this.actorOf.forEach((actor, cost) => (weights[actor] += this.weightOf[cost]));
    const groups = new Map();
    this.actors.forEach(({ event: itsEvent, comm, pid, tid }, index) => {
      if (itsEvent !== event.id) return;
      if (!groups.has(comm)) groups.set(comm, { comm, weight: 0, threads: new Map() });
      const group = groups.get(comm), id = `${pid}/${tid}`;
      if (!group.threads.has(id)) group.threads.set(id, { comm, pid, tid, weight: 0 });
      group.weight += weights[index];
      group.threads.get(id).weight += weights[index];
    });
    const heaviestFirst = (map) => [...map.values()].sort((a, b) => b.weight - a.weight);
    return heaviestFirst(groups).map((group) => ({ ...group, threads: heaviestFirst(group.threads) }));
  }
}

class Tree {
  // `wanted` chooses among the actors. With `split`, each stack has its thread's name outside its outermost frame.
  constructor(profile, wanted, split, inverted) {
    Object.assign(this, { profile, split: Number(split), inverted });
    const chosen = profile.actors.map(wanted);
    this.root = this.newNode(NO_KEY, null);
    profile.actorOf.forEach((actor, cost) => chosen[actor] && this.add(this.root, cost));
    this.allCosts = this.root.costs;
  }

  newNode(key, parent) {
    return { key, parent, depth: parent ? parent.depth + 1 : 0, costs: [], weight: 0, samples: 0, offCpu: 0, children: null };
  }

  add(node, cost) {
    const { profile } = this;
    node.costs.push(cost);
    node.weight += profile.weightOf[cost];
    node.samples += profile.samplesOf[cost];
    if (profile.actors[profile.actorOf[cost]].offCpu) node.offCpu += profile.weightOf[cost];
  }

  // The key of the box that a cost has next to a box at `depth`, or NO_KEY when it ends there.
  keyAfter(cost, depth) {
    const { starts, frames, stackOf, actors, actorOf, places } = this.profile;
    const start = starts[stackOf[cost]], length = starts[stackOf[cost] + 1] - start + this.split;
    if (depth >= length) return NO_KEY;
    const level = (this.inverted ? length - 1 - depth : depth) - this.split;
    return level < 0 ? places.length + actors[actorOf[cost]].comm : frames[start + level];
  }

  // In alphabetical order, which is the order of the keys.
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
    node.costs = null;
    return (node.children = [...byKey.values()].sort((a, b) => a.key - b.key));
  }

  // The boxes of at least `narrowest` pixels when `focus` fills `width`, as one array for each depth, left to right.
  layOut(focus, width, narrowest) {
    const rows = [];
    if (!focus.weight) return rows;
    for (let node = focus; node; node = node.parent) rows[node.depth] = [{ node, x: 0, width }];
    const scale = width / focus.weight;
    for (;;) {
      const row = [];
      for (const box of rows.at(-1)) {
        let { x } = box;
        for (const node of this.childrenOf(box.node)) {
          if (node.weight * scale >= narrowest) row.push({ node, x, width: node.weight * scale });
          x += node.weight * scale;
        }
      }
      if (!row.length) return rows;
      rows.push(row);
    }
  }

  // The weight of the stacks that have a matching place. Each counts once, however many it has.
  matchedWeight(matches) {
    const { starts, frames, stackOf, weightOf } = this.profile;
    let weight = 0;
    for (const cost of this.allCosts) {
      let at = starts[stackOf[cost]];
      const end = starts[stackOf[cost] + 1];
      while (at < end && !matches[frames[at]]) at++;
      if (at < end) weight += weightOf[cost];
    }
    return weight;
  }
}
