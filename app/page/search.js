// Finding a moment, and opening its frame with the match marked.

import { call, get, post } from "./api.js";
import { acting, button, dialog, field, form, h, percent } from "./dom.js";
import { clock, t } from "./format.js";
import { empty, facts, heading, marked, note, taskInput } from "./parts.js";
import { image } from "./screens.js";
import { app, go, link, place, user } from "./state.js";

// Words and vectors stay out of the address, and so out of the browser's history.
let asked = {};

function ask(request) {
  asked = { ...asked, query: "", frame_vector: [], region_vector: [], ...request };
  return place().view === "search" ? app.refresh() : go("search");
}

export async function search() {
  const looks = asked.frame_vector?.length || asked.region_vector?.length;
  const results = (asked.query?.trim() || looks) && (await post("search", { ...asked, user: user(), limit: 30 }).then(listed, (error) => h("p.problem", error.message)));
  const like = async (file) => ask({ ...Object.fromEntries(new FormData(box)), query: "", ...(await (await call("POST", "search/vectors", {}, file)).json()) });
  const picker = h("input", { type: "file", accept: "image/*", hidden: true, onchange: acting((_, own) => like(own.files[0])) });
  const narrow = (label, name, type) => field(label, h("input", { name, type, value: asked[name] }));
  const box = form(".panel.stacked", (typed) => ask(typed.query.trim() || !looks ? typed : { ...asked, ...typed }),
    h(".inline.asking", h("input", { type: "search", name: "query", maxlength: 500, value: asked.query, autocomplete: "off", "data-key": "query",
      "aria-label": t("Search"), placeholder: looks ? t("Screens that look alike") : t("Words on the screen, or what it was about") }),
      h("button.primary", t("Search")), button(t("By image…"), () => picker.click())),
    h(".filters", narrow(t("From"), "start", "date"), narrow(t("To"), "end", "date"), narrow(t("App"), "app"), narrow(t("Title"), "title"),
      field(t("Task"), taskInput("", { required: null, value: asked.task, "aria-label": null }))));
  box.onpaste = (event) => event.clipboardData.files.length > 0 && acting(() => like(event.clipboardData.files[0]))(event);
  if (!results) setTimeout(() => box.elements.query.focus());
  return [heading(t("Search"), "search"), box, picker, results || empty(t("Search all the text that was read from your screen. Put quotes around an exact phrase, or paste a picture."))];
}

function listed({ hits, meaning }) {
  const why = { "no model": t("Only exact words were looked for. “deskstream search --setup” adds meaning."),
    "damaged model": t("The model for meaning is damaged. “deskstream search --setup” repairs it."), "catching up": t("Some text cannot yet be found by its meaning.") }[meaning];
  const how = { meaning: t("by meaning"), image: t("similar screen"), region: t("similar region") };
  if (!hits.length) return empty(t("Nothing was found. A frame can be found a minute after it was read."), why && note(why));
  return h("section.panel.hits", hits.map((hit) => {
    const [at, until] = [hit.at, hit.until].map((time) => clock(time, hit.timezone, { weekday: "short", day: "numeric", month: "short", year: "numeric" }));
    return button([
      h(".note", h("time", at, at !== until && ` – ${until}`), " · ", h("bdi", hit.app), how[hit.match] && h("span.tag", `${how[hit.match]} ${Math.round(100 * hit.score)}%`)),
      h("b.gist", h("bdi", hit.title || hit.app)),
      h("p", marked(hit.snippet, hit.match === "words" ? hit.marks.map((mark) => [mark, "sure"]) : [])),
    ], () => openFrame(hit), ".row", { "data-key": hit.id });
  }), why && note(why));
}

async function openFrame(hit) {
  const { screen, picture, analysis } = await get("scene", { user: user(), at: hit.at, id: hit.id });
  const marks = hit.marks.map((mark) => [mark, "sure"]);
  const similar = (vectors) => () => (box.close(), ask(vectors));
  const day = new Intl.DateTimeFormat("sv", { timeZone: hit.timezone }).format(new Date(hit.at));
  const box = dialog(h(".opened",
    h("header", h("h2.gist", h("bdi", hit.title || hit.app)), button("✕", () => box.close(), ".quiet", { "aria-label": t("Close") })),
    screen.size && screen.boxes && drawn(screen, picture, analysis, hit, marks, similar),
    screen.size && note(!picture && t("No picture was kept, so this is drawn from the text that was read."), " ", t("Click a region to find others like it.")),
    h(".buttons", h("a.button", { href: link("day", { day, at: Date.parse(hit.at) }), onclick: () => box.close() }, t("Show in the day")),
      button(t("Similar screens"), similar({ frame_vector: analysis.global_vector }))),
    h("pre", marked(screen.text, marks)),
    facts([t("Time"), `${day} ${clock(hit.at, hit.timezone, { second: "2-digit" })}`], [t("State"), analysis.inferred_ui_state], [t("Intent"), analysis.inferred_user_intent])));
  box.querySelector("pre mark")?.scrollIntoView({ block: "nearest" });
  box.scrollTop = 0;
}

function drawn(screen, picture, analysis, hit, marks, similar) {
  const [width, height] = screen.size;
  const at = ([left, top, right, bottom]) =>
    ({ left: percent(left / width), top: percent(top / height), width: percent((right - left) / width), height: percent((bottom - top) / height) });
  const lines = screen.text.split("\n").slice(0, screen.boxes.length).map((line, number) => {
    const box = screen.boxes[number], pieces = marked(line, marks), matches = pieces.some((piece) => piece.tagName);
    const ems = [...line].reduce((total, letter) => total + (letter > "\u2e80" ? 1 : 0.56), 0);
    const size = `${(100 * Math.min(1.15 * (box[3] - box[1]), (box[2] - box[0]) / ems)) / width}cqw`;
    return (matches || !picture) && h("span", { class: matches && "match", css: { ...at(box), "font-size": size } }, !picture && pieces);
  });
  const area = ({ bbox }) => (bbox[2] - bbox[0]) * (bbox[3] - bbox[1]);
  const regions = analysis.region_instances.filter((region) => region.bbox.length && region.vector.length && region.ui_type !== "label")
    .sort((a, b) => area(b) - area(a)).map((region) =>
      button("", similar({ region_vector: region.vector }), `.${region.ui_type}-region`, { css: at(region.bbox),
        title: [region.class_name || region.ui_type, region.description || region.ocr_text.slice(0, 60)].join(": "), class: `${region.bbox}` === `${hit.bbox}` && "match" }));
  return h(".drawn", { class: picture && "pictured", css: { "aspect-ratio": `${width} / ${height}`, "max-width": `${(55 * width) / height}vh` } }, picture && image(picture), lines, regions);
}
