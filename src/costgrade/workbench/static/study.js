// The study as a whole: saved as one file, opened again, and kept through a reload.

import { ask, offer, pick } from "./dialogs.js";
import { explain, say, sayExpired, view } from "./screen.js";
import { openStudy, post, resume } from "./session.js";
import { entries, files, isUnsaved, saving } from "./state.js";

const $ = (selector) => document.querySelector(selector);
const MOST_BYTES = Number(document.body.dataset.mostStudyBytes);
const LOST = "The workbench has stopped or let this tab go since it was last open. Open a saved study to carry on.";

let name = "";

export async function saveStudy() {
  if (!files.size) return say("There is nothing to save yet. Add a table first.");
  const box = $("#save input");
  box.value = name || [...files.values()][0].name.replace(/\.\w+$/, "");
  $("#save-files").textContent = [...new Set([...files.values()].map((file) => file.name))].join(", ");
  if (!(await ask($("#save")))) return;
  name = box.value.trim().replace(/\.costgrade$/i, "") || "study";
  try {
    const markSaved = saving();
    await offer(await post(`/study/${view()}`, null, sayExpired), `${name}.costgrade`);
    markSaved();
  } catch (error) {
    say(explain(error));
  }
}

export async function takeStudy(file) {
  if (file.size > MOST_BYTES) return say(`${file.name} is larger than the limit of ${MOST_BYTES / 2 ** 20} MB.`);
  if (isUnsaved() && !(await ask($("#unsaved")))) return;
  try {
    const opened = await openStudy(file);
    name = file.name.replace(/\.costgrade$/i, "");
    saving()();
    $("#alert").hidden = true;
    history.pushState(null, "", `#${opened}`);
    dispatchEvent(new HashChangeEvent("hashchange"));
  } catch (error) {
    say(explain(error));
  }
}

export const chooseStudy = () => pick(takeStudy, { accept: ".costgrade" });

export async function resumeStudy() {
  const work = sessionStorage.getItem("work");
  try {
    await resume();
  } catch {
    // The first screen fails in the same way, and says so.
  }
  if (work === "saved") saving()();
  if (work && !files.size && !entries.size) say(LOST);
}

addEventListener("pagehide", () => sessionStorage.setItem("work", isUnsaved() ? "unsaved" : files.size ? "saved" : ""));
addEventListener("beforeunload", (event) => isUnsaved() && event.preventDefault());
