// Builds elements. A string is always a text node, so no title can become markup.

export function h(spec, ...children) {
  const [tag, ...classes] = spec.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  const props = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(props)) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "css") for (const rule of Object.entries(value)) element.style.setProperty(...rule);
    else if (name === "class") element.className += ` ${value}`;
    else element.setAttribute(name, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const percent = (share) => `${100 * share}%`;

let toastTimer;

export function toast(text, bad = false) {
  const holder = document.getElementById("toast");
  fill(holder, h(bad ? "p.bad" : "p", { onclick: () => fill(holder) }, text));
  holder.togglePopover(false);
  holder.showPopover(); // anew, to be above any dialog
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(holder), bad ? 15000 : 5000);
}

// A handler that runs once at a time, and shows what goes wrong.
export function acting(work) {
  let busy = false;
  return async (event) => {
    event?.preventDefault();
    if (busy) return;
    const target = event?.currentTarget;
    busy = true;
    target?.setAttribute("aria-busy", "true");
    try {
      await work(event, target);
    } catch (error) {
      toast(error.message, true);
    } finally {
      busy = false;
      target?.removeAttribute("aria-busy");
    }
  };
}

export const button = (label, work, spec = "", props = {}) =>
  h(`button${spec}`, { type: "button", onclick: acting(work), ...props }, label);

export const form = (spec, submit, ...children) =>
  h(`form${spec}`, { onsubmit: acting((_, own) => submit(Object.fromEntries(new FormData(own)), own)) }, children);

export function keyed(key, element) {
  element.dataset.key = key;
  return element;
}

export const field = (label, control) => h("label.field", h("span", label), control);

export function dialog(...children) {
  const box = h("dialog", { onclose: () => box.remove() }, children);
  box.addEventListener("click", (event) => event.target === box && box.close());
  document.body.append(box);
  box.showModal();
  return box;
}

export function save(blob, name) {
  const link = h("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  URL.revokeObjectURL(link.href);
}
