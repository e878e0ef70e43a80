// The colours of boxes. All are light, faded ones too, so that LABEL_INK has a contrast above 4.5:1 in both themes.

const LABEL_INK = "#1c2128";
// For each kind of box: its first hue, how far the hue spreads by name, its saturation and its lightness.
const PALETTE = {
  user: [16, 30, 90, 72], kernel: [95, 55, 42, 72], "off CPU": [200, 22, 72, 77], match: [292, 0, 75, 76],
  other: [218, 0, 12, 84], grew: [6, 0, 85, 72], shrank: [213, 0, 80, 72],
};

function colour(kind, shade = 0.5, strength = 1) {
  const [hue, spread, saturation, lightness] = PALETTE[kind];
  return `hsl(${hue + spread * shade} ${saturation * strength}% ${lightness + (1 - strength) * (86 - lightness)}%)`;
}

// A function has the same shade wherever it appears.
function shadeOf(name) {
  let hash = 0;
  for (let at = 0; at < name.length; at++) hash = Math.imul(hash ^ name.charCodeAt(at), 0x9e3779b1);
  return (hash >>> 24) / 255;
}

// With a base, the colour is at its strongest for a box that has doubled or halved.
function colourOf(profile, node, isMatch, isFaded) {
  const box = profile.describe(node.key), strength = isFaded ? 0.35 : 1;
  if (isMatch) return colour("match");
  if (profile.hasBase) {
    const share = Math.abs(node.weight - node.base) / Math.max(node.weight, node.base);
    return colour(node.weight > node.base ? "grew" : "shrank", 0, strength * Math.min(1, 2 * share));
  }
  if (box.thread || box.label[0] === "[") return colour("other");
  box.shade ??= shadeOf(box.name);
  return colour(2 * node.offCpu > node.weight ? "off CPU" : box.kernel ? "kernel" : "user", box.shade, strength);
}

function showLegend({ profile, root }) {
  const kinds = profile.hasBase ? ["grew", "shrank"] : root.offCpu ? ["user", "kernel", "off CPU"] : ["user", "kernel"];
  element("legend").replaceChildren(...kinds.flatMap((kind) => {
    const swatch = document.createElement("i");
    swatch.style.background = colour(kind);
    return [swatch, kind];
  }));
}
