// Requests to the server, which is sent whatever files it lacks first.

import { entries, fileOf, files, refuseFile } from "./state.js";

const EXPIRED = 410;
const TOO_LARGE = 413;
// The one thing that outlasts a reload. The work itself stays in the server's memory, and off the disk.
const TOKEN = "token";

let token = "";
let sent = new Map();
let syncing = Promise.resolve();

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function call(method, path, { headers, ...options } = {}) {
  const response = await fetch(path, { method, headers: { "X-Session": token, ...headers }, ...options });
  if (!response.ok) throw new Refusal(await response.text(), response.status);
  return response;
}

async function sendFile(slot, file) {
  sent.delete(slot);
  try {
    await call("PUT", `/files/${slot}`, { headers: nameHeader(file), body: file.bytes });
    sent.set(slot, file);
  } catch (error) {
    if (error.status !== TOO_LARGE) throw error;
    if (files.get(slot) === file) files.delete(slot);
    refuseFile(slot, error.message);
  }
}

/** If this page has a token already, the new session starts with that one's work. */
async function openSession() {
  token = await (await call("POST", "/session")).text();
  sessionStorage.setItem(TOKEN, token);
  sent = new Map();
}

/** Replace what the page has with what the server has, all at once. Gives the view that the server names. */
async function adopt(response) {
  const state = await response.json();
  const held = new Map();
  for (const [slot, name] of Object.entries(state.files)) {
    held.set(slot, await fileOf(name, await (await call("GET", `/files/${slot}`)).arrayBuffer()));
  }
  entries.clear();
  files.clear();
  for (const [name, value] of Object.entries(state.entries)) entries.set(name, value);
  for (const [slot, file] of held) files.set(slot, file);
  sent = held;
  return state.view;
}

/** Take up the work that this tab had before a reload, or before the user went to another page. */
export async function resume() {
  token = sessionStorage.getItem(TOKEN) ?? "";
  if (!token) return;
  await openSession();
  await adopt(await call("GET", "/session"));
}

const nameHeader = (file) => ({ "X-File-Name": encodeURIComponent(file.name.toWellFormed()) });
const entriesText = () => JSON.stringify(Object.fromEntries(entries));

export function openStudy(file) {
  const open = async () => {
    await sendFiles();
    return adopt(await call("PUT", "/study", { headers: nameHeader(file), body: file }));
  };
  return renewing(() => inTurn(open));
}

async function sendFiles() {
  if (!token) await openSession();
  for (const slot of sent.keys()) {
    if (files.has(slot)) continue;
    await call("DELETE", `/files/${slot}`);
    sent.delete(slot);
  }
  for (const [slot, file] of files) {
    if (sent.get(slot) !== file) await sendFile(slot, file);
  }
}

/** One at a time, so that an older file never lands after a newer one. */
const inTurn = (step) => (syncing = syncing.then(step, step));

/** If the server has let this tab go, `onExpiry` is told, and the tab is set up again. */
async function renewing(attempt, onExpiry) {
  const tried = token;
  try {
    return await attempt();
  } catch (error) {
    if (error.status !== EXPIRED) throw error;
    if (token === tried) token = "";
    onExpiry?.();
    return attempt();
  }
}

/** Post the entries. */
export function post(path, signal, onExpiry) {
  return renewing(async () => {
    await inTurn(sendFiles);
    return call("POST", path, { signal, body: entriesText() });
  }, onExpiry);
}

/** Each line of a response, as it arrives. */
export async function* messages(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let part = await reader.read(); !part.done; part = await reader.read()) {
    const lines = (rest + part.value).split("\n");
    rest = lines.pop();
    for (const line of lines) yield JSON.parse(line);
  }
}

setInterval(() => post("/session/stay").catch(() => {}), 5 * 60_000);

addEventListener("pagehide", () => {
  if (token) call("POST", "/session/leave", { keepalive: true, body: entriesText() }).catch(() => {});
});
