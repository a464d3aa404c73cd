// The words for what happened in a conversation, for its chart's readout and for its table.

import { moment, shortMoment } from "./calendar.js";
import { report } from "./data.js";
import { table } from "./dom.js";
import { counted, duration, tokens, usd, whole } from "./formats.js";

/** Every request costs something, so nothing means that its model has no price. */
function costOf(point) {
  return point.usd ? usd(point.usd) : "no price";
}

export function eventsAt({ pause, compaction, rebuild }) {
  const lines = [];
  if (pause) lines.push(`After a pause of ${duration(pause.seconds)}`);
  if (compaction) {
    lines.push(
      compaction.before ? `Compacted from ${tokens(compaction.before)}` : "After a compaction",
    );
  }
  if (rebuild) {
    const extra = rebuild.extraUsd ? `, ${usd(rebuild.extraUsd)} extra` : "";
    lines.push(
      `Cache rebuilt (${report.causes[rebuild.cause]}): ${tokens(rebuild.tokens)}${extra}`,
    );
  }
  return lines;
}

export function describeRequest(point) {
  return [
    moment(point.time),
    `Context: ${whole(point.context)} tokens`,
    `Request ${whole(point.request)}: ${costOf(point)}`,
    ...eventsAt(point),
  ];
}

export function describePause(before, after) {
  return [
    `Pause of ${duration(after.pause.seconds)}`,
    `${shortMoment(before.time)} to ${shortMoment(after.time)}`,
    `Left at ${whole(before.context)} tokens`,
    `Coming back: ${costOf(after)}`,
  ];
}

export function eventTable(points) {
  const columns = [
    { heading: "time", cell: (point) => moment(point.time) },
    { heading: "what happened", cell: (point) => eventsAt(point).join(". "), look: "text" },
    { heading: "context", cell: (point) => tokens(point.context) },
    { heading: "request", cell: costOf, look: "strong" },
  ];
  return table("wrapping", columns, points);
}

const EVENT_NOUNS = { pauses: "pause", rebuilds: "rebuild", compactions: "compaction" };

/** Such as "6 pauses", and how many of them are drawn if not all are. */
export function eventCounts(timeline) {
  return Object.entries(EVENT_NOUNS).flatMap(([kind, noun]) => {
    const count = timeline.counts[kind];
    const drawn = timeline[kind].length;
    if (!count) return [];
    return counted(count, noun) + (drawn < count ? ` (the largest ${whole(drawn)} drawn)` : "");
  });
}
