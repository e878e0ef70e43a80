// Which boxes a query matches. Case matters once the query has a capital.

const REGEX_PATIENCE = 2000;

// Type arguments are hidden in the graph, so they count only for a query that has some.
function searchedTexts(profile, query) {
  const whole = /[<>]/.test(query);
  return profile.boxes.map(({ name, label }, key) => [profile.shownName(key), ...(name === label && !whole ? [] : [name])]);
}

function matchText(texts, query) {
  const fold = /[A-Z]/.test(query) ? (text) => text : (text) => text.toLowerCase();
  return texts.map((names) => names.some((name) => fold(name).includes(query)));
}

// It runs in a worker, which can be ended when an expression takes for ever.
function answerRegex({ data: { texts, pattern } }) {
  postMessage(texts.map((names) => names.some((name) => pattern.test(name))));
}

class Search {
  constructor(profile) {
    this.profile = profile;
    this.script = URL.createObjectURL(new Blob([`onmessage = ${answerRegex}`]));
    this.cancel = () => {};
  }

  // `done` gets { matches }, with a flag for each key or null, or else { failure }. A later query cancels it.
  run(query, isRegex, done) {
    this.cancel();
    if (!query || !isRegex) {
      done({ matches: query ? matchText(searchedTexts(this.profile, query), query) : null });
      return;
    }
    let pattern;
    try {
      pattern = new RegExp(query, /[A-Z]/.test(query.replace(/\\./g, "")) ? "" : "i");
    } catch {
      done({ failure: "Broken expression" });
      return;
    }
    const worker = new Worker(this.script), finish = (answer) => {
      this.cancel();
      done(answer);
    };
    const timer = setTimeout(finish, REGEX_PATIENCE, { failure: "This expression is too slow" });
    this.cancel = () => {
      clearTimeout(timer);
      worker.terminate();
    };
    worker.onmessage = ({ data: matches }) => finish({ matches });
    worker.onerror = () => finish({ failure: "This expression could not be run" });
    worker.postMessage({ texts: searchedTexts(this.profile, query), pattern });
    done({ failure: "Searching…" });
  }
}
