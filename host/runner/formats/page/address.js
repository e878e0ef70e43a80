// The view lives in the page's address, so that reloading, Back and a pasted link all restore it.

// Only what differs from `defaults` is written, and each value gets the type that it has there.
function readAddress(defaults) {
  const given = new URLSearchParams(location.hash.slice(1)), state = { ...defaults };
  for (const [name, usual] of Object.entries(defaults)) {
    const text = given.get(name);
    if (text === null) continue;
    state[name] = typeof usual === "boolean" ? text === "1" : typeof usual === "number" ? Math.trunc(Number(text)) || 0 : text;
  }
  return state;
}

function writeAddress(state, defaults, replaces) {
  const changed = Object.entries(state).filter(([name, value]) => value !== defaults[name]);
  const text = new URLSearchParams(changed.map(([name, value]) => [name, String(typeof value === "boolean" ? Number(value) : value)]));
  if (`${text}` !== location.hash.slice(1)) history[replaces ? "replaceState" : "pushState"](null, "", `#${text}`);
}
