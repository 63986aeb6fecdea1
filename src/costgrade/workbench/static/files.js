// Files in, by choosing, dropping, pasting or example, and files out.

import { explain, refresh, say, sayExpired, settled, view } from "./screen.js";
import { post } from "./session.js";
import { files, refuseFile, setFile } from "./state.js";

const $ = (selector) => document.querySelector(selector);
const MOST_BYTES = Number(document.body.dataset.mostBytes);

/** The bytes are taken now, so that saving the file again in Excel cannot change or break this copy. */
export async function take(slot, file, pasted) {
  if (file.size > MOST_BYTES) {
    const limit = `${MOST_BYTES / 2 ** 20} MB`;
    refuseFile(slot, `${file.name} is larger than the limit of ${limit}. Remove what is not needed.`);
  } else {
    try {
      setFile(slot, { name: file.name, bytes: await file.arrayBuffer(), pasted });
    } catch {
      refuseFile(slot, `${file.name} could not be read. Check that it is a file, and choose it again.`);
    }
  }
  refresh();
}

export function choose(slot) {
  const picker = $("#picker");
  picker.value = "";
  picker.onchange = () => picker.files.length && take(slot, picker.files[0]);
  picker.click();
}

function ask(dialog) {
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}

export const takeCells = (slot, text) => take(slot, new File([text], `pasted_${slot}.tsv`), text);

/** What was pasted before is there to be corrected. */
export async function paste(slot) {
  const box = $("#paste textarea");
  box.value = files.get(slot)?.pasted ?? "";
  if (await ask($("#paste"))) takeCells(slot, box.value);
}

export async function loadExample(slotsAndNames) {
  try {
    for (const [slot, name] of new URLSearchParams(slotsAndNames)) {
      setFile(slot, { name, bytes: await (await fetch(`/assets/${name}`)).arrayBuffer() });
    }
    refresh();
  } catch (error) {
    say(explain(error));
  }
}

export async function download(which) {
  // The file and its warning must be those of the result on the screen.
  const from = view();
  if (!(await settled())) return say("The result is from before your last change.", { retry: true });
  if (view() !== from) return;
  const button = $(`[data-download=${which}]`);
  if (!button || button.ariaBusy) return;
  const { name, warning } = button.dataset;
  $("#confirm-text").textContent = warning;
  if (warning && !(await ask($("#confirm")))) return;
  button.ariaBusy = true;
  try {
    const link = document.createElement("a");
    link.href = URL.createObjectURL(await (await post(`/views/${from}/${which}`, null, sayExpired)).blob());
    link.download = name;
    link.click();
    setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
  } catch (error) {
    say(explain(error));
  } finally {
    button.ariaBusy = null;
  }
}

/** The slot under the pointer or, if the view has one that is plainly meant, that one. */
function slotAt(target) {
  const slots = document.querySelectorAll("aside > [data-slot], .dropzone");
  return target.closest?.("[data-slot]") ?? (slots.length === 1 ? slots[0] : null);
}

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

addEventListener("drop", (event) => {
  const [slot, [file]] = [slotAt(event.target), event.dataTransfer.files];
  if (!file) return;
  event.preventDefault();
  light(null);
  if (slot) take(slot.dataset.slot, file);
  else say("Drop the file on the box that it belongs in.");
});

addEventListener("paste", (event) => {
  const text = event.clipboardData.getData("text/plain");
  if ($(".dropzone") && !$("dialog[open]") && text.includes("\t")) takeCells("table", text);
});
