// Everything that the user has given this tab. It lives in memory alone, and outlasts the server's copy.

export const entries = new Map();
export const files = new Map();

export function forget(prefix) {
  for (const name of entries.keys()) {
    if (name.startsWith(prefix)) entries.delete(name);
  }
}

const likeness = (file) => file && `${file.name} ${file.pasted?.split("\n", 1) ?? ""}`;

/** A file of the same name, or a paste with the same header, is a corrected copy: the choices made for it stand. */
export function setFile(slot, file) {
  if (!file || likeness(file) !== likeness(files.get(slot))) forget(`${slot}/`);
  forget(`${slot}/page/`);
  entries.delete(`refused/${slot}`);
  if (file) files.set(slot, file);
  else files.delete(slot);
}

export function refuseFile(slot, reason) {
  entries.set(`refused/${slot}`, reason);
}

/** Whether closing the tab would lose something that is in no file. */
export function holdsTyping() {
  const edits = [...entries.keys()].some((name) => /^(scheme\/weight|subjects\/value)\//.test(name));
  return edits || [...files.values()].some((file) => file.pasted);
}
