// A slider is another way to type in the box above it.

function scale(slider) {
  const byRatio = "byRatio" in slider.dataset;
  const [to, from] = byRatio ? [Math.log, Math.exp] : [Number, Number];
  const [low, high] = [to(slider.dataset.low), to(slider.dataset.high)];
  const step = (high - low) / slider.max;
  return {
    position: (value) => (to(value) - low) / step,
    value: (position) => from(low + step * position),
  };
}

const boxOf = (slider) => slider.closest(".dial").querySelector("[type=text]");

/** Write a slider's value in its box, with no more digits than a step needs, and give that box. */
export function typeFor(slider) {
  const { value } = scale(slider);
  const [here, next] = [value(slider.valueAsNumber), value(slider.valueAsNumber + 1)];
  const power = Math.floor(Math.log10(next - here));
  const box = boxOf(slider);
  const rounded = Number((Math.round(here / 10 ** power) * 10 ** power).toPrecision(12));
  const { least = -Infinity, mark = ".", sign = "" } = slider.dataset;
  box.value = `${Math.max(rounded, least)}${sign}`.replace(".", mark);
  slider.ariaValueText = box.value;
  return box;
}

export function placeSliders() {
  for (const slider of document.querySelectorAll(".dial [type=range]")) {
    const text = boxOf(slider).value;
    const position = scale(slider).position(slider.dataset.at ?? NaN);
    slider.ariaValueText = text;
    if (slider !== document.activeElement) slider.value = Number.isFinite(position) ? position : 0;
  }
}
