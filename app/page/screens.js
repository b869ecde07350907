// The text that was read, and the pictures that were kept.

import { call, get } from "./api.js";
import { dialog, fill, h } from "./dom.js";
import { clock, iso, language, t } from "./format.js";
import { note } from "./parts.js";
import { user } from "./state.js";

const opened = new Set();
let last = {};

// The same range is not fetched again while its summaries stand, so that a redraw does not flicker.
export function screensIn({ start, end }, zone, timeline) {
  const own = timeline.windows.filter((row) => Date.parse(row.window_start) < end && start < Date.parse(row.window_end));
  const key = JSON.stringify([user(), start, end, language(), own.map((row) => row.revision)]);
  if (last.key === key) return last.holder;
  const { holder } = (last = { key, holder: h(".screens") });
  get("screens", { user: user(), start: iso(start), end: iso(end) })
    .then(({ screens, pictures }) => {
      const alone = pictures.filter((picture) => !screens.some((screen) => screen.at === picture.at));
      const all = [...screens, ...alone].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
      fill(holder,
        all.map((screen) => entry(screen, pictures.find((picture) => picture.at === screen.at), zone, all.length === 1)),
        !all.length && note(t("No text was read here. The screen did not change, the window was private, or only time was recorded.")),
        all.length > 0 && !pictures.length && note(t("No pictures were kept. The setting “keyframes: always” keeps them.")));
    })
    .catch((error) => ((last = {}), fill(holder, note(error.message))));
  return holder;
}

function entry(screen, picture, zone, only) {
  const body = h("div");
  const ontoggle = ({ target }) => {
    opened[target.open ? "add" : "delete"](screen.at);
    fill(body, target.open && [picture && image(picture), screen.text && h("pre", screen.text)]);
  };
  return h("details", { open: only || opened.has(screen.at), ontoggle },
    h("summary", h("time", clock(screen.at, zone, { second: "2-digit" })), h("bdi", screen.title || screen.app)), body);
}

export function image(picture) {
  const shown = h("img.frame", { alt: t("A picture of {0}", picture.app), onclick: () => shown.closest("dialog") || dialog(image(picture)) });
  shown.onload = () => URL.revokeObjectURL(shown.src);
  call("GET", "frame", { user: user(), at: picture.at, picture: picture.id })
    .then(async (response) => (shown.src = URL.createObjectURL(await response.blob())))
    .catch((error) => shown.replaceWith(note(error.message)));
  return shown;
}
