// The frame around the views: signing in, the address, keys, and live updates.

import { actions } from "./actions.js";
import { SignedOut, briefly, follow, get, signIn } from "./api.js";
import { day } from "./day.js";
import { delegated } from "./delegated.js";
import { button, dialog, fill, h } from "./dom.js";
import { language, t } from "./format.js";
import { empty, facts, taskList } from "./parts.js";
import { period } from "./period.js";
import { changed, holdsUnsent, redraw } from "./redraw.js";
import { replay } from "./replay.js";
import { search } from "./search.js";
import { sql } from "./sql.js";
import { app, go, link, place, user } from "./state.js";
import { captureWords, status } from "./status.js";
import { tasks } from "./tasks.js";
import { team } from "./team.js";

const views = () => [
  { name: "day", title: t("Day"), draw: day, live: true },
  { name: "week", title: t("Week"), draw: period, live: true },
  { name: "month", title: t("Month"), draw: period, live: true },
  { name: "team", title: t("Team"), draw: team, live: true },
  { name: "search", title: t("Search"), draw: search },
  { name: "actions", title: t("Actions"), draw: actions, live: true },
  { name: "tasks", title: t("Tasks"), draw: tasks, live: true },
  { name: "delegated", title: t("Delegated"), draw: delegated, live: true, withoutTeam: true },
  { name: "sql", title: "SQL", draw: sql },
  { name: "replay", title: t("Replay"), draw: replay },
  { name: "status", title: t("Status"), draw: status, live: true, withoutTeam: true },
];
const main = document.getElementById("view");
const top = document.getElementById("top");
const current = () => views().find((view) => view.name === place().view) ?? views()[0];
let turn = 0, finished = 0, stale = false, pressed = false, broken = false, drawnAt, following;

async function refresh({ unasked } = {}) {
  const own = ++turn, view = current(), headerOnly = unasked && !view.live && !broken;
  let content, capture, waiting = [], failed = false;
  stale = false;
  try {
    [app.me, capture] = await Promise.all([get("me"), get("capture")]);
    app.capture = capture;
    const shared = Promise.all([
      get("directory", { user: user() }),
      get("directory", { user: "@team" }),
      get("actions", { user: user(), status: "open,failed" }),
    ]);
    [app.directory, app.team, waiting] = (await (view.withoutTeam ? briefly(shared.catch(() => {})) : shared)) ?? [{}, {}, []];
    if (!headerOnly) content = [await view.draw(place()), taskList()];
  } catch (error) {
    if (!headerOnly && !(unasked && holdsUnsent(main))) [content, failed] = [failure(error), true];
  }
  if (own !== turn) return;
  finished = own;
  if (unasked && busy()) return void (stale = true);
  document.documentElement.lang = language();
  document.title = `${view.title} · deskstream`;
  redraw(document.body, () => {
    fill(top, bar(view, capture, waiting.length));
    if (content) fill(main, content);
  }, drawnAt === location.hash);
  [drawnAt, broken] = [location.hash, failed];
  main.dataset.view = view.name;
  top.querySelector("[aria-current]").scrollIntoView({ block: "nearest", inline: "nearest" });
}

function failure(error) {
  if (error instanceof SignedOut)
    return empty(t("This browser is not signed in. In a terminal, run:"), h("code", "deskstream open"));
  return empty(error.message, button(t("Try again"), refresh));
}

