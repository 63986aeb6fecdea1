// Everything that the user has given this tab. It lives in memory alone, and outlasts the server's copy.

export const entries = new Map();
export const files = new Map();

export function forget(prefix, from = entries) {
  for (const name of from.keys()) {
    if (name.startsWith(prefix)) from.delete(name);
  }
}

const likeness = (file) => file && `${file.name} ${file.pasted?.split("\n", 1) ?? ""}`;

/** Entries belong to one file or sheet. Those of the one that is left wait here, in case it comes back. */
const shelved = new Map();

function swapEntries(slot, from, to) {
  shelved.set(`${slot}/${from}`, [...entries].filter(([name]) => name.startsWith(`${slot}/`)));
  forget(`${slot}/`);
  for (const [name, value] of shelved.get(`${slot}/${to}`) ?? []) entries.set(name, value);
}

/** A file of the same name, or a paste with the same header, is a corrected copy: the choices made for it stand. */
export function setFile(slot, file) {
  if (file) {
    swapEntries(slot, likeness(files.get(slot)), likeness(file));
    files.set(slot, file);
  } else {
    forget(`${slot}/`);
    forget(`${slot}/`, shelved);
    files.delete(slot);
  }
  forget(`${slot}/page/`);
  entries.delete(`refused/${slot}`);
}

/** A value put back to the file's own is no entry, so that it follows the file if that is corrected. */
export function enter(name, value, inFile) {
  const slot = name.match(/^(\w+)\/sheet$/)?.[1];
  if (slot) {
    const book = likeness(files.get(slot));
    swapEntries(slot, `${book}\n${entries.get(name) ?? ""}`, `${book}\n${value}`);
  }
  if (value === inFile) entries.delete(name);
  else entries.set(name, value);
}

export function refuseFile(slot, reason) {
  entries.set(`refused/${slot}`, reason);
}

/** Whether closing the tab would lose something that is in no file. */
export function holdsTyping() {
  const edits = [...entries.keys()].some((name) => /^(scheme\/weight|subjects\/value)\//.test(name));
  return edits || [...files.values()].some((file) => file.pasted);
}
