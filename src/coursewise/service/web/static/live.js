// Renders the page again on the server, and swaps in the parts marked data-live.

import { holdProfile, isBorrowed, shownProfile } from "./address.js";

const POLL = 1500;
export const all = (selector, root = document) => [...root.querySelectorAll(selector)];
export const byId = (id) => document.getElementById(id);
let underWay, timer, lastAttempt;

export async function post(address, body = {}, signal) {
  const headers = { "Content-Type": "application/json", "X-Coursewise": "1" };
  const response = await fetch(address, { method: "POST", headers, body: JSON.stringify(body), signal });
  // A conflict is a state, such as a refit under way, which the next refresh shows.
  if (!response.ok && response.status !== 409) throw response;
  return response.text();
}

function cancel() {
  clearTimeout(timer);
  underWay?.abort();
}

export function refreshAfter(pause) {
  cancel();
  timer = setTimeout(attempt, pause);
}

async function refresh() {
  cancel();
  underWay = new AbortController();
  holdProfile();
  const html = await post(location.href, shownProfile(), underWay.signal);
  const page = new DOMParser().parseFromString(html, "text/html");
  for (const fresh of all("[data-live]", page)) swap(byId(fresh.id), fresh);
  document.title = page.title;
  if (byId("borrowed")) byId("borrowed").hidden = !isBorrowed();
  if (document.querySelector("[data-poll]")) refreshAfter(POLL);
}

// Does `work` and refreshes. After a failure, `retry` goes on from the step that failed.
export async function attempt(work) {
  lastAttempt = work;
  byId("main").ariaBusy = "true";
  try {
    await work?.();
    lastAttempt = undefined;
    await refresh();
    byId("failed").hidden = true;
  } catch (error) {
    if (error.name === "AbortError") return;
    byId(error.status === 401 ? "ended" : "failed").hidden = false;
  }
  byId("main").ariaBusy = "false";
}

export const retry = () => attempt(lastAttempt);

// Where a control is, in terms that outlast a swap.
export function placeOf(control) {
  const region = control.closest("[data-live]");
  const { action, course } = control.dataset;
  const selector = action ? `[data-action=${action}]` : control.localName;
  const shown = region && all("[data-item]", region).length;
  return region && { region: region.id, selector, course, index: all(selector, region).indexOf(control), shown };
}

// The keyboard goes to the same control, or else to the one that has taken its place.
export function focusAt({ region, selector, course, index, shown }) {
  const peers = all(selector, byId(region));
  const firstNew = selector === "[data-action=more]" && all("[data-item]", byId(region))[shown];
  const same = course && peers.find((peer) => peer.dataset.course === course);
  const control = (firstNew && firstNew.querySelector("h3 a, input, button")) || same || peers[index] || peers.at(-1);
  // Never to a text field, where the key for Undo would be typed instead.
  (control || byId(region).querySelector("a, button") || byId("main")).focus({ preventScroll: true });
}

function swap(old, fresh) {
  for (const { id } of all("details[open]", old)) fresh.querySelector(`#${id}`)?.setAttribute("open", "");
  if (old.isEqualNode(fresh)) return;
  const focused = document.activeElement;
  const place = old !== focused && old.contains(focused) && placeOf(focused);
  const scrolled = old.scrollTop;
  old.replaceWith(fresh);
  if (place) fresh.scrollTop = scrolled;
  if (fresh.dataset.announce) byId("announcement").textContent = fresh.dataset.announce;
  if (place) focusAt(place);
}
