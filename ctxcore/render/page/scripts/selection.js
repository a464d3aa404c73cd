// What the reader has chosen. It lives in the address, so every choice is a link and Back works.
// A selection has a `span` of days, one `day` (within the span, if there is one), a `project` and
// a `chat`. Each may be null.

import { isWithin, isoDay, parseDay, spanOf } from "./calendar.js";
import { report } from "./data.js";

export const EVERYTHING = { span: null, day: null, project: null, chat: null };

const REPORT_SPAN = spanOf(report.slices);

/** Only the days that the report has, whatever was typed into the address. */
function spanBetween(from, to) {
  if (from === null || to === null) return null;
  const span = { first: Math.max(from, REPORT_SPAN.first), last: Math.min(to, REPORT_SPAN.last) };
  return span.first <= span.last ? span : null;
}

export function currentSelection() {
  const address = new URLSearchParams(location.hash.slice(1));
  const chatId = address.get("chat");
  return {
    span: spanBetween(parseDay(address.get("from")), parseDay(address.get("to"))),
    day: parseDay(address.get("day")),
    project: report.projects.find((name) => name === address.get("project")) ?? null,
    chat: report.chats.find((chat) => chat.id === chatId) ?? null,
  };
}

/** The address of a selection with some of its choices changed. */
export function linkTo(selection, changes = {}) {
  const { span, day, project, chat } = { ...selection, ...changes };
  const address = new URLSearchParams();
  if (span) {
    address.set("from", isoDay(span.first));
    address.set("to", isoDay(span.last));
  }
  if (day !== null) address.set("day", isoDay(day));
  if (project !== null) address.set("project", project);
  if (chat) address.set("chat", chat.id);
  // A bare "#" would scroll to the top.
  return "#" + (address.toString() || "everything");
}

export function isEverything(selection) {
  return Object.values(selection).every((choice) => choice === null);
}

/** The chosen day, else the chosen span, else null. */
export function chosenDays({ span, day }) {
  return day === null ? span : { first: day, last: day };
}

/**
 * The rows within a selection. A view that makes a choice lifts that choice, so that it goes on
 * showing the alternatives.
 */
export function narrowed(rows, selection, lifted = {}) {
  const wanted = { ...selection, ...lifted };
  const days = chosenDays(wanted);
  return rows.filter((row) => {
    if (days && !isWithin(row.day, days)) return false;
    if (wanted.project !== null && row.project !== wanted.project) return false;
    return !wanted.chat || row.chat === wanted.chat;
  });
}

/** The days that a chart over time covers. */
export function chartedDays({ span, chat }) {
  if (span) return span;
  return chat ? spanOf(narrowed(report.slices, EVERYTHING, { chat })) : REPORT_SPAN;
}
