// The list of threads. A choice is "name:KEY", "pid:PID", "tid:PID:TID:KEY", or "" for all.

const MOST_THREADS_LISTED = 500;

const choicesOf = ({ key, pid, tid }) => [`name:${key}`, `pid:${pid}`, `tid:${pid}:${tid}:${key}`];

// A name or a process is listed when it has several threads, and so is more than one of the other entries.
function listThreads(profile, event, chosen) {
  const weights = new Float64Array(profile.labels.length), entries = new Map();
  profile.labelsOf.forEach((labels, cost) => (weights[labels] += profile.labels[labels].base ? 0 : profile.weightOf[cost]));
  let total = 0;
  profile.labels.forEach((labels, index) => {
    if (labels.event !== event?.id || labels.base) return;
    const choices = choicesOf(labels), name = profile.describe(labels.key).name;
    total += weights[index];
    choices.forEach((choice, kind) => {
      if (!entries.has(choice)) entries.set(choice, { choice, kind, labels, name, weight: 0, threads: new Set() });
      const entry = entries.get(choice);
      entry.weight += weights[index];
      entry.threads.add(choices[2]);
      if (labels.pid === labels.tid) entry.name = name;
    });
  });

  const heaviest = [...entries.values()].filter(({ kind, threads }) => kind === 2 || threads.size > 1).sort((a, b) => b.weight - a.weight);
  const listed = heaviest.filter((entry, at) => at < MOST_THREADS_LISTED || entry.choice === chosen);
  const text = ({ kind, name, labels, threads }) =>
    [`${name} × ${threads.size}`, `process ${labels.pid}, ${name}`, `${name} ${labels.tid}`][kind];
  const groups = ["Threads of one name", "Processes", "Threads"].map((label, kind) => {
    const group = Object.assign(document.createElement("optgroup"), { label });
    group.append(...listed.filter((entry) => entry.kind === kind).map((entry) => new Option(`${text(entry)} (${percent(entry.weight, total)})`, entry.choice)));
    return group;
  });
  element("thread").replaceChildren(new Option("All threads", ""), ...groups.filter((group) => group.children.length));
  element("thread").value = entries.has(chosen) ? chosen : "";
  return element("thread").value;
}
