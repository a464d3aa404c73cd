// A subscription's limits over time: each window rises until it resets.

import { dayOfTime, moment, shortMoment, startOfDay } from "./calendar.js";
import { newChart, shape, sideAxis, timeAxis } from "./chart.js";
import { addCursor } from "./cursor.js";
import { report } from "./data.js";
import { byId, choice, fillWhenOpen, table } from "./dom.js";
import { counted, whole } from "./formats.js";
import { chartedDays, chosenDays, linkTo } from "./selection.js";

const percentage = (value) => `${d3.format(".1~f")(value)}%`;

function readingsOf(limit) {
  return limit.times.map((time, index) => ({ limit, time, percent: limit.percents[index] }));
}

/** A window holds its last reading until it resets, also into a day that has no reading. */
function outlineOf(limit, start, end) {
  const all = readingsOf(limit);
  const readings = all.filter((reading) => start <= reading.time && reading.time < end);
  const earlier = all.findLast((reading) => reading.time < start);
  if (earlier) readings.unshift({ ...earlier, time: start, takenAt: earlier.time });
  const last = readings.at(-1);
  return [...readings, { ...last, time: Math.max(last.time, Math.min(limit.resetsAt, end)) }];
}

function peakOf(outline) {
  return d3.max(outline, (reading) => reading.percent);
}

function describeReading({ limit, time, takenAt = time, percent }) {
  return [
    moment(takenAt),
    `${limit.name}: ${percentage(percent)} used`,
    `Resets ${shortMoment(limit.resetsAt)}`,
  ];
}

/** The end of an outline is no reading. */
function stopsOn(outline, x, y) {
  const stops = outline
    .slice(0, -1)
    .map((reading) => ({ reading, x: x(reading.time), y: y(reading.percent) }));
  d3.greatest(stops, (stop) => stop.reading.percent).notable = true;
  return stops;
}

/** A year has many readings to a pixel. The first and the last of them draw the same line. */
function visibleOf(outline, x) {
  const pixels = outline.map((reading) => Math.round(x(reading.time)));
  return outline.filter(
    (_, index) => pixels[index - 1] !== pixels[index] || pixels[index + 1] !== pixels[index],
  );
}

function drawLimitChart(holder, outlines, start, end, selection) {
  const chart = newChart(holder);
  const x = timeAxis(chart, start, end);
  const highest = d3.max(outlines, peakOf);
  const y = d3.scaleLinear([0, Math.max(100, highest)], [chart.bottom, chart.top]);
  const area = d3
    .area(
      (one) => x(one.time),
      chart.bottom,
      (one) => y(one.percent),
    )
    .curve(d3.curveStepAfter);
  const visible = outlines.map((outline) => visibleOf(outline, x));
  sideAxis(chart, y, [0, 50, 100], percentage);
  shape(chart, "path", { class: "area", d: visible.map(area).join("") });
  shape(chart, "path", { class: "line thin", d: visible.map(area.lineY1()).join("") });
  const label = `Use of the ${outlines[0][0].limit.name}`;
  addCursor(chart, {
    key: label,
    label,
    stops: outlines.flatMap((outline) => stopsOn(outline, x, y)).sort((a, b) => a.x - b.x),
    describe: (stop) => describeReading(stop.reading),
    linkOf: (stop) => linkTo(selection, { day: dayOfTime(stop.reading.time) }),
  });
}

function limitTable(limits, selection) {
  const peaks = limits.map((limit) => d3.greatest(readingsOf(limit), (reading) => reading.percent));
  const link = ({ limit, time }) => {
    const href = linkTo(selection, { day: dayOfTime(time) });
    return choice({ key: `${limit.name} ${limit.resetsAt}`, href }, moment(time));
  };
  const columns = [
    { heading: "highest at", cell: link },
    { heading: "limit", cell: ({ limit }) => limit.name, look: "text" },
    { heading: "first reading", cell: ({ limit }) => shortMoment(limit.times[0]) },
    { heading: "reset", cell: ({ limit }) => shortMoment(limit.resetsAt) },
    { heading: "used", cell: (peak) => percentage(peak.percent), look: "strong" },
  ];
  return table(
    "wrapping",
    columns,
    d3.sort(peaks, (peak) => -peak.time),
  );
}

function tallyOf(outlines) {
  const peaks = outlines.map(peakOf);
  const full = peaks.filter((peak) => peak >= 100).length;
  const windows = counted(outlines.length, "window");
  return full
    ? `Ran out in ${whole(full)} of ${windows}`
    : `At most ${percentage(d3.max(peaks))} in ${windows}`;
}

/** The readings often begin long after the requests do, so they have their own first day. */
function daysOfLimits(selection) {
  if (chosenDays(selection)) return chosenDays(selection);
  if (selection.chat) return chartedDays(selection);
  return {
    first: dayOfTime(d3.min(report.limits, (limit) => limit.times[0])),
    last: dayOfTime(d3.max(report.limits, (limit) => limit.times.at(-1))),
  };
}

export function drawLimits(selection) {
  if (!report.limits.length) return;
  const days = daysOfLimits(selection);
  const start = startOfDay(days.first);
  const end = startOfDay(days.last + 1);
  const shown = report.limits.filter((limit) => limit.times[0] < end && limit.resetsAt > start);
  byId("no-limits").hidden = shown.length > 0;
  byId("with-limits").hidden = !shown.length;
  for (const panel of document.querySelectorAll("[data-limit]")) {
    const limits = shown.filter((limit) => limit.name === panel.dataset.limit);
    panel.hidden = !limits.length;
    if (!limits.length) continue;
    const outlines = limits.map((limit) => outlineOf(limit, start, end));
    panel.querySelector(".tally").textContent = tallyOf(outlines);
    drawLimitChart(panel.querySelector(".chart"), outlines, start, end, selection);
  }
  fillWhenOpen(byId("by-window"), () => limitTable(shown, selection));
}
