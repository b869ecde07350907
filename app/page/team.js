// The team, as every teammate sees it.

import { append, get } from "./api.js";
import { acting, h, toast } from "./dom.js";
import { addDays, dayName, dayRange, duration, moment, sum, t } from "./format.js";
import { added, choice, empty, heading, named, note, panel, stack, totals } from "./parts.js";
import { app, go } from "./state.js";

const taskName = (name) => (name === "Other" ? t("Other") : name);
const otherLast = (parts) => added(parts.filter((part) => part.seconds)).sort((a, b) => (a.name === "Other") - (b.name === "Other"));
const listed = (texts) => h("ul", texts.map((text) => h("li", text)));

export async function team({ day, length = "week" }) {
  const week = length === "week";
  let [report, consent] = await Promise.all([get("team/report", { day, week }), get("consent")]);
  const heard = report.people.map((person) => person.last_heard ?? "").sort().at(-1);
  if (!day && heard && !report.people.some((person) => person.days.length)) report = await get("team/report", { day: heard.slice(0, 10), week });
  const { first_day: first, last_day: last } = report;
  const people = report.people.map((person) => ({ ...person, time: otherLast(person.days.flatMap((own) => own.tasks)) }));
  const time = otherLast(people.flatMap((person) => person.time));
  const most = Math.max(1, ...people.map((person) => sum(person.time, (part) => part.seconds)));
  const alone = !app.me.has_team && people.length < 2;
  return [
    heading(first === last ? dayName(first) : dayRange(first, last), "team",
      { earlier: addDays(first, -1), later: addDays(last, 1), params: { length } },
      choice(t("Period"), [["day", t("Day")], ["week", t("Week")]], length, (chosen) => go("team", { day, length: chosen }))),
    alone ? empty(t("This desktop is in no team. “deskstream join” joins one, and “deskstream setup” starts one.")) :
    h(".split",
      panel(t("Time by person"), people.length ? people.map((person) => teammate(person, most)) : note(t("Nobody has joined yet."))),
      h(".column",
        panel(t("Time by task"), time.length ? totals(time, taskName) : note(t("No data came for this period.")),
          note(app.team.tasks ? t("All time outside the team’s tasks is “Other”.") : t("The team has no tasks yet, so all time is “Other”. Its operator loads them with “deskstream tasks import FILE --team”."))),
        sharing(consent))),
  ];
}

function teammate(person, most) {
  const last = person.last_heard ? t("Last heard {0}.", moment(person.last_heard)) : t("Never heard from.");
  return h("article.person", { "data-key": `person ${person.user}` },
    h("header", h("h3", h("bdi", person.user)), person.days.length > 0 && h("b", duration(sum(person.time, (part) => part.seconds)))),
    person.days.length ? [
      stack(person.time, most, taskName),
      h(".shares", person.time.map(({ name, seconds }) => h("span", named(name, taskName(name)), duration(seconds)))),
    ] : note(t("No data, which does not mean no work."), " ", last),
    person.shared.length > 0 && listed(person.shared.slice(0, 3)),
    person.shared.length > 3 && h("details", h("summary", t("and {0} more", person.shared.length - 3)), listed(person.shared.slice(3))));
}

function sharing(consent) {
  const flip = (name, label) => h("label.switch",
    h("input", { type: "checkbox", role: "switch", checked: consent[name], "data-key": name, onchange: acting(async (_, box) => {
      const wanted = box.checked;
      try {
        await append([{ type: "choices", user: app.me.user, ...(await get("consent")), [name]: wanted }]);
        if ((await get("consent"))[name] !== wanted) toast(t("Your choice is safe in the log, and holds once a worker runs."), true);
      } finally {
        await app.refresh();
      }
    }) }), label);
  const sends = { time: t("This desktop sends only time."), text: t("This desktop sends titles and text, which the operator can read."),
    images: t("This desktop sends titles, text and pictures, which the operator can read.") }[app.me.sends];
  return panel(t("What {0} shares", app.me.user),
    flip("share", t("Teammates read my hourly summaries")), flip("model", t("A model may see my data")),
    note(t("Turning sharing off also withdraws earlier summaries."), " ", sends));
}
