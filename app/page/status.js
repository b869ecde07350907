// Whether it records, what it costs, and which devices report.

import { briefly, get, post, rows } from "./api.js";
import { button, h } from "./dom.js";
import { count, dayName, moment, t } from "./format.js";
import { agreed, facts, heading, note, panel, table } from "./parts.js";
import { app } from "./state.js";

const SEEN = "SELECT device, max(end) AS at FROM activity WHERE window_start > now() - INTERVAL 30 DAY GROUP BY device ORDER BY at DESC";
const SPEND = `SELECT toDate(at) AS day, model, countIf(outcome != 'over_budget') AS calls, sum(prompt_tokens + completion_tokens) AS tokens
  FROM model_calls WHERE at > now() - INTERVAL 14 DAY GROUP BY ALL ORDER BY day DESC, model`;

export const captureWords = (state) =>
  ({ recording: t("Recording"), paused: t("Paused"), stopped: t("Not recording"), unavailable: t("No desktop") })[state];

// A pause must wait neither for the team's server nor for somebody's long query.
export async function status() {
  const left = h(".column", capture()), right = h(".column");
  const rest = async () => {
    const [store, devices] = await Promise.all([get("status"), app.me.has_team ? get("devices") : rows(SEEN, { own: true })]);
    const spend = await rows(SPEND, { own: true });
    left.append(devicesOf(devices));
    right.append(model(store, spend), pipeline(store));
  };
  await briefly(rest().catch((error) => right.append(h("p.problem", error.message))));
  return [heading(t("Status"), "status"), h(".split.even", left, right)];
}

function capture() {
  const { capture: { state, detail, last_text_at, warnings }, spooled_batches, home } = app.capture;
  const steer = (label, route, minutes) => button(label, async () => (await post(route, null, { minutes }), app.refresh()), "", { "data-key": label });
  return panel([t("Capture"), h("span.capture", { class: state }, captureWords(state))],
    facts([t("Why"), detail || (state === "stopped" && t("“deskstream up” is not capturing on this machine."))],
      [t("Text last read"), last_text_at && moment(last_text_at)], [t("Waiting to be sent"), count(spooled_batches)], [t("Folder"), home]),
    warnings.map((warning) => h("p.problem", warning)),
    h(".buttons", state === "paused" && steer(t("Resume"), "capture/resume"),
      steer(t("Pause 15 min"), "capture/pause", 15), steer(t("Pause 1 hour"), "capture/pause", 60), steer(t("Pause until resumed"), "capture/pause")));
}

function devicesOf(devices) {
  if (!devices.length) return panel(t("Devices"), note(app.me.has_team ? t("Nobody has joined yet.") : t("No device has reported in the last 30 days.")));
  if (!app.me.has_team) return panel(t("Devices"), table([t("Device"), t("Last active")], devices.map(({ device, at }) => [device, moment(at)])));
  const revoke = ({ device, name }) => button(t("Revoke"), async () => {
    if (!(await agreed(t("Shut {0} out of the team? It needs a new invitation to come back.", name || device), t("Revoke")))) return;
    await post("devices/revoke", null, { device });
    await app.refresh();
  }, ".danger");
  const sends = { time: t("Time"), text: t("Text"), images: t("Pictures") };
  return panel(t("Devices"), table([t("Person"), t("Device"), t("Sends"), t("Last active"), ""], devices.map((own) =>
    [own.user, own.name || own.device, sends[own.sends], own.last_seen ? moment(own.last_seen) : "–", own.revoked ? t("Revoked") : revoke(own)])));
}

function model(store, spend) {
  return panel(t("Model"),
    store.model ? [
      facts([t("Model"), store.model], [t("Tokens today"), `${count(store.tokens_today)} / ${count(store.daily_tokens)}`], [t("Waiting for the model"), count(store.awaiting_model)]),
      h("meter", { value: store.tokens_today, max: store.daily_tokens || 1, "aria-label": t("Tokens today") }),
      store.model_error && h("p.problem", store.model_error),
    ] : note(t("No model is set, so rules write every summary and nothing is spent.")),
    spend.length > 0 && table([t("Day (UTC)"), t("Model"), t("Calls"), t("Tokens")], spend.map((row) => [dayName(row.day), row.model, count(row.calls), count(row.tokens)])));
}

const pipeline = (store) => panel(t("Store"),
  facts([t("Runner"), store.runner], ["ClickHouse", store.store], [t("Events"), count(store.events)], [t("Refused records"), count(store.dead_letters)]),
  store.people.length > 0 && table([t("Person"), t("Summarised until")], store.people.map((own) => [own.user, `${moment(own.summarised_until, own.timezone)} · ${own.timezone}`])));
