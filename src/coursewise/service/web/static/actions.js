// What each control with a data-action does. The page is refreshed afterwards.

import * as address from "./address.js";
import { all, attempt, byId, focusAt, placeOf, post, retry } from "./live.js";
import * as profile from "./profile.js";

const MOST_IDS = 1000;
const { dismissal } = document.body.dataset;
let lastChange;

export function showProfile() {
  const field = byId("interests");
  const { interests } = address.shownProfile();
  if (field && field.value !== interests) field.value = interests;
}

function offerUndo(change, control, reverse) {
  lastChange = { reverse, control, place: placeOf(control) };
  for (const words of all("[data-change]")) words.hidden = words.dataset.change !== change;
  byId("changed").hidden = false;
}

// Puts a course in one of the profile's lists, or with "" in none.
function move(spellings, to) {
  address.changeProfile((before) => {
    const lists = profile.LISTS.map((list) => {
      const others = before[list].filter((course) => !spellings.includes(course));
      return [list, [...others, ...(list === to ? [spellings[0]] : [])].slice(-MOST_IDS)];
    });
    return { ...before, ...Object.fromEntries(lists) };
  });
}

function mark(control) {
  const [to, spellings] = [control.dataset.list, JSON.parse(control.dataset.spellings)];
  const before = address.shownProfile();
  const from = profile.LISTS.find((list) => before[list].some((course) => spellings.includes(course))) ?? "";
  move(spellings, to);
  offerUndo(to || "removed", control, () => move(spellings, from));
}

// A learner's own dismissals go to their record. The profile is touched so that their other tabs refresh.
async function setDismissed(control, wanted) {
  if (!dismissal || address.isBorrowed()) return mark(control);
  const write = async (dismissed) => {
    await post(`${dismissal}&${new URLSearchParams({ course: control.dataset.course, undo: !dismissed })}`);
    profile.change((same) => same);
  };
  await write(wanted);
  offerUndo(wanted ? "dismissed" : "removed", control, () => write(!wanted));
}

function reset(control) {
  const replaceWith = (other) => {
    profile.change(() => other);
    showProfile();
  };
  const before = profile.read();
  replaceWith(profile.blank());
  offerUndo("reset", control, () => replaceWith(before));
}

function view({ href }) {
  address.go(href);
  address.showFields();
}

// Back does not take back a change to a plan, such as avoiding a course that it cannot do without, so Undo does.
function adjust(control) {
  const before = { href: location.href };
  view(control);
  if (address.isPlan) offerUndo("plan", control, () => view(before));
}

// The plan on the page goes into the address, so that the next one keeps as much of it as it can.
function replan(control) {
  adjust(control);
  address.set({ previous: all("[data-term]").map(({ dataset }) => `${dataset.course}=${dataset.term}`) });
}

const own = () => address.remember({ borrowed: false });

function adopt(control) {
  const [borrowed, before] = [address.shownProfile(), profile.read()];
  own();
  for (const list of profile.LISTS) for (const course of borrowed[list]) move([course], list);
  profile.change((mine) => ({ ...mine, interests: mine.interests || borrowed.interests }));
  offerUndo("adopted", control, () => {
    profile.change(() => before);
    address.remember({ borrowed: true });
    address.changeProfile(() => borrowed);
  });
}

const CHANGES = {
  tick: mark,
  waive: mark,
  remove: mark,
  dismiss: (control) => setDismissed(control, true),
  restore: (control) => setDismissed(control, false),
  post: ({ dataset }) => post(dataset.address),
  more: view,
  view: adjust,
  replan,
  reset,
  own,
  adopt,
};

export async function undo() {
  if (byId("changed").hidden) return;
  const { reverse, control, place } = lastChange;
  byId("changed").hidden = true;
  await attempt(reverse);
  if (place) focusAt(place);
  else control.focus();
}

// Where the clipboard is not allowed, as in most frames, the link is left selected for the visitor to copy.
async function share({ href }) {
  const field = byId("sharing").querySelector("input");
  field.value = href;
  byId("copied").hidden = true;
  byId("sharing").hidden = false;
  try {
    await navigator.clipboard.writeText(href);
    byId("copied").hidden = false;
  } catch {
    field.focus();
    field.select();
  }
}

export function closeToasts() {
  byId("changed").hidden = byId("sharing").hidden = true;
}

export function act(control) {
  const { action } = control.dataset;
  if (action === "undo") return undo();
  if (action === "retry") return retry();
  closeToasts();
  if (action === "close") return;
  if (action === "share") return share(control);
  // It waits for the swap that replaces it, however slow the line.
  if (control.closest("[data-live]")) control.ariaDisabled = "true";
  return attempt(() => CHANGES[action](control));
}
