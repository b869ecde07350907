// The token is in this origin's storage. A cookie would go to every port of the machine.

import { t } from "./format.js";

export class SignedOut extends Error {}

export async function signIn(ticket) {
  const response = await fetch("/api/session", { method: "POST", body: ticket });
  if (response.ok) localStorage.token = await response.text();
}

export async function call(method, route, query = {}, body, signal) {
  if (!localStorage.token) throw new SignedOut();
  const given = Object.entries(query).filter(([, value]) => value != null && value !== "");
  const headers = { Authorization: `Bearer ${localStorage.token}` };
  const response = await fetch(`/api/${route}?${new URLSearchParams(given)}`, { method, headers, body, signal }).catch(() => {
    throw new Error(t("deskstream is not running. Start it with “deskstream up”."));
  });
  if (response.status === 401) throw new SignedOut();
  if (response.ok) return response;
  throw new Error((await response.json().catch(() => ({}))).error ?? `HTTP ${response.status}`);
}

export const get = async (route, query) => (await call("GET", route, query)).json();

export async function post(route, body, query) {
  const response = await call("POST", route, query, JSON.stringify(body));
  return response.status === 204 ? null : response.json();
}

// Returns once the summaries show them.
export async function append(events) {
  const at = new Date().toISOString();
  const lines = events.map((event) => JSON.stringify({ at, ...event })).join("\n");
  const [refused] = await (await call("POST", "events", {}, lines)).json();
  if (refused) throw new Error(refused.reason);
  await post("settle");
}

export async function rows(query, more = {}) {
  const body = JSON.stringify({ query, ...more });
  const text = await (await call("POST", "sql", {}, body)).text();
  return text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}

// Waits a second at most.
export const briefly = (promise) => Promise.race([promise, new Promise((resolve) => setTimeout(resolve, 1000))]);

// EventSource cannot send a token.
export async function follow(user, signal, heard) {
  const response = await call("GET", "stream", { user }, undefined, signal);
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  for (let rest = "", part; !(part = await reader.read()).done; ) {
    const messages = (rest + part.value).split("\r\n\r\n");
    rest = messages.pop();
    for (const message of messages) heard(/^event: (\w+)/m.exec(message)?.[1]);
  }
}
