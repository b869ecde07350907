// Carries what a person was doing over to the elements that replace the old ones.

const PARTS = "a, button, input, select, textarea, summary, [tabindex], aside, .inspector, blockquote";

export const changed = (field) => (field.matches("select") ? field.selectedIndex > 0 : field.value !== field.defaultValue);

// A part is known by the nearest `data-key`, and by what it is called under that.
function partsOf(holder) {
  const parts = new Map();
  for (const part of holder.querySelectorAll(PARTS)) {
    const keyed = part.closest("[data-key]");
    const called = part.name || part.ariaLabel || (part.matches("a, button") && part.textContent);
    let name = JSON.stringify([keyed?.dataset.key, part.tagName, keyed !== part && called]);
    while (parts.has(name)) name += "+";
    parts.set(name, part);
  }
  return parts;
}

// A form that is being sent starts afresh.
const unsent = (part) => part.matches("form:not([aria-busy]) :is(input:not([type=checkbox]), textarea, select)") && changed(part);

export const holdsUnsent = (holder) => [...holder.querySelectorAll(PARTS)].some(unsent);

export function redraw(holder, draw, samePlace = true) {
  const focused = document.activeElement;
  const before = [...partsOf(holder)].map(([name, old]) => ({ name, old, top: old.scrollTop, typed: unsent(old) }));
  draw();
  const parts = partsOf(holder);
  for (const { name, old, top, typed } of before) {
    const part = parts.get(name);
    if (!part || part === old) continue;
    if (samePlace && typed) part.value = old.value;
    if (samePlace && top) part.scrollTop = top;
    if (samePlace && part.matches("summary")) part.parentElement.open = old.parentElement.open;
    if (old !== focused) continue;
    part.focus({ preventScroll: true });
    if (old.selectionStart != null) part.setSelectionRange(old.selectionStart, old.selectionEnd);
  }
}
