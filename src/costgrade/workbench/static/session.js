// Requests to the server, which is sent whatever files it lacks first.

import { entries, files, refuseFile } from "./state.js";

const EXPIRED = 410;
const TOO_LARGE = 413;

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
    const headers = { "X-File-Name": encodeURIComponent(file.name.toWellFormed()) };
    await call("PUT", `/files/${slot}`, { headers, body: file.bytes });
    sent.set(slot, file);
  } catch (error) {
    if (error.status !== TOO_LARGE) throw error;
    if (files.get(slot) === file) files.delete(slot);
    refuseFile(slot, error.message);
  }
}

async function sendFiles() {
  if (!token) {
    token = await (await call("POST", "/session")).text();
    sent = new Map();
  }
  for (const slot of sent.keys()) {
    if (files.has(slot)) continue;
    await call("DELETE", `/files/${slot}`);
    sent.delete(slot);
  }
  for (const [slot, file] of files) {
    if (sent.get(slot) !== file) await sendFile(slot, file);
  }
}

/** Post the entries. If the server has let this tab go, `onExpiry` is told, and the tab is set up again. */
export async function post(path, signal, onExpiry) {
  const attempt = async () => {
    // One at a time, so that an older file never lands after a newer one.
    await (syncing = syncing.then(sendFiles, sendFiles));
    return call("POST", path, { signal, body: JSON.stringify(Object.fromEntries(entries)) });
  };
  const tried = token;
  try {
    return await attempt();
  } catch (error) {
    if (error.status !== EXPIRED) throw error;
    if (token === tried) token = "";
    onExpiry();
    return attempt();
  }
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

addEventListener("pagehide", () => {
  if (token) call("DELETE", "/session", { keepalive: true }).catch(() => {});
  token = "";
});
