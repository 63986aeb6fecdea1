// Everything that the user has given this tab. It lives in memory alone, here and in the server's copy.

export const entries = new Map();
export const files = new Map();

// The entries under a slot that are no choices for its file: what is on show, and what waits or was carried.
const BOOKKEEPING = /^(page|show|earlier|carried|origin)(\/|$)/;
// Values typed over a file's own, which would be wrong in any other.
const EDITS = /^(cell|weight|value|design)\//;

const under = (prefix) =>
  [...entries].filter(([name]) => name.startsWith(prefix)).map(([name, value]) => [name.slice(prefix.length), value]);

function put(prefix, pairs) {
  for (const [name, value] of pairs) entries.set(prefix + name, value);
}

/** One entry, or all under a name that ends in a slash. */
export function forget(name) {
  if (!name.endsWith("/")) entries.delete(name);
  else for (const [rest] of under(name)) entries.delete(name + rest);
}

function move(from, to, wanted) {
  const pairs = under(from).filter(([name]) => wanted(name));
  for (const [name] of pairs) entries.delete(from + name);
  put(to, pairs);
  return pairs;
}

export async function fileOf(name, bytes) {
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const digest = Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("");
  const pasted = /^pasted_.*\.tsv$/.test(name) ? new TextDecoder().decode(bytes) : undefined;
  return { name, bytes, digest, pasted };
}

const likeness = (file) => `${file.name} ${file.pasted?.split("\n", 1) ?? ""}`;

/** Bring the choices made for the slot's earlier file over to this one, and have the page list them. */
export function carry(slot, wanted = (name) => !name.startsWith("cell/")) {
  put(`${slot}/carried/`, move(`${slot}/earlier/`, `${slot}/`, wanted));
}

/**
 * The very same bytes get their choices back. One of the same name, or a paste with the same header, is taken for a
 * corrected copy, and gets all but the edits. Whatever is left is offered.
 */
export function setFile(slot, file) {
  const old = files.get(slot);
  entries.delete(`refused/${slot}`);
  if (!file) {
    files.delete(slot);
    return forget(`${slot}/`);
  }
  files.set(slot, file);
  for (const name of ["page/", "show", "carried/"]) forget(`${slot}/${name}`);
  const isChoice = (name) => !BOOKKEEPING.test(name);
  if (old && under(`${slot}/`).some(([name]) => isChoice(name))) {
    forget(`${slot}/earlier/`);
    move(`${slot}/`, `${slot}/earlier/`, isChoice);
    put(`${slot}/origin/`, Object.entries({ name: old.name, digest: old.digest, likeness: likeness(old) }));
  }
  const origin = Object.fromEntries(under(`${slot}/origin/`));
  const [sameBytes, alike] = [origin.digest === file.digest, origin.likeness === likeness(file)];
  if (sameBytes && alike) move(`${slot}/earlier/`, `${slot}/`, () => true);
  else if (sameBytes || alike) carry(slot, (name) => sameBytes || !EDITS.test(name));
}

/** A function that puts a slot's file and entries back as they are now. */
export function snapshot(slot) {
  const [file, pairs] = [files.get(slot), under(`${slot}/`)];
  return () => {
    setFile(slot, null);
    if (file) files.set(slot, file);
    put(`${slot}/`, pairs);
  };
}

/** A value put back to the file's own is no entry, so that it follows the file if that is corrected. */
export function enter(name, value, inFile) {
  const slot = name.match(/^([\w-]+)\/sheet$/)?.[1];
  if (slot) {
    // Each worksheet has choices of its own. A correction names its sheet.
    const isOwn = (rest) => !BOOKKEEPING.test(rest) && !/^(sheet$|shelf\/|cell\/)/.test(rest);
    move(`${slot}/`, `${slot}/shelf/${entries.get(name) ?? ""}/`, isOwn);
    move(`${slot}/shelf/${value}/`, `${slot}/`, () => true);
    forget(`${slot}/page/`);
  }
  if (value === inFile) entries.delete(name);
  else entries.set(name, value);
}

export function refuseFile(slot, reason) {
  entries.set(`refused/${slot}`, reason);
}

const choices = () => [...entries].filter(([name]) => !/^refused\/|^[\w-]+\/(page\/|show$|origin\/|carried\/)/.test(name));
const signature = () => JSON.stringify([choices().sort(), [...files].map(([slot, file]) => slot + file.digest).sort()]);
let saved = "";

/** A function that marks the work, as it is now, saved. */
export function saving() {
  const now = signature();
  return () => (saved = now);
}

/** Whether closing the tab would lose something that is in no file. */
export function isUnsaved() {
  const made = [...files].some(([slot, file]) => file.pasted || file.made || slot.startsWith("element-"));
  return (choices().length > 0 || made) && signature() !== saved;
}
