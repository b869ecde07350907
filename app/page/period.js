// A week or a month: when the work was, what it went to, and how broken up it was.

import { call, get } from "./api.js";
import { byHand, nothing } from "./day.js";
import { button, h, percent, save } from "./dom.js";
import { addDays, category, colour, dayName, dayRange, daysFrom, duration, sum, t } from "./format.js";
import { figures, heading, named, note, panel, stack } from "./parts.js";
import { link, user } from "./state.js";

export async function period({ view, day }) {
  let found = await get("period", { user: user(), day, length: view });
  if (!day && !found.days.length && found.latest_day) found = await get("period", { user: user(), day: found.latest_day, length: view });
  const { first_day: first, last_day: last } = found;
  const timesheet = async () => save(await (await call("GET", "timesheet", { user: user(), week: first })).blob(), `timesheet-${first}.csv`);
  return [
    heading(view === "week" ? dayRange(first, last) : dayName(first, { month: "long", year: "numeric" }), view,
      { earlier: addDays(first, -1), later: addDays(last, 1) }, view === "week" && button(t("Timesheet as CSV"), timesheet)),
    found.days.length ? filled(found, view) : [nothing(first, found, view), byHand(found)],
  ];
}

function filled(found, view) {
  const known = new Map(found.days.map((day) => [day.date, { ...day, active: sum(day.time, (part) => part.seconds) }]));
  const days = daysFrom(found.first_day, found.last_day).map((date) => known.get(date) ?? { date });
  const active = sum(found.time, (task) => task.seconds), before = sum(found.time, (task) => task.before);
  const worked = [...known.values()].filter((day) => day.active), run = found.longest_focus;
  const focus = sum(worked, (day) => day.focus_seconds), switches = sum(worked, (day) => day.switches);
  return h(".period", { class: view },
    h("section.panel.summary", figures(
      [t("Active"), duration(active), before > 0 && h("small", change(active - before))],
      [t("Each day worked"), duration(active / (worked.length || 1))],
      [t("Focused"), duration(focus), active > 0 && h("small", `${Math.round((100 * focus) / active)}%`)],
      [t("Switches an hour"), active ? ((3600 * switches) / active).toFixed(1) : "0"],
      run && [t("Longest run"), duration(run.seconds), h("small", h("bdi", category(run.name)))])),
    h(".column",
      panel(t("When"), heatMap(days, found.today)),
      panel(t("Focus and switching"), focusChart(days), note(t("Focused time is in runs of 25 minutes or more on one task. Under each day are its switches.")))),
    h(".column",
      panel(t("Time by task"), comparison(found.time, before > 0), !active && note(t("All of the observed time was idle.")),
        note(before ? [h("i.key.before"), dayRange(...found.before)] : t("Nothing was observed in {0} to compare with.", dayRange(...found.before)))),
      byHand(found)));
}

const change = (seconds) => (Math.abs(seconds) < 30 ? "±0" : (seconds > 0 ? "+" : "−") + duration(Math.abs(seconds)));

function heatMap(days, today) {
  const used = days.flatMap((day) => day.hours?.flatMap((seconds, hour) => (seconds ? [hour] : [])) ?? []);
  const first = Math.min(8, ...used), hours = Array.from({ length: Math.max(18, ...used) - first + 1 }, (_, n) => first + n);
  const most = Math.max(1, ...days.map((day) => day.active ?? 0));
  return h(".heat", { css: { "--hours": hours.length } },
    h(".line.ticks", h("span"), h(".cells", hours.map((hour) => h("span", String(hour).padStart(2, "0"))))),
    days.map((day) =>
      h("a.line.row", { href: link("day", { day: day.date }), "data-key": day.date, class: day.date > today && "future" },
        h("span", dayName(day.date, { weekday: "short", day: "numeric" })),
        h(".cells", hours.map((hour) => {
          const seconds = day.hours?.[hour];
          return h("i", { title: seconds > 0 && `${hour}:00 · ${duration(seconds)}`, css: { "--heat": percent(seconds ? 0.12 + 0.88 * Math.min(1, seconds / 3600) : 0) } });
        })),
        stack(day.time ?? [], most),
        h("b", day.hours ? duration(day.active) : "–"))));
}

function comparison(tasks, compared) {
  const most = Math.max(1, ...tasks.flatMap((task) => [task.seconds, task.before]));
  return h("ul.totals.compared", tasks.map((task) =>
    h("li", { css: { "--colour": colour(task.name), "--share": percent(task.seconds / most), "--before": percent(task.before / most) } },
      named(task.name), h("span", compared && h("span.note", change(task.seconds - task.before)), h("b", duration(task.seconds))),
      h("i.bar"), compared && h("i.bar.before"))));
}

function focusChart(days) {
  const most = Math.max(1, ...days.flatMap((day) => [day.active ?? 0, day.focus_seconds ?? 0]));
  return h(".columns", days.map((day) =>
    h("div", { title: day.active > 0 && `${dayName(day.date)} · ${t("Focused")} ${duration(day.focus_seconds)} / ${duration(day.active)}` },
      h(".bars", h("i", { css: { height: percent((day.active ?? 0) / most) } }), h("i.focused", { css: { height: percent((day.focus_seconds ?? 0) / most) } })),
      h("span", days.length > 7 ? String(Number(day.date.slice(8))) : dayName(day.date, { weekday: "short" })),
      h("b", day.active && String(day.switches)))));
}
