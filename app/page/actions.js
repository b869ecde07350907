// The inbox. Nothing runs until a card is confirmed: by key, click or swipe.

import { call, get, post } from "./api.js";
import { delegateButton } from "./delegated.js";
import { acting, button, field, form, h, keyed, toast } from "./dom.js";
import { addDays, dayName, iso, language, moment, t } from "./format.js";
import { choice, empty, facts, heading, marked, note, panel } from "./parts.js";
import { app, go, user } from "./state.js";

const SURE = 0.7;
const SWIPE_PIXELS = 110;
const WAITING = "open,confirmed,failed";
const FLAGS = ["all_day", "copy_also"];
const editing = new Set();
const drafts = new Map();

const slotName = (name) => ({
  title: t("Title"), start_time: t("Start"), end_time: t("End"), all_day: t("All day"), location_text: t("Place"), notes: t("Notes"),
  due_time: t("Due"), destination_text: t("Place"), mode: t("Way of travel"), reply_text: t("Reply"), channel_hint: t("Channel"),
  copy_also: t("Copy"), text: t("Text"), url: t("Address"),
})[name] ?? name;

export async function actions({ show = "waiting" }) {
  const waiting = show === "waiting";
  const cards = (await get("actions", { user: user(), status: waiting ? WAITING : "done,dismissed,expired" })).reverse();
  const feed = location.origin + (await (await call("GET", "calendar/path", { user: user() })).text());
  const add = async ({ text }) => {
    const made = await post("actions", { text, user: user() });
    if (!made.length) throw new Error(t("No time, place or to-do was found in that text."));
    if (!made.some((card) => WAITING.includes(card.status))) toast(t("Its card was handled already."));
    await app.refresh();
  };
  return [
    heading(t("Actions"), "actions", null,
      choice(t("Show"), [["waiting", t("Waiting")], ["handled", t("Handled")]], show, (chosen) => go("actions", { show: chosen }))),
    h(".split",
      h(".column", cards.slice(0, 200).map((card) => cardOf(card, waiting)), cards.length > 200 && note(t("and {0} more", cards.length - 200)),
        !cards.length && empty(waiting ? t("Nothing waits for you. A card appears when a message on your screen names an appointment or a to-do.") : t("No card has been handled yet."))),
      h(".column",
        panel(t("Make a card"), form(".stacked", add,
          h("textarea", { name: "text", rows: 3, required: true, "aria-label": t("Message"), placeholder: t("Review tomorrow at 2pm in Room 4") }), h("button", t("Add")))),
        panel([t("Calendar feed"), button(t("Copy"), async () => (await navigator.clipboard.writeText(feed), toast(t("Copied"))))],
          h("input.feed", { readonly: true, value: feed, "aria-label": t("Calendar feed") }),
          note(t("Subscribe to this address in a calendar on this machine. It reads confirmed events, and nothing else."))))),
  ];
}

