// Summarising again: first what it would cost, then the run.

import { call, get, post } from "./api.js";
import { button, field, fill, form, h } from "./dom.js";
import { addDays, count, iso, t } from "./format.js";
import { figures, heading, note, panel } from "./parts.js";
import { user } from "./state.js";

export async function replay() {
  const outcome = h(".column", panel(t("Estimate"), note(t("Choose the days, and see what would change before anything does."))));
  const watch = async (run) => {
    const shown = h(".stacked"); // Stop is outside it, since a click needs its button to stay
    const running = panel(t("Replaying"), shown, h(".buttons", button(t("Stop"), () => call("DELETE", "replay/run"))));
    fill(outcome, running);
    while (run && !run.ended) {
      fill(shown, progress(run));
      await new Promise((resolve) => setTimeout(resolve, 500));
      if (!running.isConnected) return;
      run = await get("replay/run");
    }
    fill(outcome, run && panel(run.problem ? t("Paused") : t("Replayed"), progress(run), run.problem && h("p.problem", run.problem)));
  };
  const follow = (run) => void watch(run).catch((error) => fill(outcome, h("p.problem", error.message)));
  const estimate = async ({ start, end, model, budget }) => {
    const request = { user: user(), start: start || null, end: end || null, model: model.trim() || null };
    const cost = await post("replay/estimate", await post("replay/plan", request));
    fill(outcome, panel(t("Estimate"),
      figures([t("Summaries"), count(cost.windows)], [t("Changed by rules"), count(cost.changed_by_rules)], [t("Calls"), count(cost.calls)], [t("Tokens"), count(cost.tokens)]),
      cost.tokens > budget && note(t("That is over the budget, so it will pause part of the way.")),
      h(".buttons", button(t("Start the replay"), async () => follow(await post("replay/run", request, { budget })), ".primary"))));
  };
  const last = await get("replay/run");
  if (last) follow(last);
  return [
    heading(t("Replay"), "replay", null, h("span.note", t("Summarises {0}’s time again, with today’s tasks, labels and prompts.", user()))),
    h(".split.even",
      form(".panel.stacked", estimate,
        h(".slots",
          field(t("From"), h("input", { type: "date", name: "start", value: addDays(iso(Date.now()).slice(0, 10), -7) })),
          field(t("To"), h("input", { type: "date", name: "end" })),
          field(t("Model"), h("input", { name: "model", maxlength: 200, placeholder: t("The one that is set") })),
          field(t("Budget in tokens"), h("input", { type: "number", name: "budget", min: 0, required: true, value: 5000000 }))),
        note(t("An empty day means no limit. The model “rules” drops what models wrote.")),
        h(".buttons", h("button.primary", t("Estimate")))),
      outcome),
  ];
}

function progress({ share, progress: spent }) {
  const answered = spent?.awaiting_model ? spent.calls / (spent.calls + spent.awaiting_model) : 1;
  return [
    h("progress", { value: share * answered, "aria-label": t("Progress") }),
    figures([t("Rules"), `${Math.round(100 * share)}%`], [t("Waiting for the model"), count(spent?.awaiting_model ?? 0)], [t("Calls"), count(spent?.calls ?? 0)], [t("Tokens"), count(spent?.tokens ?? 0)]),
  ];
}
