// Connects the page's events to the profile, the address and the actions.

import { act, closeToasts, showProfile, undo } from "./actions.js";
import * as address from "./address.js";
import { attempt, byId, refreshAfter } from "./live.js";
import * as profile from "./profile.js";
import "./reports.js";

const TYPING_PAUSE = 200;
let clickActed = false;

function onClick(event) {
  // The second half of a double click would land on whatever the first put under the pointer.
  if (event.detail > 1 && clickActed) return event.preventDefault();
  const control = event.target.closest("[data-action]");
  clickActed = Boolean(control);
  address.remember({ scrolled: scrollY });
  if (!control || (control.href && (event.ctrlKey || event.metaKey || event.shiftKey))) return;
  if (control.href || control.ariaDisabled === "true") event.preventDefault();
  if (control.ariaDisabled !== "true") act(control);
}

function onKey(event) {
  if (event.key === "Escape") closeToasts();
  if (event.target.matches("textarea, select, input:not([type=checkbox])")) return;
  if (event.repeat && event.key === "Enter") event.preventDefault();
  const commanded = event.ctrlKey || event.metaKey;
  if (event.key.toLowerCase() === (commanded ? "z" : "u")) undo();
}

function onInput({ target }) {
  if (target.id === "interests") address.changeProfile((before) => ({ ...before, interests: target.value }));
  else if ("addressed" in target.dataset) address.takeField(target);
  else return;
  closeToasts();
  byId("main").ariaBusy = "true";
  refreshAfter(target.options ? 0 : TYPING_PAUSE);
}

// The server rendered the page without the profile, so the browser cannot restore the place by itself.
async function onShow({ persisted }) {
  const scrolled = history.state?.scrolled;
  const isBlank = address.isSame(address.shownProfile(), profile.blank());
  showProfile();
  if (persisted || !isBlank || address.isPlan || document.querySelector("[data-poll]")) {
    let moved = false;
    for (const name of ["wheel", "touchmove", "keydown"]) addEventListener(name, () => (moved = true), { once: true });
    await attempt();
    if (scrolled && !moved) scrollTo(0, scrolled);
  }
}

// A key is in a cookie by now, and should not be left in the address to be copied or bookmarked.
address.set({ key: "" });
byId("sign-out")?.addEventListener("submit", profile.forgetLearners);

if (document.body.dataset.page !== "error") {
  document.addEventListener("click", onClick);
  document.addEventListener("keydown", onKey);
  document.addEventListener("input", onInput);
  document.addEventListener("scrollend", () => address.remember({ scrolled: scrollY }));
  document.querySelector("[role=search]:has([data-addressed])")?.addEventListener("submit", (event) => {
    event.preventDefault();
    refreshAfter(0);
  });
  addEventListener("pageshow", onShow);
  // On a slow connection, a choice can be made before this script arrives.
  for (const target of address.editedFields()) onInput({ target });
  profile.follow(() => {
    showProfile();
    refreshAfter(TYPING_PAUSE);
  });
}
