// What is told of one box: the tooltip, and its whole name at the foot of the page.

function costLines(tree, event, node) {
  const share = (label, weight, whole = tree.root.weight) => [label, amount(event, weight), percent(weight, whole)];
  const lines = [share(tree.inverted && node.depth === 1 ? "Self" : "Total", node.weight)];
  if (!tree.inverted) lines.push(share("Self", Math.max(0, tree.childrenOf(node).reduce((left, child) => left - child.weight, node.weight))));
  if (node.offCpu) lines.push(share("Off CPU", node.offCpu));
  if (tree.profile.hasBase) lines.push(share("Base", node.base, tree.root.base), ["Change", change(event, node.weight - node.base), ""]);
  if (event.weightKind !== WEIGHT_SAMPLES) lines.push(["Samples", count(node.samples), ""]);
  return lines;
}

function fillTooltip(tree, event, node) {
  const box = tree.profile.describe(node.key);
  element("tooltip-name").textContent = box.label;
  element("tooltip-where").textContent = [...box.modules].slice(0, 3).concat(box.inlined ? ["inlined"] : []).join(" · ");
  element("tooltip-costs").replaceChildren(...costLines(tree, event, node).map(tableRow));
}

function moveTooltip({ clientX, clientY }) {
  const tooltip = element("tooltip"), gap = 14, { offsetWidth: width, offsetHeight: height } = tooltip;
  tooltip.style.left = `${Math.max(0, Math.min(clientX + gap, innerWidth - width - gap))}px`;
  tooltip.style.top = `${Math.max(0, clientY + gap + height < innerHeight ? clientY + gap : clientY - gap - height)}px`;
}

function showName(profile, key) {
  element("whole-name").value = key === NO_KEY ? "" : profile.describe(key).label;
  element("copy").disabled = key === NO_KEY;
}

// It stays selected, so that Ctrl-C works where the page may not write to the clipboard.
function copyName() {
  element("whole-name").select();
  navigator.clipboard?.writeText(element("whole-name").value).catch(() => {});
}
