// The profile that page.c wrote. A key stands for what a box shows: a function, or past those, the name of a thread.

const PLACE_KERNEL = 1, PLACE_INLINED = 2, LABEL_OFF_CPU = 2 | 4, LABEL_BASE = 16, WEIGHT_SAMPLES = 0;
const NO_KEY = -1;

function records(flat, size, make) {
  return Array.from({ length: flat.length / size }, (_, index) => make(...flat.slice(index * size, (index + 1) * size)));
}

class Profile {
  constructor(data) {
    const { strings } = data;
    this.hasBase = data.baseRecordings > 0;
    this.events = records(data.events, 2, (id, weightKind) => ({ id, name: strings[id], weightKind }));
    this.boxes = [];
    const keyOfPlace = this.nameFunctions(data);
    this.functionCount = this.boxes.length;

    const keyOfComm = new Map();
    this.labels = records(data.labels, 6, (event, comm, pid, tid, flags, step) => {
      const name = strings[comm];
      if (!keyOfComm.has(comm)) keyOfComm.set(comm, this.boxes.push({ name, label: name, modules: new Set(), thread: true }) - 1);
      return { event, key: keyOfComm.get(comm), pid, tid, step, offCpu: flags & LABEL_OFF_CPU, base: flags & LABEL_BASE };
    });
    this.hasSteps = data.stepCount > 1 && this.labels.some(({ step }) => step >= 0);

    // All stacks end to end in `frames`; stack n runs from starts[n] to starts[n + 1].
    const packed = data.stacks, starts = [0];
    for (let at = 0; at < packed.length; at += 2 + packed[at] - packed[at + 1]) starts.push(starts[starts.length - 1] + packed[at]);
    this.starts = Int32Array.from(starts);
    this.frames = new Int32Array(starts[starts.length - 1]);
    for (let at = 0, stack = 0; at < packed.length; stack++) {
      const depth = packed[at++], shared = packed[at++], start = starts[stack];
      if (shared) this.frames.copyWithin(start, starts[stack - 1], starts[stack - 1] + shared);
      for (let level = shared; level < depth; level++) this.frames[start + level] = keyOfPlace[packed[at++]];
    }

    const costs = data.costs.length / 4, bySamples = this.events[0]?.weightKind === WEIGHT_SAMPLES;
    this.labelsOf = new Int32Array(costs);
    this.stackOf = new Int32Array(costs);
    this.samplesOf = new Float64Array(costs);
    this.weightOf = new Float64Array(costs);
    for (let cost = 0, at = 0, stack = 0; cost < costs; cost++) {
      const labels = (this.labelsOf[cost] = data.costs[at++]);
      this.stackOf[cost] = stack += data.costs[at++];
      const samples = (this.samplesOf[cost] = data.costs[at++]), period = data.costs[at++];
      const weight = bySamples ? samples : period < 0 ? samples * data.usualPeriod : period;
      this.weightOf[cost] = this.labels[labels].base ? (weight * data.recordings) / data.baseRecordings : weight;
    }
  }

  // Places with one name are one function, inlined or called. Code without a name is called after its module.
  nameFunctions({ places, strings }) {
    const keyOfLabel = new Map();
    return records(places, 3, (nameId, moduleId, flags) => {
      const name = strings[nameId], module = strings[moduleId];
      const label = name !== "[unknown]" || !module ? name : module[0] === "[" ? module : `[${module.split("/").pop()}]`;
      if (!keyOfLabel.has(label)) keyOfLabel.set(label, this.boxes.push({ name, label, modules: new Set(), inlined: true }) - 1);
      const box = this.boxes[keyOfLabel.get(label)];
      if (module) box.modules.add(module);
      box.kernel ||= Boolean(flags & PLACE_KERNEL);
      box.inlined &&= Boolean(flags & PLACE_INLINED);
      return keyOfLabel.get(label);
    });
  }

  describe(key) {
    return this.boxes[key] ?? { name: "all", label: "all", modules: new Set(), thread: true };
  }

  // The label as it is drawn and searched.
  shownName(key) {
    const box = this.describe(key);
    return (box.shown ??= withoutTypeArguments(box.label));
  }

  // The costs whose labels pass a test.
  select(wanted) {
    const chosen = this.labels.map(wanted), costs = [];
    this.labelsOf.forEach((labels, cost) => chosen[labels] && costs.push(cost));
    return costs;
  }
}
