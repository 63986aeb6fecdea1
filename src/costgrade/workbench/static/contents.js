// A menu of the report's sections, since a report runs to several screens.

const headings = () => [...document.querySelectorAll("#result .report h2")];

export function listSections() {
  const menu = document.querySelector("#contents");
  if (!menu) return;
  const names = ["Summary", ...headings().map((heading) => heading.textContent)];
  menu.hidden = names.length < 3;
  if (names.join() === [...menu.options].map((option) => option.text).join()) return;
  menu.replaceChildren(...names.map((name) => new Option(name)));
}

addEventListener("change", ({ target }) => {
  if (target.id !== "contents") return;
  if (target.selectedIndex) headings()[target.selectedIndex - 1].scrollIntoView();
  else document.querySelector("#result").scrollIntoView();
});

addEventListener("scroll", () => {
  const menu = document.querySelector("#contents");
  if (!menu || menu === document.activeElement) return;
  menu.selectedIndex = headings().filter((each) => each.getBoundingClientRect().top < innerHeight / 3).length;
});