function cardOf(card, waiting) {
  const key = card.dedup_key, kind = app.me.kinds[card.type];
  const names = kind ? [...kind.required, ...kind.optional] : Object.keys(card.slots);
  const doubtful = (name) => waiting && (card.slot_confidence[name] ?? (kind?.required.includes(name) && !card.slots[name] ? 0 : 1)) < SURE;
  const open = waiting && (card.requires_confirmation || editing.has(key));
  const decide = (route) => async () => {
    const next = (element.nextElementSibling ?? element.previousElementSibling)?.dataset.key;
    const edits = { ...drafts.get(key) }, end = element.elements.end_time?.value;
    if (edits.start_time && end) edits.end_time = end;
    const verdict = await post(`actions/${route}`, { key, user: user(), edits: route === "confirm" ? edits : {} });
    if (verdict.status !== "failed") drafts.delete(key), editing.delete(key);
    await app.refresh();
    document.querySelector(`.card[data-key="${CSS.escape(next)}"]`)?.focus();
    toast(verdict.status === "dismissed" && route === "dismiss" ? t("Dismissed") : verdict.text, verdict.status === "failed");
  };
  const edit = async () => {
    editing.add(key);
    await app.refresh();
    document.querySelector(`.card[data-key="${CSS.escape(key)}"] :is(input, textarea)`).focus();
  };
  const dismiss = button(t("Dismiss"), decide("dismiss"));
  const state = { open: card.requires_confirmation && t("Check first"), confirmed: t("Not finished"), failed: t("Failed"),
    done: t("Done"), dismissed: t("Dismissed"), expired: t("Expired") }[card.status];
  const evidence = card.evidence.map((found) => [found.text_snippet, doubtful(found.slot) ? "doubtful" : "sure"])
    .sort((a, b) => a[0].length - b[0].length);
  const element = form(".card.row", decide("confirm"),
    h("header", h("span.kind", kind?.label[language()] ?? card.type), state && h("span.tag", { class: card.status }, state),
      h("span.note", [card.source.app_package, card.source.title].filter(Boolean).map((text) => [h("bdi", text), " · "]), moment(card.created_at, card.timezone))),
    !open && h("h2", h("bdi", { class: doubtful(names[0]) && "doubtful" }, String(card.slots[names[0]] ?? card.title))),
    h("blockquote", marked(card.raw_text, evidence)),
    open ? h(".slots", names.map((name) => slotInput(card, name, doubtful(name), kind?.required.includes(name)))) :
      facts(...names.slice(1).map((name) => [slotName(name), card.slots[name] && h("span", { class: doubtful(name) && "doubtful" }, slotText(card, name))])),
    card.detail && note(card.detail),
    waiting && h(".buttons", h("button.primary", t("Confirm")), !open && button(t("Edit"), edit), dismiss,
      card.type === "ADD_TODO" && delegateButton([card.slots.title, card.slots.notes].filter(Boolean).join("\n"))));
  Object.assign(keyed(key, element), { tabIndex: 0, ariaLabel: card.title });
  if (!waiting) return element;
  element.onkeydown = (event) => {
    const work = { Enter: () => element.requestSubmit(), x: () => dismiss.click(), e: acting(edit) }[event.key];
    if (event.target !== element || !work || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    work();
  };
  // By the second click of a double click, the next card has moved under the pointer.
  element.addEventListener("click", (event) => {
    if (event.detail < 2 || !event.target.matches("button")) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });
  return swiped(element, () => element.requestSubmit(), () => dismiss.click());
}

function slotText({ slots, timezone }, name) {
  if (FLAGS.includes(name)) return "✓";
  if (!name.endsWith("_time") || isNaN(Date.parse(slots[name]))) return slots[name];
  if (!slots.all_day) return moment(slots[name], timezone);
  const first = slots.start_time.slice(0, 10), last = addDays(slots[name].slice(0, 10), -1); // the end is exclusive
  return dayName(name === "end_time" && last > first ? last : first);
}

// A moved start takes the end along. It would also clear "All day", unless that is sent with it.
function edited(card, { name, type, checked, value, form: { elements } }) {
  const draft = { ...drafts.get(card.dedup_key), [name]: type === "checkbox" ? String(checked) : value };
  drafts.set(card.dedup_key, draft);
  if (name !== "start_time" || !elements.end_time) return;
  draft.all_day = String(elements.all_day.checked);
  elements.end_time.value = draft.end_time ?? movedEnd(card) ?? elements.end_time.value;
}

function movedEnd({ dedup_key, slots }) {
  const wall = (time) => Date.parse(`${time?.slice(0, 16)}Z`);
  const end = wall(drafts.get(dedup_key)?.start_time) + wall(slots.end_time) - wall(slots.start_time);
  return end ? iso(end).slice(0, 16) : null;
}

function slotInput(card, name, doubtful, required) {
  const draft = drafts.get(card.dedup_key)?.[name];
  const oninput = ({ target }) => edited(card, target);
  if (FLAGS.includes(name))
    return h("label.check", h("input", { type: "checkbox", name, oninput, checked: draft ? draft === "true" : card.slots[name] === true }), slotName(name));
  const value = draft ?? (name === "end_time" ? movedEnd(card) : null) ?? card.slots[name] ?? "", props = { name, required, oninput, class: doubtful && "doubtful" };
  const control = name.endsWith("_time") ? h("input", { ...props, type: "datetime-local", value: value.slice(0, 16) }) :
    name === "reply_text" || value.includes("\n") ? h("textarea", { ...props, rows: 2 }, value) : h("input", { ...props, value });
  return field([slotName(name), doubtful && h("em", t("unsure"))], control);
}

// Not with a mouse, with which a drag selects text.
function swiped(card, right, left) {
  let first = null;
  const moved = (event) => (first === null ? 0 : event.clientX - first);
  const reset = () => ((first = null), (card.style.translate = ""), delete card.dataset.swipe);
  card.onpointerdown = (event) => {
    if (event.pointerType !== "mouse" && !event.target.closest("input, textarea, button")) first = event.clientX;
  };
  card.onpointermove = (event) => {
    card.style.translate = `${moved(event)}px`;
    card.dataset.swipe = moved(event) > SWIPE_PIXELS ? "confirm" : moved(event) < -SWIPE_PIXELS ? "dismiss" : "";
  };
  card.onpointercancel = reset;
  card.onpointerup = (event) => {
    const distance = moved(event);
    reset();
    if (Math.abs(distance) > SWIPE_PIXELS) (distance > 0 ? right : left)();
  };
  return card;
}
