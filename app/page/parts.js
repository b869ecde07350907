// Pieces that several views use.

import { button, dialog, h, percent } from "./dom.js";
import { category, colour, duration, sum, t } from "./format.js";
import { link, taskNames } from "./state.js";

export const panel = (title, ...children) =>
  h("section.panel", h("header", [title].flat().map((part, n) => (n ? part : h("h2", part)))), children);

export const empty = (why, ...more) => h(".empty", h("p", why), more);
export const note = (...text) => h("p.note", text);
export const dot = (name) => h("i.dot", { css: { "--colour": colour(name) } });
export const named = (name, label = category(name)) => h("span.named", { title: label }, dot(name), h("bdi", label));

export const figures = (...pairs) =>
  h("dl.figures", pairs.filter(Boolean).map(([name, value, more]) => h("div", h("dt", name), h("dd", value, more))));

export const facts = (...pairs) =>
  h("dl.facts", pairs.filter(([, value]) => value).map(([name, value]) => [h("dt", name), h("dd", value)]));

export const table = (head, body) =>
  h(".scroll", { tabindex: 0 },
    h("table",
      h("thead", h("tr", head.map((cell) => h("th", cell)))),
      h("tbody", body.map((row) => h("tr", row.map((cell) => h("td", cell)))))));

export function totals(parts, label = category) {
  const most = Math.max(1, ...parts.map((part) => part.seconds));
  return h("ul.totals", parts.map((part) =>
    h("li", { css: { "--colour": colour(part.name), "--share": percent(part.seconds / most) } },
      named(part.name, label(part.name)), h("b", duration(part.seconds)), h("i.bar"),
      (part.subtasks ?? []).map((sub) => h("small", h("bdi", sub.name), h("span", duration(sub.seconds)))))));
}

export function stack(parts, whole = sum(parts, (part) => part.seconds), label = category) {
  return h(".stack", parts.map(({ name, seconds }) =>
    h("i", { title: `${label(name)} ${duration(seconds)}`, css: { "--colour": colour(name), "flex-basis": percent(seconds / whole) } })));
}

export function added(parts) {
  const sums = new Map();
  for (const { name, seconds } of parts) sums.set(name, (sums.get(name) ?? 0) + seconds);
  return [...sums].map(([name, seconds]) => ({ name, seconds })).sort((a, b) => b.seconds - a.seconds);
}

export const choice = (label, options, chosen, choose) =>
  h(".choice", { role: "group", "aria-label": label }, options.map(([value, text]) =>
    button(text, () => choose(value), "", { "aria-pressed": String(value === chosen), "data-key": `${label}${value}` })));

export function heading(title, view, steps, ...more) {
  const step = (label, key, day, text) =>
    h("a.button", { href: link(view, { ...steps.params, day }), "aria-label": label, title: `${label} (${key})`, "data-shortcut": key }, text);
  return h(".heading",
    h("h1", title),
    steps && h("nav.steps",
      step(t("Earlier"), "[", steps.earlier, "‹"), step(t("Today"), "t", "today", t("Today")), step(t("Later"), "]", steps.later, "›")),
    more);
}

export const taskList = () => h("datalist", { id: "tasks" }, taskNames().map((value) => h("option", { value })));

export const taskInput = (label, props) =>
  h("input", { name: "task", list: "tasks", required: true, maxlength: 200, pattern: ".*\\S.*", autocomplete: "off", placeholder: label, "aria-label": label, ...props });

export function agreed(question, yes) {
  return new Promise((resolve) => {
    const box = dialog(h(".ask", h("p", question), h(".buttons",
      button(t("Cancel"), () => box.close(), "", { autofocus: true }), button(yes, () => box.close("yes"), ".danger"))));
    box.addEventListener("close", () => resolve(box.returnValue === "yes"));
  });
}

// `marks` are [text, class]. Where two overlap, the first wins.
export function marked(text, marks) {
  const lower = text.toLowerCase().length === text.length ? text.toLowerCase() : text;
  const kinds = new Array(text.length);
  for (const [snippet, kind] of marks.filter(([snippet]) => snippet).toReversed()) {
    const wanted = snippet.toLowerCase();
    for (let at = lower.indexOf(wanted); at >= 0; at = lower.indexOf(wanted, at + wanted.length))
      kinds.fill(kind, at, at + wanted.length);
  }
  const pieces = [];
  for (let start = 0, end = 1; end <= text.length; end++) {
    if (end < text.length && kinds[end] === kinds[start]) continue;
    pieces.push(kinds[start] ? h("mark", { class: kinds[start] }, text.slice(start, end)) : text.slice(start, end));
    start = end;
  }
  return pieces;
}
