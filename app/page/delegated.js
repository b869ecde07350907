// Tasks that an agent works on: their progress, their questions, and what they made.

import { call, get, post } from "./api.js";
import { button, dialog, form, h } from "./dom.js";
import { count, t } from "./format.js";
import { empty, heading, note, panel } from "./parts.js";
import { app, go, place } from "./state.js";

const STARTING_MS = 30000;
let startedAt = 0, timer;

async function start(route, body, query) {
  await post(route, body, query);
  startedAt = Date.now();
  await (place().view === "delegated" ? app.refresh() : go("delegated"));
}

const taskForm = (text, started) => form(".stacked", async (typed) => (await start("delegated", typed), started?.()),
  h("textarea", { name: "text", rows: 4, required: true, maxlength: 10000, "aria-label": t("Task"), placeholder: t("Write my weekly report from my activity") }, text),
  note(t("Your model will see what the agent reads of your activity. It may open the sites that you name here, and asks before others.")),
  h("button.primary", t("Delegate")));

// A to-do's words came from a screen, so the person sees them before they become an order.
export const delegateButton = (text, spec) => button(t("Delegate…"), () => {
  const box = dialog(h(".ask", h("h2", t("Delegate")), taskForm(text, () => box.close())));
}, spec);

export async function delegated() {
  const tasks = await get("delegated");
  clearTimeout(timer);
  if (tasks.some((task) => task.runners) || Date.now() - startedAt < STARTING_MS) timer = setTimeout(app.outdated, 1000);
  return [
    heading(t("Delegated"), "delegated"),
    h(".split",
      h(".column", tasks.length ? tasks.map(taskOf) : empty(t("Nothing is delegated. An agent can work on a task in steps, with your activity and a browser. It needs a model."))),
      panel(t("New task"), taskForm(""))),
  ];
}

function taskOf(task) {
  const { name, status } = task, open = task.asks.filter((ask) => !ask.answer);
  const state = open.some((ask) => ask.kind === "confirm") && task.runners ? t("Waiting") :
    { running: t("Running"), waiting: t("Waiting"), done: t("Done"), resting: t("Done for now"), stopped: t("Stopped"), failed: t("Failed") }[status];
  const show = async (path) => dialog(h(".opened", h("h2", path), h("pre.whole", await (await call("GET", "delegated/file", { name, path })).text())));
  return h("article.card.delegation", { "data-key": name },
    h("header", h("span.kind", name), h("span.tag", { class: status }, state), h("span.note", t("Steps: {0} · Tokens: {1}", task.steps, count(task.tokens)))),
    h("blockquote", task.text),
    h("progress", { value: task.progress, max: 100, "aria-label": t("Progress") }),
    open.map((ask) => question(name, ask)),
    h("ul.plan", task.plan.map((item) =>
      h("li", { class: item.done ? "finished" : item.runner && "current" }, h("bdi", item.text), item.result && h("small", item.result)))),
    task.detail && status !== "waiting" && h(status === "failed" ? "p.problem" : "p", task.detail),
    h(".buttons",
      task.runners ? button(t("Stop"), async () => (await post("delegated/stop", null, { name }), app.refresh())) :
        status !== "done" && status !== "waiting" && button(t("Go on"), () => start("delegated/run", null, { name })),
      task.files.map((path) => button(path, () => show(path), ".code"))),
    h("details", h("summary.note", t("Journal")), h("pre", [...task.journal, "", task.folder].join("\n"))));
}

function question(name, { number, kind, text }) {
  const send = (answer) => start("delegated/answer", { name, number, answer });
  return h(".question", { "data-key": `${name} ${number}` }, h("p", text),
    form(".inline", ({ answer }) => send(answer),
      kind === "confirm" && [button(t("Yes"), () => send("yes"), ".primary"), button(t("No"), () => send("no"))],
      h("input", { name: "answer", required: true, autocomplete: "off", "aria-label": t("Answer"), placeholder: kind === "confirm" && t("Or say what to do instead") }),
      h("button", t("Answer"))));
}
