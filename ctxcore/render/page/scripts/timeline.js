// The chart of one conversation's context, by time or by request.

import { dayOfTime, isWithin } from "./calendar.js";
import {
  bottomAxis,
  labelsThatFit,
  marks,
  newChart,
  shape,
  stripes,
  timeAxis,
  valueAxis,
} from "./chart.js";
import { addCursor } from "./cursor.js";
import { report } from "./data.js";
import { describePause, describeRequest } from "./events.js";
import { tokens, whole } from "./formats.js";

const FEW_POINTS = 30; // so few that each gets a dot

function requestAxis(chart, count) {
  const scale = d3.scaleLinear([1, count], [chart.left + 8, chart.right - 8]);
  const numbers = scale.ticks(labelsThatFit(chart)).filter(Number.isInteger);
  bottomAxis(
    chart,
    numbers.map((number) => ({ x: scale(number), label: whole(number) })),
  );
  return scale;
}

function horizontalPosition(chart, points, axis) {
  if (axis === "request") {
    const scale = requestAxis(chart, points.at(-1).request);
    return (point) => scale(point.request);
  }
  const scale = timeAxis(chart, points[0].time, points.at(-1).time);
  return (point) => scale(point.time);
}

/** The first warning level is always in the picture, so that a small chat looks small. */
function contextAxis(chart, points) {
  const peak = d3.max(points, (point) => point.context);
  return valueAxis(chart, 1.1 * Math.max(peak, report.levels.yellow), tokens);
}

function drawLevels(chart, y) {
  for (const [colour, level] of Object.entries(report.levels)) {
    if (y(level) < chart.top) continue;
    shape(chart, "path", {
      class: `level ${colour}`,
      d: `M${chart.left},${y(level)}H${chart.right}`,
    });
  }
}

function pausesOf(stops) {
  const interrupted = d3.pairs(stops).filter(([, after]) => after.pause);
  return interrupted.map(([before, after]) => {
    return { before, after, from: before.x, to: after.x, x: (before.x + after.x) / 2 };
  });
}

/** A pause costs nothing while it lasts, so it has a dotted line and no area. */
function drawContext(chart, stops, pauses, isWhole) {
  const runs = [];
  for (const stop of stops) {
    if (stop.pause || !runs.length) runs.push([]);
    runs.at(-1).push(stop);
  }
  // Between two requests the context stays. Between two kept ones, it was on its way.
  const curve = isWhole ? d3.curveStepAfter : d3.curveLinear;
  const area = d3
    .area(
      (stop) => stop.x,
      chart.bottom,
      (stop) => stop.y,
    )
    .curve(curve);
  const waits = pauses.map(({ before, after }) => `M${before.x},${before.y}H${after.x}V${after.y}`);
  shape(chart, "path", { class: "area", d: runs.map(area).join("") });
  shape(chart, "path", { class: "line", d: runs.map(area.lineY1()).join("") });
  shape(chart, "path", { class: "line waiting", d: waits.join("") });
  if (stops.length <= FEW_POINTS) {
    shape(chart, "path", {
      class: "line dots",
      d: stops.map((stop) => `M${stop.x},${stop.y}h0`).join(""),
    });
  }
}

/** Veils what lies outside the chosen days. */
function drawVeils(chart, stops, days) {
  const within = stops.filter((stop) => isWithin(dayOfTime(stop.time), days));
  if (!within.length) return;
  const veils = [];
  if (within[0] !== stops[0]) veils.push({ from: chart.left, to: within[0].x - 7 });
  if (within.at(-1) !== stops.at(-1)) veils.push({ from: within.at(-1).x + 7, to: chart.right });
  stripes(chart, veils, "veil");
}

/** `days` is the span that the reader has chosen, or null. */
export function drawTimeline(holder, chat, points, axis, days) {
  const chart = newChart(holder);
  const xOf = horizontalPosition(chart, points, axis);
  const backdrop = { ...chart, svg: chart.svg.append("g") };
  const y = contextAxis(chart, points);
  const stops = points.map((point) => ({
    ...point,
    x: xOf(point),
    y: y(point.context),
    notable: Boolean(point.pause || point.rebuild || point.compaction),
  }));
  const pauses = pausesOf(stops);
  stripes(backdrop, pauses, "pause");
  drawLevels(chart, y);
  drawContext(chart, stops, pauses, points.length === chat.timeline.requests);
  marks(
    chart,
    stops.filter((stop) => stop.compaction),
    "down",
  );
  marks(
    chart,
    stops.filter((stop) => stop.rebuild),
    "diamond",
  );
  if (days) drawVeils(chart, stops, days);
  addCursor(chart, {
    key: "timeline",
    label: `Context of ${chat.name}, by ${axis}`,
    stops: d3.sort([...stops, ...pauses], (stop) => stop.x),
    describe: (stop) =>
      stop.after ? describePause(stop.before, stop.after) : describeRequest(stop),
  });
}
