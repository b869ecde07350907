// A read-only console.

import { call, rows } from "./api.js";
import { button, fill, form, h, save } from "./dom.js";
import { count, t } from "./format.js";
import { heading, note, panel, table } from "./parts.js";

const MAX_ROWS = 1000;
const VIEWS = ["activity", "summaries_2min", "summaries_10min", "summaries_1h", "scenes", "team_time", "actions", "model_calls", "dead_letters"];
const examples = () => [
  [t("Hours by task"), "SELECT user, category_name, round(sum(seconds) / 3600, 1) AS hours\nFROM activity\nWHERE window_start > now() - INTERVAL 7 DAY\nGROUP BY ALL ORDER BY hours DESC"],
  [t("Top documents"), "SELECT app, subject, round(sum(seconds) / 60) AS minutes\nFROM activity\nWHERE window_start > now() - INTERVAL 7 DAY\nGROUP BY ALL ORDER BY minutes DESC LIMIT 20"],
  [t("Blockers"), "SELECT user, window_start, blockers\nFROM summaries_1h\nWHERE blockers != ''\nORDER BY window_start DESC LIMIT 20"],
];
let typed;

export function sql() {
  const box = h("textarea.code", { name: "query", rows: 6, required: true, spellcheck: "false", "aria-label": "SQL" }, typed ?? examples()[0][1]);
  const answer = h(".answer");
  const run = async ({ query }) => {
    const began = performance.now();
    try {
      const [head = [], ...body] = await rows((typed = query), { format: "grid", rows: MAX_ROWS + 2 });
      const shown = body.length > MAX_ROWS ? t("The first {0} rows. The CSV has all.", count(MAX_ROWS)) : t("Rows: {0}", body.length);
      fill(answer, h("section.panel", table(head, body.slice(0, MAX_ROWS)), note(`${shown} · ${Math.round(performance.now() - began)} ms`)));
    } catch (error) {
      fill(answer, h("p.problem", { role: "alert" }, error.message));
    }
  };
  // With the mark, Excel reads Chinese as Chinese.
  const csv = async () => save(new Blob(["\ufeff", await (await call("POST", "sql", {}, JSON.stringify({ query: box.value, format: "csv" }))).blob()]), "query.csv");
  const console_ = form(".stacked.panel", run, box,
    h(".buttons", h("button.primary", t("Run")), button(t("Export CSV"), csv), h("span.note", t("Read-only. Times are UTC."))));
  const put = (query) => () => ((box.value = query), console_.requestSubmit());
  box.oninput = () => (typed = box.value);
  box.onkeydown = (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && console_.requestSubmit();
  return [
    heading("SQL", "sql"),
    h(".split.narrow", h(".column", console_, answer),
      h(".column",
        panel(t("Examples"), h(".links", examples().map(([name, query]) => button(name, put(query), ".quiet")))),
        panel(t("Views"), h(".links", VIEWS.map((name) => button(name, put(`DESCRIBE ${name}`), ".quiet.code")))))),
  ];
}
