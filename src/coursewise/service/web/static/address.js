// What is looked at lives in the address, and the place on the page in its entry of the history.

import * as profile from "./profile.js";

const parameters = () => new URLSearchParams(location.search);
const fields = (name) => [...document.querySelectorAll(`[data-addressed]${name ? `[name=${name}]` : ""}`)];

export const remember = (facts) => history.replaceState({ ...history.state, ...facts }, "");
export const go = (address) => history.replaceState(history.state, "", address);

export function set(changes) {
  const address = new URL(location);
  for (const [name, values] of Object.entries(changes)) {
    address.searchParams.delete(name);
    for (const value of [values].flat().filter(Boolean)) address.searchParams.append(name, value);
  }
  if (address.href !== location.href) go(address);
}

// Another filter or search gives another list, which is shown from its start.
export function takeField({ name }) {
  const paging = name === "find" ? { found: "" } : { start: "", shown: "", ...(name === "q" && { after: "" }) };
  set({ [name]: fields(name).map((field) => field.value), ...paging });
}

const servedValue = (field) => field.defaultValue ?? (field.querySelector("[selected]") ?? field.options[0]).value;
export const editedFields = () => fields().filter((field) => field.value !== servedValue(field));

export function showFields() {
  for (const field of fields()) {
    const values = parameters().getAll(field.name);
    const offered = field.options ? [...field.options].map((option) => option.value) : values;
    field.value = values.find((value) => offered.includes(value)) ?? "";
  }
}

// A plan's address holds a profile, so that it gives the same plan anywhere. It is a copy of the visitor's own, unless
// the address arrived with another. That one is borrowed: it changes in the address alone.

export const isPlan = ["path", "term_plan"].includes(document.body.dataset.page);

function inAddress() {
  const lists = profile.LISTS.map((list) => [list, parameters().getAll(list)]);
  return { ...Object.fromEntries(lists), interests: parameters().get("interests") ?? "" };
}

export const isSame = (one, other) => JSON.stringify(one) === JSON.stringify(other);
export const isBorrowed = () => isPlan && history.state?.borrowed;
export const shownProfile = () => (isBorrowed() ? inAddress() : profile.read());
export const changeProfile = (edit) => (isBorrowed() ? set(edit(inAddress())) : profile.change(edit));

// Having no ticks is said too. Otherwise the address would be filled with those of whoever opens it.
export function holdProfile() {
  const shown = shownProfile();
  if (isPlan) set({ ...shown, ticks: isSame(shown, profile.blank()) ? "none" : "" });
}

if (isPlan && history.state?.borrowed === undefined) {
  const holdsOne = parameters().has("ticks") || !isSame(inAddress(), profile.blank());
  remember({ borrowed: holdsOne && !isSame(inAddress(), profile.read()) });
}
