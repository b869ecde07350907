// Words, times and colours.

import { app, entries } from "./state.js";
import { ZH } from "./zh.js";

export const language = () => localStorage.language ?? app.me?.language ?? navigator.language.slice(0, 2);
const chinese = () => language() === "zh";
const locale = () => (chinese() ? "zh-CN" : "en-GB");

export const t = (text, ...values) =>
  (chinese() ? (ZH[text] ?? text) : text).replace(/\{(\d)\}/g, (_, number) => values[number]);

const builtIn = (name) => Object.hasOwn(app.me.categories, name);
export const category = (name) => (chinese() && builtIn(name) ? app.me.categories[name] : name);
export const count = (number) => Number(number).toLocaleString(locale());
export const sum = (items, of) => items.reduce((total, item) => total + of(item), 0);

export function duration(seconds) {
  if (seconds > 0 && seconds < 59.5) return t("{0}s", Math.max(1, Math.round(seconds)));
  const minutes = Math.round(seconds / 60);
  if (minutes < 60) return t("{0}m", minutes);
  return t("{0}h {1}m", Math.floor(minutes / 60), String(minutes % 60).padStart(2, "0"));
}

const formats = new Map();

function formatted(time, options) {
  const key = JSON.stringify([locale(), options]);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(locale(), options));
  return formats.get(key).format(new Date(time));
}

const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
export const clock = (time, timeZone, more) => formatted(time, { ...CLOCK, timeZone, ...more });
export const moment = (time, zone) => clock(time, zone, { weekday: "short", day: "numeric", month: "short" });
export const dayName = (day, options = { weekday: "short", day: "numeric", month: "short" }) =>
  formatted(day, { ...options, timeZone: "UTC" });
export const dayRange = (first, last) =>
  new Intl.DateTimeFormat(locale(), { day: "numeric", month: "short", year: "numeric", timeZone: "UTC" })
    .formatRange(new Date(first), new Date(last));

export const iso = (time) => new Date(time).toISOString();
export const addDays = (day, days) => iso(Date.parse(day) + days * 864e5).slice(0, 10);

export function daysFrom(first, last) {
  const days = [];
  for (let day = first; day <= last; day = addDays(day, 1)) days.push(day);
  return days;
}

export function minuteOfDay(text) {
  const [hours, minutes] = text.split(/[:：.]/);
  return hours * 60 + Number(minutes);
}

const HUES = [255, 60, 170, 330, 130, 290, 25, 210, 95, 355];
const hash = (text) => [...text].reduce((seed, letter) => (seed * 31 + letter.codePointAt(0)) >>> 0, 7);

// Tasks are vivid, and take turns at distant hues. All other time is muted.
export function colour(name) {
  const tasks = [...new Set([...(app.team.tasks ?? []), ...(app.directory.tasks ?? [])].map((task) => task.name))];
  const own = entries().find((entry) => entry.name === name) ?? entries().find((e) => e.aliases?.includes(name));
  const rank = tasks.indexOf(own?.name ?? name);
  if (rank >= 0) return `oklch(var(--vivid) ${HUES[rank % 10] + 13 * Math.floor(rank / 10)})`;
  if (name === "Private" || name === "Other") return "var(--grey)";
  const known = Object.keys(app.me.categories).indexOf(name);
  return `oklch(var(${known < 0 ? "--middling" : "--muted"}) ${known < 0 ? hash(name) % 360 : (known * 137.5 + 40 * Math.floor(known / 8)) % 360})`;
}
