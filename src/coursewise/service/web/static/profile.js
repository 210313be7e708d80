// What the visitor has ticked and typed. It lives in the browser, and every tab has the same.

export const LISTS = ["taken", "taking", "waived", "dismissed"];
export const blank = () => ({ ...Object.fromEntries(LISTS.map((list) => [list, []])), interests: "" });

const { learner } = document.body.dataset;
// Services under different path prefixes of one host share its storage.
const KEY = `coursewise:${new URL("..", import.meta.url).pathname.slice(1)}${learner}`;

// A frame on another site may be denied storage and channels.
function ifAllowed(work) {
  try {
    return work();
  } catch {
    return null;
  }
}

// A frame keeps its name from one page to the next, so the name can stand in for storage.
const inFrameName = {
  getItem: (key) => JSON.parse(window.name)[key],
  setItem: (key, value) => (window.name = JSON.stringify({ [key]: value })),
};

// A known learner may be at a shared computer, so their profile ends with the last of their tabs.
const storage = ifAllowed(() => (learner ? sessionStorage : localStorage)) ?? inFrameName;
const channel = ifAllowed(() => new BroadcastChannel(KEY));
let held = { ...blank(), at: 0 };

function newest() {
  const stored = ifAllowed(() => JSON.parse(storage.getItem(KEY)));
  if (stored && (stored.at ?? 0) >= held.at) held = { ...blank(), at: 0, ...stored };
  return held;
}

function keep(stamped) {
  held = stamped;
  ifAllowed(() => storage.setItem(KEY, JSON.stringify(held)));
}

export function read() {
  const profile = newest();
  return Object.fromEntries(Object.keys(blank()).map((name) => [name, profile[name]]));
}

// `edit` gets the newest profile, so a change made in another tab is never lost.
export function change(edit) {
  keep({ ...edit(read()), at: Math.max(Date.now(), held.at + 1) });
  channel?.postMessage(held);
}

// Each tab announces its profile. The others take it if it is newer, and answer with their own if it is older.
export function follow(onChange) {
  channel?.addEventListener("message", ({ data }) => {
    if (data.at < held.at) return channel.postMessage(held);
    if (data.at === held.at) return;
    keep(data);
    onChange();
  });
  channel?.postMessage(newest());
}

export const forgetLearners = () => ifAllowed(() => sessionStorage.clear());
