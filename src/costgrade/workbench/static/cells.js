// Correct a cell where it stands: click it, or reach it with the arrow keys and press Enter.

import { refresh } from "./screen.js";
import { enter } from "./state.js";

// It lies over the cell, and outside the screen, so that a new screen cannot take it away.
const editor = document.querySelector("#cell-editor");
const STEPS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };
let editing = null;

function begin(cell) {
  cell.scrollIntoView({ block: "nearest", inline: "nearest" });
  const { left, top, width, height } = cell.getBoundingClientRect();
  const wide = Math.max(width, 110);
  Object.assign(editor.style, {
    left: `${Math.max(left + width - wide, 0) + scrollX}px`,
    top: `${top + scrollY}px`,
    width: `${wide}px`,
    height: `${height}px`,
  });
  editing = { cell, ...cell.dataset };
  Object.assign(editor, { hidden: false, value: editing.text, ariaLabel: `Cell ${editing.address}` });
  editor.focus({ preventScroll: true });
  editor.select();
}

function end(keep) {
  if (!editing) return;
  const { entry, text } = editing;
  editing = null;
  editor.hidden = true;
  if (!keep || editor.value === text) return;
  enter(entry, editor.value);
  refresh();
}

editor.onblur = () => end(true);
editor.onkeydown = (event) => {
  if (!["Enter", "Escape", "Tab"].includes(event.key) || event.isComposing) return;
  event.preventDefault();
  event.stopPropagation();
  const { cell } = editing;
  end(event.key !== "Escape");
  cell.focus();
};

addEventListener("click", ({ target }) => {
  const cell = target.closest("td[data-entry]");
  if (cell) begin(cell);
});

addEventListener("keydown", (event) => {
  const { target, key } = event;
  const cell = target.closest("td[data-entry]");
  if (target.matches(".sheet") && (key in STEPS || key === "Enter")) {
    (target.querySelector("td[data-mark=error]") ?? target.querySelector("td[data-entry]"))?.focus();
  } else if (cell && key in STEPS) {
    const [down, across] = STEPS[key];
    const next = cell.closest("tbody").rows[cell.parentElement.sectionRowIndex + down]?.cells[cell.cellIndex + across];
    if (next?.dataset.entry) next.focus();
  } else if (cell && (key === "Enter" || key === "F2")) {
    begin(cell);
  } else return;
  event.preventDefault();
});
