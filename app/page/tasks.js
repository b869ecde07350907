// The task directory, a model's suggestions, and the time that is on no task.

import { append, get, post } from "./api.js";
import { delegateButton } from "./delegated.js";
import { acting, button, dialog, field, form, h, keyed, toast } from "./dom.js";
import { category, duration, t } from "./format.js";
import { agreed, heading, named, note, panel, taskInput } from "./parts.js";
import { app, entries, link, user } from "./state.js";

const words = (text) => text.split(/[,，、]/).map((word) => word.trim()).filter(Boolean);

const send = (action, entry, more) => post("directory", { type: "directory_edit", user: user(), at: new Date().toISOString(), action, entry, ...more });
const edit = async (...parts) => (await send(...parts), app.refresh());

export async function tasks() {
  const unsorted = await get("unsorted", { user: user() });
  const { tasks: own = [], behaviors = [] } = app.directory;
  const everything = [...entries().map((entry) => ({ entry })), ...own.flatMap((task) => (task.subtasks ?? []).map((entry) => ({ entry, parent: task })))];
  const proposed = everything.filter(({ entry }) => entry.proposed);
  const taken = (list, parent) => list.filter((entry) => !entry.proposed).map((entry) => [line(entry, parent), taken(entry.subtasks ?? [], entry)]);
  const add = ({ name, match, kind }) =>
    edit("add", { name: name.trim(), match: words(match) }, { behavior: kind === "behavior", parent: kind.startsWith("in:") ? kind.slice(3) : "" });
  return [
    heading(t("Tasks"), "tasks", null, h("span.note", t("Edits name new time."), " ", h("a", { href: link("replay") }, t("A replay applies them to the past.")))),
    h(".split.even",
      h(".column",
        proposed.length > 0 && panel(t("Suggested by the model"), proposed.map(suggestion)),
        panel(t("Your tasks"),
          own.length ? taken(own) : note(t("No tasks yet, so time is grouped by kind of app. Add one with the words that its windows have in their titles.")),
          behaviors.some((entry) => !entry.proposed) && [h("h3", t("Habits")), taken(behaviors)],
          form(".inline.add", add,
            taskInput(t("Name"), { name: "name", list: null }), h("input", { name: "match", placeholder: t("Words, with commas"), "aria-label": t("Words, with commas") }),
            h("select", { name: "kind", "aria-label": t("Kind") }, h("option", { value: "task" }, t("Task")), h("option", { value: "behavior" }, t("Habit")),
              own.map(({ name }) => h("option", { value: `in:${name}` }, t("In {0}", name)))),
            h("button.primary", t("Add")))),
        app.team.tasks && panel(t("The team’s tasks"), h(".shares", app.team.tasks.map(({ name }) => named(name))))),
      panel(t("On no task, in the last 14 days"), unsorted.length ? unsorted.map(sorting) : note(t("Nothing to sort. No page or document outside your tasks took a minute or more.")))),
  ];
}

function line(entry, parent) {
  const where = { parent: parent?.name ?? "" }, own = { name: entry.name };
  return h(".entry", { class: parent && "sub" },
    h("input", { type: "checkbox", checked: entry.done, "aria-label": t("{0} is done", entry.name), "data-key": `done ${where.parent} ${entry.name}`,
      onchange: acting(() => edit(entry.done ? "add" : "complete", own, where)) }),
    h("div", { class: entry.done && "finished" }, named(parent?.name ?? entry.name, entry.name),
      h("small", [entry.due && t("due {0}", entry.due), entry.description, entry.match?.join(", ")].filter(Boolean).join(" · "))),
    button(t("Edit"), () => editor(entry, parent), ".quiet.row", { "aria-label": t("Edit {0}", entry.name), "data-key": `edit ${where.parent} ${entry.name}` }));
}

function merger(entry, parent, done) {
  const others = (parent?.subtasks ?? entries()).filter((other) => other !== entry && !other.proposed);
  const merge = async ({ to }) => (await edit("merge", { name: entry.name }, { to, parent: parent?.name ?? "" }), done?.());
  return others.length > 0 && form(".inline", merge,
    h("select", { name: "to", required: true, "aria-label": t("Merge into…") }, h("option", { value: "" }, t("Merge into…")), others.map(({ name }) => h("option", { value: name }, name))),
    h("button", t("Merge")));
}

function suggestion({ entry, parent }) {
  const where = { parent: parent?.name ?? "" }, own = { name: entry.name };
  return h(".suggestion", { "data-key": `suggested ${where.parent} ${entry.name}` },
    h("div", named(parent?.name ?? entry.name, entry.name), h("small", parent ? t("In {0}", parent.name) : entry.description)),
    h(".buttons", button(t("Accept"), () => edit("add", own, where), ".primary"), merger(entry, parent), button(t("Remove"), () => edit("remove", own, where))));
}

function editor(entry, parent) {
  const where = { parent: parent?.name ?? "" }, match = entry.match?.join(", ") ?? "";
  const keep = async (typed) => {
    const changed = { name: entry.name, description: typed.description, due: typed.due, match: typed.match === match ? entry.match : words(typed.match) };
    await send("change", changed, where);
    if (typed.name.trim() !== entry.name) await send("rename", { name: entry.name }, { ...where, to: typed.name.trim() });
    box.close();
    await app.refresh();
  };
  const remove = async () => {
    if (!(await agreed(t("Remove {0}? Time that is counted under it stays so.", entry.name), t("Remove")))) return;
    box.close();
    await edit("remove", { name: entry.name }, where);
  };
  const box = dialog(h(".ask",
    form(".stacked", keep,
      field(t("Name"), taskInput(t("Name"), { name: "name", list: null, value: entry.name })),
      field(t("Words in the app, title or address"), h("input", { name: "match", value: match })),
      field(t("Description"), h("textarea", { name: "description", rows: 2, maxlength: 2000 }, entry.description)),
      field(t("Due"), h("input", { name: "due", maxlength: 40, value: entry.due })),
      h(".buttons", h("button.primary", t("Save")), button(t("Cancel"), () => box.close()), button(t("Remove"), remove, ".danger"),
        h("span", { onclick: () => box.close() }, delegateButton([entry.name, entry.description].filter(Boolean).join("\n"))))),
    merger(entry, parent, () => box.close())));
}

function sorting(thing) {
  const sort = async ({ task }) => {
    await append(thing.spans.map(([start, end]) => ({ type: "label", user: user(), start, end, category_name: task.trim() })));
    await app.refresh();
    toast(t("Labelled as {0}", task.trim()));
  };
  return keyed(`unsorted ${thing.app} ${thing.subject}`, form(".unsorted", sort,
    h("div", named(thing.category_name, thing.subject || thing.app), h("small", h("bdi", thing.app), ` · ${category(thing.category_name)} · ${duration(thing.seconds)}`)),
    h(".inline", taskInput(t("Task")), h("button", t("Sort")))));
}
