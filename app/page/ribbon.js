// A span of time as a strip: work in its colours, idle hatched, and the unobserved left bare.

import { h, percent } from "./dom.js";
import { category, clock, colour, duration, minuteOfDay, t } from "./format.js";

export const MINUTE = 60000;
export const HOUR = 60 * MINUTE;

// Neighbours on one task are joined, so that a day is some hundred pieces.
export function piecesOf(timeline) {
  const pieces = [];
  for (const stretch of timeline.windows.flatMap((window) => window.stretches)) {
    const piece = { name: stretch.category_name, start: Date.parse(stretch.start), end: Date.parse(stretch.end) };
    const last = pieces.at(-1);
    if (last?.name === piece.name && last.end === piece.start) last.end = piece.end;
    else pieces.push(piece);
  }
  return [...pieces, ...timeline.idle.map(([start, end]) => ({ start: Date.parse(start), end: Date.parse(end) }))];
}

export const within = (pieces, { start, end }) =>
  pieces.filter((piece) => piece.start < end && start < piece.end)
    .map((piece) => ({ ...piece, start: Math.max(start, piece.start), end: Math.min(end, piece.end) }))
    .map((piece) => ({ ...piece, seconds: (piece.end - piece.start) / 1000 }));

const placed = (part, whole) => ({
  left: percent((part.start - whole.start) / (whole.end - whole.start)),
  width: percent((part.end - part.start) / (whole.end - whole.start)),
});

// A traveller's clock is that of the last window that had begun.
export function zonesOf({ windows }) {
  const changes = windows.filter((row, n) => row.timezone !== windows[n - 1]?.timezone);
  return (time) => (changes.findLast((row) => Date.parse(row.window_start) <= time) ?? changes[0]).timezone;
}

export const ribbon = (pieces, span, zoneAt) =>
  h(".ribbon", within(pieces, span).map((piece) =>
    h(piece.name ? "i" : "i.idle", {
      title: `${clock(piece.start, zoneAt(piece.start))} ${piece.name ? category(piece.name) : t("Idle")} · ${duration(piece.seconds)}`,
      css: { ...placed(piece, span), ...(piece.name && { "--colour": colour(piece.name) }) },
    })));

export const hourOf = (time, zone) => time - (time % MINUTE) - (minuteOfDay(clock(time, zone)) % 60) * MINUTE;

// A drag selects whole minutes, and a click the piece under it.
export function overview(pieces, span, zoneAt, selected, select) {
  const marker = h(".marker", { hidden: !selected, css: selected ? placed(selected, span) : {} });
  const strip = h(".strip", ribbon(pieces, span, zoneAt), marker);
  const timeAt = (event) => {
    const box = strip.getBoundingClientRect();
    return span.start + Math.min(1, Math.max(0, (event.clientX - box.left) / box.width)) * (span.end - span.start);
  };
  let first;
  const dragged = (event) => {
    const [start, end] = [timeAt(first), timeAt(event)].map((time) => Math.round(time / MINUTE) * MINUTE).sort((a, b) => a - b);
    return Math.abs(event.clientX - first.clientX) > 4 && start < end ? { start, end } : null;
  };
  strip.onpointerdown = (event) => strip.setPointerCapture((first = event).pointerId);
  strip.onpointercancel = () => (first = null);
  strip.onpointermove = (event) => {
    if (!first || !dragged(event)) return;
    marker.hidden = false;
    Object.assign(marker.style, placed(dragged(event), span));
  };
  strip.onpointerup = (event) => {
    if (!first) return;
    const range = dragged(event) ?? pieces.find(({ start, end }) => start <= timeAt(event) && timeAt(event) < end);
    first = null;
    select(range && { start: range.start, end: range.end });
  };
  const ticks = [];
  for (let start = span.start, end; start < span.end; start = end) {
    end = Math.min(span.end, hourOf(start + HOUR, zoneAt(start + HOUR)));
    ticks.push(h("span", { css: { width: placed({ start, end }, span).width } }, clock(start, zoneAt(end - 1)).slice(0, 2)));
  }
  return h(".overview", strip, h(".ticks", ticks));
}
