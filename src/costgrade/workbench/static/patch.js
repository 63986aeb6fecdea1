// Bring the page into line with new HTML, keeping the elements that stay, and so the focus and scroll positions.

// Whether something is unfolded is the user's business.
const KEPT = new Set(["open", "aria-expanded"]);

/** `typedSince` says that the user has moved on since this HTML was asked for, so their values must stand. */
export function patch(target, html, typedSince) {
  const template = document.createElement("template");
  template.innerHTML = html;
  patchChildren(target, template.content, typedSince);
}

function identity(node) {
  if (!(node instanceof Element)) return node.nodeName;
  return `${node.nodeName} ${node.id || node.dataset.key || node.getAttribute("name") || node.classList[0] || ""}`;
}

function patchChildren(old, fresh, typedSince) {
  const waiting = Map.groupBy(old.childNodes, identity);
  const pairs = [...fresh.childNodes].map((node) => [waiting.get(identity(node))?.shift(), node]);
  for (const node of [...waiting.values()].flat()) node.remove();
  // Moving an element would take the focus from it, so text is what moves.
  let next = old.firstChild;
  for (const [kept, node] of pairs) {
    while (kept instanceof Element && next && !(next instanceof Element)) next = next.nextSibling;
    if (kept && kept === next) next = next.nextSibling;
    else old.insertBefore(kept ?? node, next);
    if (kept) patchNode(kept, node, typedSince);
  }
}

function patchNode(old, fresh, typedSince) {
  if (!(old instanceof Element)) {
    if (old.data !== fresh.data) old.data = fresh.data;
  } else if (old.matches(".report")) {
    if (!old.isEqualNode(fresh)) old.replaceWith(fresh);
  } else if (!fresh.hasAttribute("data-keep")) {
    const { value, checked } = old.matches("input, select, textarea") && typedSince ? old : fresh;
    patchAttributes(old, fresh);
    patchChildren(old, fresh, typedSince);
    if (old.matches("[type=checkbox]")) old.checked = checked;
    else if (old.matches("[type=text], select, textarea") && old.value !== value) old.value = value;
  } else if (old.querySelector(".welcome, .blocked")) {
    old.replaceChildren();
  }
}

function patchAttributes(old, fresh) {
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name) && !KEPT.has(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value && !KEPT.has(name)) old.setAttribute(name, value);
  }
}
