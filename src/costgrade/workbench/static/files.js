// Files in, by choosing, dropping, pasting or example, and files out.

import { ask, offer, pick } from "./dialogs.js";
import { explain, refresh, say, sayExpired, settled, view } from "./screen.js";
import { post } from "./session.js";
import { entries, fileOf, files, refuseFile, setFile, snapshot } from "./state.js";
import { takeStudy } from "./study.js";

const $ = (selector) => document.querySelector(selector);
const MOST_BYTES = Number(document.body.dataset.mostBytes);

/** A slot whose name ends in a dash is one of many: that which has a file of this name, or else the first free one. */
function numbered(slot, name) {
  if (!slot.endsWith("-")) return slot;
  for (const [held, file] of files) {
    if (held.startsWith(slot) && file.name === name) return held;
  }
  let number = 1;
  while (files.has(slot + number)) number += 1;
  return slot + number;
}

/** Put a file in a slot, or with none empty it. Whatever is lost by that can be had back. */
export function replace(slot, file) {
  const [old, restore] = [files.get(slot), snapshot(slot)];
  setFile(slot, file);
  if (!old || old.digest === file?.digest) return;
  const named = (each) => (each.pasted ? "the pasted cells" : each.name);
  const done = !file ? `Removed ${named(old)}.` : `Replaced ${named(old)}${old.name === file.name ? "" : ` with ${named(file)}`}.`;
  say(done, { undo: restore });
}

/** The bytes are taken now, so that saving the file again in Excel cannot change or break this copy. */
async function take(slot, file) {
  if (/\.costgrade$/i.test(file.name)) return takeStudy(file);
  if (file.size > MOST_BYTES) {
    const limit = `${MOST_BYTES / 2 ** 20} MB`;
    refuseFile(slot, `${file.name} is larger than the limit of ${limit}. Remove what is not needed.`);
  } else {
    try {
      const taken = await fileOf(file.name, await file.arrayBuffer());
      replace(numbered(slot, file.name), taken);
    } catch {
      refuseFile(slot, `${file.name} could not be read. Check that it is a file, and choose it again.`);
    }
  }
  refresh();
}

export const choose = (slot) => pick((file) => take(slot, file), { multiple: slot.endsWith("-") });

const takeCells = (slot, text) => take(slot, new File([text], `pasted_${slot}.tsv`));

/** What was pasted before is there to be corrected. */
export async function paste(slot) {
  const box = $("#paste textarea");
  box.value = files.get(slot)?.pasted ?? "";
  if (await ask($("#paste"))) takeCells(slot, box.value);
}

export async function loadExample(slotsAndNames, button) {
  try {
    for (const [slot, name] of new URLSearchParams(slotsAndNames)) {
      replace(numbered(slot, name), await fileOf(name, await (await fetch(`/assets/${name}`)).arrayBuffer()));
    }
    for (const [name, value] of new URLSearchParams(button.dataset.entries)) entries.set(name, value);
    refresh();
  } catch (error) {
    say(explain(error));
  }
}

/** Save one of the screen's files or, if its button names a slot and a view, put it there and go to that view. */
export async function download(which, pressed) {
  // The file and its warning must be those of the result on the screen.
  const [from, { into, view: destination }] = [view(), pressed.dataset];
  if (!(await settled())) return say("The result is from before your last change.", { retry: true });
  if (view() !== from) return;
  const button = pressed.isConnected ? pressed : $(`[data-download=${which}]`);
  if (!button || button.ariaBusy) return;
  const { name, warning } = button.dataset;
  $("#confirm-text").textContent = warning;
  if (warning && !into && !(await ask($("#confirm")))) return;
  button.ariaBusy = true;
  try {
    const response = await post(`/views/${from}/${which}`, null, sayExpired);
    if (!into) return await offer(response, name);
    replace(numbered(into, name), { ...(await fileOf(name, await response.arrayBuffer())), made: true });
    if (destination === from) refresh();
    else location.hash = destination;
  } catch (error) {
    say(explain(error));
  } finally {
    button.ariaBusy = null;
  }
}

/** The slot under the pointer or, on a page that asks for one file and has none, that one. */
const slotAt = (target) => target.closest?.("[data-slot]") ?? $(".dropzone");

function light(slot) {
  $("[data-over]")?.removeAttribute("data-over");
  slot?.setAttribute("data-over", "");
}

addEventListener("dragover", (event) => {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  light(slotAt(event.target));
});

addEventListener("dragleave", () => light(null));

addEventListener("drop", async (event) => {
  const [slot, dropped] = [slotAt(event.target)?.dataset.slot, [...event.dataTransfer.files]];
  if (!dropped.length) return;
  event.preventDefault();
  light(null);
  if (/\.costgrade$/i.test(dropped[0].name)) return takeStudy(dropped[0]);
  if (!slot) return say("Drop the file on the box that it belongs in.");
  if (dropped.length > 1 && !slot.endsWith("-")) return say("This box takes one file. Drop each on its own box.");
  for (const file of dropped) await take(slot, file);
});

// Several rows of cells are a whole table, wherever they are pasted, and take the place of the last one.
addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain");
  if (!text.includes("\t") || !text.trim().includes("\n")) return;
  const slot = (event.target.closest?.("[data-slot]") ?? $(".view"))?.dataset.pastes;
  if ($("#paste[open]")) $("#paste textarea").value = text;
  else if (slot && !$("dialog[open]")) takeCells(slot, text);
  else return;
  event.preventDefault();
});
