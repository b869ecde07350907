// What lies behind a selected range, and the two things that can be done to it.

import { append, post } from "./api.js";
import { button, form, h, toast } from "./dom.js";
import { clock, duration, iso, minuteOfDay, sum, t } from "./format.js";
import { added, agreed, dot, facts, note, taskInput, totals } from "./parts.js";
import { MINUTE, within, zonesOf } from "./ribbon.js";
import { screensIn } from "./screens.js";
import { app, user } from "./state.js";

const MAX_WINDOWS = 8;
const DAY = 1440 * MINUTE;

export function inspector(range, node, timeline, pieces, select) {
  const zoneAt = zonesOf(timeline), zones = { start: zoneAt(range.start), end: zoneAt(range.end - 1) };
  const inside = within(pieces, range), active = added(inside.filter((piece) => piece.name));
  const idle = sum(inside.filter((piece) => !piece.name), (piece) => piece.seconds);
  const bare = (Math.min(range.end, Date.parse(timeline.windows.at(-1).window_end)) - range.start) / 1000 - sum(inside, (piece) => piece.seconds);
  const stretches = within(timeline.windows.flatMap((window) => window.stretches)
    .map((stretch) => ({ ...stretch, start: Date.parse(stretch.start), end: Date.parse(stretch.end) })), range);
  const span = { user: user(), start: iso(range.start), end: iso(Math.min(range.end, Date.now())) };
  const [from, to] = [clock(range.start, zones.start), clock(range.end, zones.end)];

  const edge = (name, label, value) => h("input", { value, pattern: "([01]?\\d|2[0-4])[:：.][0-5]\\d", "aria-label": label, "data-key": name, onblur: move(name), onkeydown: (event) => event.key === "Enter" && event.target.blur() });
  const move = (name) => ({ target }) => {
    if (!target.value || target.value === target.defaultValue) return;
    const minute = (text) => minuteOfDay(text) || (name === "end" ? 1440 : 0);
    const shift = (time) => time - (time % MINUTE) + (minute(target.value) - minute(clock(time, zones[name]))) * MINUTE;
    const near = target.validity.valid ? shift(range[name]) : NaN;
    // Where the clocks change on the way, the first shift misses by that much.
    const missed = near && ((shift(near) - near + 1.5 * DAY) % DAY) - DAY / 2;
    const moved = { ...range, [name]: near + missed };
    if (moved.start < moved.end) return setTimeout(select, 0, moved); // once the focus has moved on
    target.value = target.defaultValue;
    toast(t("Write a time such as 09:30, with the start before the end."), true);
  };
  const label = async (fields, done) => {
    await append([{ type: "label", ...span, ...fields }]);
    await app.refresh();
    toast(done);
  };
  const forget = async () => {
    if (!(await agreed(t("Forget all that was recorded of {0} from {1} to {2}? It cannot be undone.", user(), from, to), t("Forget")))) return;
    await post("forget", span);
    select(null);
    await app.refresh();
    toast(t("Forgotten"));
  };

  return h("section.panel.inspector", { "aria-label": t("Selection") },
    h("header", h(".range", edge("start", t("From"), from), "–", edge("end", t("To"), to)),
      button("✕", () => select(null), ".quiet", { "aria-label": t("Close"), "data-shortcut": "Escape" })),
    totals(active),
    facts([t("Idle"), idle >= 1 && duration(idle)], [t("Not observed"), bare >= 1 && duration(bare)]),
    active.length > 0 && form(".inline", ({ task }) => label({ category_name: task.trim() }, t("Labelled as {0}", task.trim())),
      taskInput(t("This was really…")), h("button.primary", t("Relabel"))),
    h(".buttons",
      stretches.some(({ basis }) => basis === "label") && button(t("Remove my label"), () => label({ category_name: "removed", removed: true }, t("Label removed"))),
      button(t("Forget…"), forget, ".danger")),
    node?.row && prose(node.row),
    stretches.length > 0 && [h("h3", t("Windows")), windows(stretches)],
    h("h3", t("Screens")),
    range.end - range.start <= 10 * MINUTE ? screensIn(range, zones.start, timeline) : note(t("Select 10 minutes or less to see their text.")));
}

function prose(row) {
  const confidence = { high: t("high confidence"), medium: t("medium confidence"), low: t("low confidence") }[row.confidence];
  const author = row.method === "model" ? t("Written by {0}", row.model) : t("Written by rules");
  return [
    h("h3", t("Summary")),
    facts(
      [t("Done"), row.achievements?.length ? h("ul", row.achievements.map((text) => h("li", text))) : row.task_main || row.core_action],
      [t("Order"), row.task_chain], [t("Context"), row.context], [t("Change"), row.content_change],
      [t("Progress"), row.key_output || row.key_progress || row.progress], [t("Blockers"), row.blockers],
      [t("Next"), row.next_direction || row.next_step || row.next_intent]),
    note([author, confidence, row.provisional && t("waiting for the model")].filter(Boolean).join(" · ")),
  ];
}

function windows(stretches) {
  const why = { label: t("your label"), learned: t("learned from your labels"), model: t("the model"), directory: t("a task’s words"),
    inferred: t("the work around it"), catalogue: t("the kind of app"), app: t("the app’s name") };
  const things = added(stretches.map((s) => ({ name: JSON.stringify([s.app, s.title, s.category_name, s.basis]), seconds: s.seconds })));
  return h("ul.windows", things.slice(0, MAX_WINDOWS).map(({ name, seconds }) => {
    const [appName, title, task, basis] = JSON.parse(name);
    return h("li", dot(task), h("div", h("bdi", title || appName), h("small", h("bdi", appName), ` · ${t("by {0}", why[basis])}`)), h("b", duration(seconds)));
  }), things.length > MAX_WINDOWS && h("li.note", t("and {0} more", things.length - MAX_WINDOWS)));
}
