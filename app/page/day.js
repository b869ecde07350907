// The day: a strip of all of it, rows that open from hours down to 2 minutes, and the stand-up.

import { get } from "./api.js";
import { button, fill, h, toast } from "./dom.js";
import { addDays, category, clock, dayName, duration, sum, t } from "./format.js";
import { inspector } from "./inspector.js";
import { added, choice, empty, figures, heading, named, note, panel, totals } from "./parts.js";
import { redraw } from "./redraw.js";
import { HOUR, MINUTE, hourOf, overview, piecesOf, ribbon, within, zonesOf } from "./ribbon.js";
import { app, go, link, user } from "./state.js";

const LENGTHS = [HOUR, 10 * MINUTE, 2 * MINUTE];
let seen = {};

export async function day(params) {
  let timeline = await get("day", { user: user(), day: params.day });
  const earlier = !params.day && !timeline.windows.length && timeline.latest_day;
  if (earlier) timeline = await get("day", { user: user(), day: timeline.latest_day });
  const { report } = timeline, date = report.first_day;
  const zones = [...new Set(timeline.windows.map((row) => row.timezone))];
  if (seen.key !== user() + date) seen = { key: user() + date, zoom: seen.zoom ?? 0, toggled: new Set() };
  if (params.at && seen.at !== params.at) reveal(timeline, (seen.at = params.at));
  return [
    heading(dayName(date, { weekday: "long", day: "numeric", month: "long", year: "numeric" }), "day",
      { earlier: addDays(date, -1), later: addDays(date, 1) },
      datePicker(date),
      h("span.note", earlier && `${t("Nothing yet today, so this is the latest day.")} `, zones.join(" → ") || report.timezone)),
    timeline.windows.length ? filled(timeline) : [nothing(date, timeline), byHand(report)],
  ];
}

// Each typed digit changes the date, so typing counts only at Enter or on leaving.
function datePicker(value) {
  let typed = false;
  const pick = ({ target }) => {
    if (target.value !== target.defaultValue && target.value >= "2000") go("day", { day: (target.defaultValue = target.value) });
  };
  return h("input", { type: "date", value, min: "2000-01-01", "aria-label": t("Day"), "data-key": "date", onblur: pick,
    onpointerdown: () => (typed = false), onkeydown: (event) => (event.key === "Enter" ? pick(event) : (typed = event.key !== " ")),
    onchange: (event) => typed || pick(event) });
}

function reveal(timeline, time) {
  for (let nodes = tree(timeline), node; (node = nodes.find(({ start, end }) => start <= time && time < end)); nodes = node.children) {
    seen.toggled[node.depth < seen.zoom ? "delete" : "add"](`${node.depth}-${node.start}`);
    seen.selected = { start: node.start, end: node.end };
  }
}

export function nothing(first, { today, latest_day }, view = "day") {
  const { state, detail } = app.capture.capture, own = user() === app.me.user;
  let why = t("Nothing was observed. The desktop was off, asleep or paused, or the time was forgotten.");
  if (first > today) why = t("This is in the future.");
  else if (own && (first === today || !latest_day))
    why = {
      recording: t("Capture is running. The first summary comes within two minutes."),
      paused: t("Capture is paused. Resume it under Status."),
      unavailable: t("Capture cannot see this desktop: {0}", detail),
      stopped: t("Capture is not running. Start it with “deskstream up”, or load history with “deskstream ingest”."),
    }[state];
  return empty(why, latest_day && h("a.button", { href: link(view, { day: latest_day }) }, t("Go to {0}", dayName(latest_day))));
}

export const byHand = ({ manual }) => manual.length > 0 && panel(t("Entered by hand"), totals(manual));

