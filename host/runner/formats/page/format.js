// Numbers and names as text. Names reach the page only as textContent, as a value or on a canvas.

/** @type {(id: string) => any} */
const element = (id) => document.getElementById(id);

const count = (number) => number.toLocaleString("en-US", { maximumFractionDigits: 0 });
const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(part * 10 < whole ? 2 : 1)}%`;

function duration(nanoseconds) {
  const power = Math.min(3, Math.max(0, Math.floor(Math.log10(nanoseconds) / 3)));
  return `${(nanoseconds / 1000 ** power).toLocaleString("en-US", { maximumFractionDigits: 2 })} ${["ns", "µs", "ms", "s"][power]}`;
}

// First for numbers of samples, then by the event's PH_UNIT_ value.
const AMOUNTS = [(weight) => plural(weight, "sample"), (weight) => plural(weight, "event"), duration, (weight) => plural(weight, "byte")];
const amount = (event, weight) => AMOUNTS[event.weightKind](weight);
const change = (event, weight) => `${weight < 0 ? "−" : "+"}${amount(event, Math.abs(weight))}`;

// "std::vector<int, std::allocator<int> >::push_back" becomes "std::vector<…>::push_back".
function withoutTypeArguments(name) {
  if (!name.includes("<")) return name;
  let short = "", depth = 0;
  for (let at = 0; at < name.length; at++) {
    if (name[at] === "<" && (depth || (/\w/.test(name[at - 1] ?? "") && !short.endsWith("operator")))) depth++;
    else if (depth && name[at] === ">") short += --depth ? "" : "<…>";
    else if (!depth) short += name[at];
  }
  return depth ? name : short;
}

// The first cell is the row's heading.
function tableRow(cells) {
  const row = document.createElement("tr");
  cells.forEach((text, at) => (row.appendChild(document.createElement(at ? "td" : "th")).textContent = text));
  return row;
}

function sizeCanvas(canvas, width, height) {
  Object.assign(canvas, { width: Math.round(width * devicePixelRatio), height: Math.round(height * devicePixelRatio) });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  return pen;
}
