// Ask the server for the screen, and show it, its progress, or what went wrong.

import { listSections } from "./contents.js";
import { patch } from "./patch.js";
import { Refusal, messages, post } from "./session.js";
import { placeSliders } from "./sliders.js";

const $ = (selector) => document.querySelector(selector);
const screen = $("#screen");
const EXPIRY = "Your session had expired. It has been started again, with your files and entries as they were.";
const UNREACHABLE = "The workbench is not answering. What you entered is kept: check that it is still running.";

let request = null;
let timer = 0;
let edits = 0;
let waiters = [];

export const view = () => $("nav [aria-current]").hash.slice(1);

export function say(message, { retry = false, undo } = {}) {
  $("#undo").hidden = !undo;
  $("#undo").onclick = () => {
    undo();
    $("#alert").hidden = true;
    refresh();
  };
  $("#alert span").textContent = message;
  $("#retry").hidden = !retry;
  $("#alert").hidden = false;
}

export const sayExpired = () => say(EXPIRY);
export const explain = (error) => (error instanceof Refusal ? error.message : UNREACHABLE);

/** Resolves when no work is left, with whether the screen shows what the user has entered. */
export function settled() {
  if (screen.dataset.state !== "working") return Promise.resolve(screen.dataset.state === "ready");
  return new Promise((resolve) => waiters.push(resolve));
}

function setState(state) {
  screen.dataset.state = state;
  screen.ariaBusy = state === "working";
  $("#working").hidden = state !== "working";
  if (state !== "working") for (const resolve of waiters.splice(0)) resolve(state === "ready");
}

function cancel() {
  clearTimeout(timer);
  request?.abort();
  request = null;
}

/** Work under way is dropped, so that its answer can never replace a newer one. */
export function refresh(delay = 0) {
  cancel();
  edits += 1;
  setState("working");
  timer = setTimeout(load, delay);
}

/** For a slider: work under way is shown, and then the latest position is asked for. */
export function follow() {
  if (request) edits += 1;
  else refresh();
}

export function stop(message) {
  cancel();
  setState("stale");
  say(message, { retry: true });
}

function showProgress({ task, done, total }) {
  if ($("#task").textContent !== task) $("#task").textContent = task;
  if (total > 1 && done) $("progress").value = done / total;
  else $("progress").removeAttribute("value");
}

/** Unfold whatever hides an element. */
export function reveal(element) {
  for (let parent = element?.parentElement; parent; parent = parent.parentElement) {
    if (parent.matches("details")) parent.open = true;
    if (parent.matches(".tree ul ul")) parent.parentElement.querySelector(".disclosure").ariaExpanded = true;
  }
}

function show({ html, summary }, typedSince) {
  const hadFocus = screen.contains(document.activeElement);
  const [problem, carrying] = [$("#problem")?.textContent, $(".carrying")?.textContent];
  // A half-typed number takes the result away for a moment, which must not lose the reader's place in it.
  screen.style.minHeight = `${scrollY + innerHeight - screen.offsetTop}px`;
  patch(screen, html, typedSince);
  if (!$(".live input[aria-invalid]")) screen.style.minHeight = "";
  placeSliders();
  listSections();
  if (hadFocus && !screen.contains(document.activeElement)) $("#stage").focus({ preventScroll: true });
  if ($("#problem")?.textContent !== problem) {
    reveal($("#problem"));
    const cell = $(".sheet [data-mark=error]");
    const sheet = cell?.closest(".sheet");
    reveal(cell);
    if (cell) sheet.scrollTo(cell.offsetLeft - sheet.clientWidth / 2, cell.offsetTop - sheet.clientHeight / 2);
  }
  if ($(".carrying")?.textContent !== carrying) $(".carrying")?.scrollIntoView({ block: "nearest" });
  if (summary !== undefined) $("#summary").textContent = summary;
}

async function load() {
  const { signal } = (request = new AbortController());
  const asked = edits;
  if (!$("#retry").hidden) $("#alert").hidden = true;
  showProgress({ task: "Working" });
  try {
    let finished = false;
    for await (const message of messages(await post(`/views/${view()}`, signal, sayExpired))) {
      if (signal.aborted) return;
      if (message.failure) throw new Refusal(message.failure);
      if (message.html) show(message, edits !== asked);
      else showProgress(message);
      finished = "summary" in message;
    }
    if (!finished) throw new Error("The answer was cut short.");
  } catch (error) {
    if (!signal.aborted) stop(explain(error));
  }
  if (signal.aborted) return;
  request = null;
  if (edits === asked) setState("ready");
  else load();
}
