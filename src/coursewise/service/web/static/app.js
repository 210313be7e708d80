// Keeps a visitor's choices, posts them to the page's own address, and swaps in the parts marked data-live.

const { learner, dismissal } = document.body.dataset;
const STORAGE_KEY = `coursewise:${learner}`;
const MOST_IDS = 1000;
const TYPING_PAUSE = 200;
const blank = () => ({ taken: [], dismissed: [], interests: "" });
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const byId = (id) => document.getElementById(id);

// `kept` outlasts the page, and `passing` does not.
let kept = blank();
const passing = { where: {}, find: "", pages: 1 };
let underWay, timer, lastDismissed, lastAttempt;

function withStorage(use) {
  try {
    // A known learner may be at a shared computer, so their choices end with the tab.
    use(learner ? sessionStorage : localStorage);
  } catch {
    // A frame may be denied storage. The choices then last as long as the page.
  }
}

async function post(address, body, signal) {
  const headers = { "Content-Type": "application/json", "X-Coursewise": "1" };
  const response = await fetch(address, { method: "POST", headers, body: JSON.stringify(body), signal });
  // A conflict is a state, such as a refit under way, which the next refresh shows.
  if (!response.ok && response.status !== 409) throw response;
  return response.text();
}

async function refresh() {
  clearTimeout(timer);
  underWay?.abort();
  underWay = new AbortController();
  withStorage((storage) => storage.setItem(STORAGE_KEY, JSON.stringify(kept)));
  const html = await post(location.href, { ...kept, ...passing }, underWay.signal);
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const fresh of all("[data-live]", page)) swap(byId(fresh.id), fresh);
  if (document.querySelector("[data-poll]")) timer = setTimeout(attempt, 1500, refresh);
}

// The keyboard stays on the same control, or else on the one that has taken its place.
function swap(old, fresh) {
  if (old.isEqualNode(fresh)) return;
  const focused = old.contains(document.activeElement) && document.activeElement;
  const selector = focused?.dataset?.action ? `${focused.localName}[data-action=${focused.dataset.action}]` : "a";
  const place = focused && all(selector, old).indexOf(focused);
  const shown = all(".cards > li", old).length;
  old.replaceWith(fresh);
  if (fresh.dataset.announce) byId("announcement").textContent = fresh.dataset.announce;
  if (!focused) return;
  const peers = all(selector, fresh);
  const same = focused.dataset.course && peers.find((peer) => peer.dataset.course === focused.dataset.course);
  const firstNew = focused.dataset.action === "more" && all(".cards h3 a", fresh)[shown];
  (firstNew || same || peers[place] || peers.at(-1) || byId("find") || byId("main")).focus({ preventScroll: true });
}

async function attempt(work) {
  lastAttempt = work;
  byId("main").ariaBusy = "true";
  try {
    await work();
    byId("failed").hidden = true;
  } catch (error) {
    if (error.name === "AbortError") return;
    byId(error.status === 401 ? "ended" : "failed").hidden = false;
  }
  byId("main").ariaBusy = "false";
}

function include(list, course, wanted) {
  kept[list] = [...kept[list].filter((one) => one !== course), ...(wanted ? [course] : [])].slice(-MOST_IDS);
}

async function setDismissed(course, wanted) {
  if (dismissal) await post(`${dismissal}&${new URLSearchParams({ course, undo: !wanted })}`, {});
  else include("dismissed", course, wanted);
  lastDismissed = course;
  byId("dismissed").hidden = !wanted;
}

function showChoices() {
  for (const field of all("[data-choice]")) field.value = { ...kept, ...passing }[field.dataset.choice];
  for (const filter of all("[data-filter]")) filter.value = passing.where[filter.dataset.filter] ?? "";
}

const actions = {
  tick: ({ course }) => include("taken", course, !kept.taken.includes(course)),
  dismiss: ({ course }) => setDismissed(course, true),
  undo: () => setDismissed(lastDismissed, false),
  more: () => (passing.pages += 1),
  post: ({ address }) => post(address, {}),
  unfilter() {
    passing.where = {};
    showChoices();
  },
  reset() {
    [kept, passing.find] = [blank(), ""];
    actions.unfilter();
  },
};

document.addEventListener("click", (event) => {
  const control = event.target.closest("[data-action]");
  if (!control || control.ariaDisabled === "true") return;
  if (control.dataset.action === "retry") return attempt(lastAttempt);
  byId("dismissed").hidden = true;
  attempt(async () => {
    await actions[control.dataset.action](control.dataset);
    lastAttempt = refresh;
    await refresh();
  });
});

document.addEventListener("input", ({ target }) => {
  const { choice, filter } = target.dataset;
  if (filter) passing.where[filter] = target.value;
  else if (choice) (choice in kept ? kept : passing)[choice] = target.value;
  else return;
  passing.pages = 1;
  byId("main").ariaBusy = "true";
  underWay?.abort();
  clearTimeout(timer);
  timer = setTimeout(attempt, filter ? 0 : TYPING_PAUSE, refresh);
});

// Also on coming back to a page, since the choices may have changed on another.
window.addEventListener("pageshow", ({ persisted }) => {
  withStorage((storage) => (kept = { ...blank(), ...JSON.parse(storage.getItem(STORAGE_KEY)) }));
  showChoices();
  const hasChoices = JSON.stringify(kept) !== JSON.stringify(blank());
  if (persisted || hasChoices || document.querySelector("[data-poll]")) attempt(refresh);
});

// The key is in a cookie by now, and should not be left in the address to be copied or bookmarked.
const address = new URL(location);
if (address.searchParams.has("key")) {
  address.searchParams.delete("key");
  history.replaceState(null, "", address);
}
