// What each control does. The server draws them, and names their actions in data attributes.

import "./cells.js";
import { choose, download, loadExample, paste, replace } from "./files.js";
import { follow, refresh, reveal, say, stop } from "./screen.js";
import { typeFor } from "./sliders.js";
import { carry, enter, entries, forget } from "./state.js";
import { chooseStudy, resumeStudy, saveStudy } from "./study.js";

const $ = (selector) => document.querySelector(selector);
// In milliseconds. Where each change means a refit, wait longer for the typing to end.
const PAUSE = { live: 60, refitting: 400 };

const ACTIONS = {
  choose,
  paste,
  download,
  example: loadExample,
  saveStudy,
  openStudy: chooseStudy,
  remove(slot) {
    replace(slot, null);
    refresh();
  },
  carry(slot) {
    carry(slot);
    refresh();
  },
  set(pairs, button) {
    for (const [name, value] of new URLSearchParams(pairs)) entries.set(name, value);
    location.hash = button.dataset.view;
  },
  forget(prefixes) {
    for (const prefix of prefixes.split(" ")) forget(prefix);
    refresh();
  },
  focus(selector) {
    const target = $(selector) ?? $("aside :is(button, input, select)");
    reveal(target);
    target.focus();
  },
  async copy(selector, button) {
    getSelection().selectAllChildren($(selector));
    try {
      await navigator.clipboard.writeText($(selector).textContent);
      button.textContent = "Copied";
    } catch {
      say("The command is selected. Press Ctrl-C to copy it.");
    }
  },
};

addEventListener("click", ({ target }) => {
  const button = target.closest("button");
  if (!button || button.ariaDisabled) return;
  if (button.matches(".disclosure")) button.ariaExpanded = button.ariaExpanded !== "true";
  if (button.name) {
    entries.set(button.name, button.value);
    refresh();
  }
  for (const [action, argument] of Object.entries(button.dataset)) ACTIONS[action]?.(argument, button);
});

$("#screen").addEventListener("input", ({ target }) => {
  if (target.id === "contents") return;
  withdrawUndo();
  const control = target.type === "range" ? typeFor(target) : target;
  enter(control.name, control.type === "checkbox" && !control.checked ? "" : control.value, control.dataset.inFile);
  if (target.type === "range") follow();
  else refresh(!["text", "textarea"].includes(target.type) ? 0 : target.closest(".live") ? PAUSE.live : PAUSE.refitting);
});

$("#stop").onclick = () => stop("Stopped. The result shown, if any, is from before your last change.");
$("#retry").onclick = () => refresh();
$("#dismiss").onclick = () => ($("#alert").hidden = true);

/** Once the user has moved on, putting an earlier file back would undo more than they expect. */
function withdrawUndo() {
  if (!$("#undo").hidden) $("#alert").hidden = true;
}

$(".masthead nav").onclick = withdrawUndo;

function openView() {
  const links = [...document.querySelectorAll(".masthead nav a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) link.ariaCurrent = link === current ? "page" : null;
  current.scrollIntoView({ block: "nearest", inline: "nearest" });
  document.title = `${current.textContent} · costgrade`;
  $("#screen").replaceChildren();
  scrollTo(0, 0);
  $("#summary").textContent = "";
  refresh();
}

await resumeStudy();
addEventListener("hashchange", openView);
openView();