function filled(timeline) {
  const { report } = timeline, zoneAt = zonesOf(timeline), pieces = piecesOf(timeline), hours = tree(timeline);
  const span = { start: hours[0].start, end: Math.max(...hours.map((hour) => hour.end)) };
  const root = h(".day"), local = (time) => clock(time, zoneAt(Date.parse(time)));
  const select = (range) => ((seen.selected = range), redraw(root, draw));
  const zoomTo = (zoom) => ((seen.zoom = Math.min(2, Math.max(0, zoom))), seen.toggled.clear(), redraw(root, draw));

  function rows(nodes, depth) {
    return nodes.map((node, number) => {
      const key = `${depth}-${node.start}`, open = depth < seen.zoom !== seen.toggled.has(key) && node.children.length > 0;
      const own = within(pieces, node), active = added(own.filter((piece) => piece.name));
      const chosen = seen.selected?.start === node.start && seen.selected.end === node.end;
      const gap = number ? node.start - nodes[number - 1].end : 0;
      const onclick = ({ shiftKey }) => {
        const old = seen.selected;
        if (shiftKey && old) return select({ start: Math.min(old.start, node.start), end: Math.max(old.end, node.end) });
        if (chosen || !open) seen.toggled.delete(key) || seen.toggled.add(key);
        select({ start: node.start, end: node.end });
      };
      return [
        gap > 0 && h(".gap", { class: `depth${depth}` }, t("Not observed for {0}", duration(gap / 1000))),
        h("button.row", { type: "button", class: `depth${depth}`, onclick, "data-key": key, "aria-current": chosen && "true",
            "aria-expanded": node.children.length > 0 && String(open) },
          h("time", clock(node.start, node.zone)),
          h(".what", h("bdi.gist", gist(node, active)), ribbon(pieces, node, zoneAt),
            !depth && h(".shares", active.slice(0, 4).map(({ name, seconds }) => h("span", named(name), duration(seconds))))),
          h("b", active.length > 0 && duration(sum(active, (part) => part.seconds)))),
        open && rows(node.children, depth + 1),
      ];
    });
  }

  function draw() {
    const nodes = hours.flatMap((hour) => [hour, ...hour.children.flatMap((ten) => [ten, ...ten.children])]);
    const node = seen.selected && nodes.find(({ start, end }) => start === seen.selected.start && end === seen.selected.end);
    const observed = { start: Math.min(...pieces.map((piece) => piece.start)), end: Math.max(...pieces.map((piece) => piece.end)) };
    fill(root,
      h("section.panel.summary",
        figures(
          [t("Active"), duration(report.active_seconds), report.first_active && h("small", `${local(report.first_active)}–${local(report.last_active)}`)],
          [t("Focused"), duration(report.focus_seconds)],
          [t("Switches"), String(report.switches)],
          [[h("i.key.idle"), t("Idle")], duration(report.idle_seconds)],
          [[h("i.key"), t("Not observed")], duration(Math.max(0, Math.round((observed.end - observed.start) / 1000 - report.active_seconds - report.idle_seconds)))]),
        overview(pieces, span, zoneAt, seen.selected, select)),
      panel([t("Timeline"), choice(t("Zoom"), [[0, t("1 hour")], [1, t("10 min")], [2, t("2 min")]], seen.zoom, zoomTo)],
        h(".rows", rows(hours, 0)),
        [["+", 1], ["=", 1], ["-", -1]].map(([key, step]) => button("", () => zoomTo(seen.zoom + step), "", { hidden: true, "data-shortcut": key }))),
      h("aside",
        seen.selected && inspector(seen.selected, node, timeline, pieces, select),
        panel(t("Time by task"), report.time.length ? totals(report.time) : note(t("All of the observed time was idle."))),
        byHand(report),
        standup(timeline)));
  }

  draw();
  return root;
}

// A window that has not ended has no row yet, but holds those below it that have.
function tree(timeline) {
  const stored = [timeline.hours, timeline.tens, timeline.windows].map((level) =>
    level.map((row) => ({ row, start: Date.parse(row.window_start), end: Date.parse(row.window_end) })));
  const hours = [];
  for (const { row: { timezone: zone }, start } of stored[2]) {
    let siblings = hours;
    LENGTHS.forEach((length, depth) => {
      if (!(siblings.at(-1)?.end > start)) {
        const from = start - ((start - hourOf(start, zone)) % length);
        const found = stored[depth].find((node) => node.start <= start && start < node.end);
        siblings.push({ start: from, end: from + length, ...found, zone, depth, children: [] });
      }
      siblings = siblings.at(-1).children;
    });
  }
  return hours;
}

function gist({ row }, active) {
  if (!active.length) return t("Idle");
  const said = row?.achievements?.[0] || row?.task_main || row?.core_action;
  return said || active.slice(0, 3).map(({ name }) => category(name)).join(", ") + (row ? "" : ` · ${t("in progress")}`);
}

function standup({ report, standup: markdown }) {
  const sections = [[t("Done"), report.achievements], [t("Next"), report.next_steps], [t("Blockers"), report.blockers]];
  const section = ([name, items]) => [h("h3", name), items.length ? h("ul", items.map((item) => h("li", item))) : note(t("None seen."))];
  const copy = async () => {
    const rich = h("div", sections.filter(([, items]) => items.length).map(section)).outerHTML;
    await navigator.clipboard.write([new ClipboardItem({ "text/plain": markdown, "text/html": rich })]);
    toast(t("Copied"));
  };
  return panel([t("Stand-up"), markdown && button(t("Copy"), copy, "", { "data-shortcut": "c" })], h(".standup", sections.map(section)));
}