function bar(view, capture, waiting) {
  const people = [...new Set([...(app.me ? [app.me.user, user(), ...app.me.people] : [])])];
  const setting = (name, value) => () => ((localStorage[name] = value), applyTheme(), refresh());
  const dark = localStorage.theme ? localStorage.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  return [
    h("a.brand", { href: link("day") }, h("img", { src: "/page/icon.svg", alt: "" }), "deskstream"),
    h("nav.tabs", views().map(({ name, title }, number) =>
      h("a", { href: link(name), "aria-current": name === view.name && "page", "data-shortcut": "1234567890s"[number], "data-key": name },
        title, name === "actions" && waiting > 0 && h("b.badge", String(waiting))))),
    h(".tools",
      capture && h("a.capture", { href: link("status"), class: capture.capture.state }, captureWords(capture.capture.state)),
      people.length > 1 && h("select", { "aria-label": t("Person"), "data-key": "person", onchange: ({ target }) => go(view.name, { day: place().day, user: target.value }) },
        people.map((name) => h("option", { value: name, selected: name === user() }, name))),
      button(language() === "zh" ? "EN" : "中文", setting("language", language() === "zh" ? "en" : "zh"), ".quiet", { "data-key": "language" }),
      button("◐", setting("theme", dark ? "light" : "dark"), ".quiet", { "aria-label": t("Light or dark"), "data-key": "theme" }),
      button("?", help, ".quiet.wide", { "aria-label": t("Keys"), "data-shortcut": "?" })),
  ];
}

function help() {
  const keys = [
    ["1 – 0  s", t("Go to a view")], ["[  t  ]", t("Earlier, today, later")], ["j  k", t("Next or previous row")],
    ["Enter", t("Open a row, or confirm a card")], ["Shift Enter", t("Extend the selection")], ["+  -", t("Zoom the day")],
    ["c", t("Copy the stand-up")], ["e  x", t("Edit or dismiss a card")], ["Ctrl Enter", t("Run the query")], ["Esc", t("Close, or leave a field")],
  ];
  dialog(h(".ask", h("h2", t("Keys")), facts(...keys.map(([key, meaning]) => [h("kbd", key), meaning]))));
}

const applyTheme = () => (document.documentElement.dataset.theme = localStorage.theme ?? "");
const typing = () => document.activeElement.matches("input:not([type=checkbox]), textarea, select");

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing || document.querySelector("dialog")) return;
  if (typing()) {
    if (event.key === "Escape") (event.target.closest(".row") ?? main).focus({ preventScroll: true });
    return;
  }
  const step = { j: 1, k: -1 }[event.key];
  const rows = [...main.querySelectorAll(".row")];
  const target = `[data-shortcut="${CSS.escape(event.key)}"]`;
  if (step) rows[Math.max(0, rows.indexOf(document.activeElement.closest(".row")) + step)]?.focus();
  else if (document.querySelector(target)) document.querySelector(target).click();
  else return;
  event.preventDefault();
}

// What a person is in the middle of must not be drawn over.
function busy() {
  const writing = typing() && !document.activeElement.matches("select") && changed(document.activeElement);
  return pressed || writing || !getSelection().isCollapsed || document.querySelector("dialog, [aria-busy], :is(select, input):is(:open)");
}

function catchUp() {
  if (stale && finished === turn && !busy() && !document.hidden) refresh({ unasked: true });
}

async function listen() {
  following?.abort();
  const { signal } = (following = new AbortController());
  for (let missed = false; !document.hidden && !signal.aborted; missed = true) {
    await follow(place().user, signal, (event) => {
      if (event === "changed" || missed) stale = true;
      catchUp();
    }).catch(() => {});
    if (!signal.aborted && !broken) stale = true; // or it would go on saying "Recording"
    await new Promise((resolve) => setTimeout(resolve, 3000));
  }
}

async function arrive() {
  const ticket = /^#ticket=(.+)/.exec(location.hash)?.[1];
  if (ticket) {
    history.replaceState(null, "", "/");
    await signIn(ticket);
  }
  listen();
  await refresh();
  scrollTo(0, 0);
  main.querySelector(".row[aria-current]")?.scrollIntoView({ block: "center" });
}

app.refresh = refresh;
app.outdated = () => (stale = true);
applyTheme();
addEventListener("hashchange", arrive);
addEventListener("keydown", onKey);
addEventListener("pointerdown", () => (pressed = true));
for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => (pressed = false));
document.addEventListener("visibilitychange", () => ((stale = true), listen(), catchUp()));
setInterval(catchUp, 1000);
setInterval(() => (stale = true), 60000); // capture's state and the day change with no result
arrive();
