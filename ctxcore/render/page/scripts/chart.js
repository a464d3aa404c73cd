// The frame and axes that every chart has. Colours come from the style sheet, through classes,
// so the charts follow the dark theme and the printer without being drawn again.

import { dateOfTime, timeOfDate } from "./calendar.js";
import { MINUTE } from "./formats.js";

const LABEL_ROOM = 84; // pixels for each label along the bottom
const SMALLEST = { width: 160, height: 80 }; // a preview may load the page before it has a size

/** An empty chart that fills its holder. The four sides are those of the plotting area. */
export function newChart(holder, margins = {}) {
  const { left = 46, right = 10, top = 12, bottom = 26 } = margins;
  holder.replaceChildren();
  const box = holder.getBoundingClientRect();
  const width = Math.max(box.width, SMALLEST.width);
  const height = Math.max(box.height, SMALLEST.height);
  const svg = d3.select(holder).append("svg");
  svg.attr("viewBox", [0, 0, width, height]).attr("aria-hidden", true);
  return { holder, svg, width, left, top, right: width - right, bottom: height - bottom };
}

/** Appends one shape for each item. An attribute is a value, or a function of the item. */
export function shapes(chart, tag, items, attributes) {
  const drawn = chart.svg.append("g").selectAll(tag).data(items).join(tag);
  for (const [name, value] of Object.entries(attributes)) drawn.attr(name, value);
  return drawn;
}

export function shape(chart, tag, attributes) {
  return shapes(chart, tag, [null], attributes);
}

/** Shades the whole height, from each item's `from` to its `to`. */
export function stripes(chart, items, look) {
  shapes(chart, "rect", items, {
    class: look,
    x: (item) => item.from,
    width: (item) => Math.max(item.to - item.from, 2),
    y: chart.top,
    height: chart.bottom - chart.top,
  });
}

const MARK_PATHS = {
  diamond: "M0,-6.5L6.5,0L0,6.5L-6.5,0Z",
  up: "M0,-7L6.5,5H-6.5Z",
  down: "M0,7L6.5,-5H-6.5Z",
};

/** Marks differ in shape as well as in colour. Each item has an `x` and a `y`. */
export function marks(chart, items, form) {
  const transform = (item) => `translate(${item.x},${item.y})`;
  shapes(chart, "path", items, { class: `mark ${form}`, d: MARK_PATHS[form], transform });
}

export function labelsThatFit(chart) {
  return Math.max(2, Math.floor((chart.right - chart.left) / LABEL_ROOM));
}

export function sideAxis(chart, scale, values, label) {
  const y = (value) => scale(value);
  shapes(chart, "line", values, {
    class: "grid-line",
    x1: chart.left,
    x2: chart.right,
    y1: y,
    y2: y,
  });
  shapes(chart, "text", values, { class: "side", x: chart.left - 8, y, dy: "0.32em" }).text(label);
}

/** A scale from zero up to `top`, with its axis. */
export function valueAxis(chart, top, label) {
  const scale = d3.scaleLinear([0, top], [chart.bottom, chart.top]);
  sideAxis(chart, scale, scale.ticks(Math.max(2, (chart.bottom - chart.top) / 55)), label);
  return scale;
}

/** Each tick has an `x` and a `label`. */
export function bottomAxis(chart, ticks) {
  const x = (tick) => tick.x;
  const inward = (tick) => Math.min(tick.x, chart.width - 3.5 * tick.label.length);
  shapes(chart, "line", ticks, {
    class: "tick",
    x1: x,
    x2: x,
    y1: chart.bottom,
    y2: chart.bottom + 4,
  });
  const labels = shapes(chart, "text", ticks, { class: "below", x: inward, y: chart.bottom + 19 });
  labels.text((tick) => tick.label);
}

function tickLabel(date) {
  if (d3.utcDay(date) < date) return d3.utcFormat("%H:%M")(date);
  return d3.utcFormat(d3.utcYear(date) < date ? "%b %-d" : "%b %Y")(date);
}

/** A scale for the times from `start` to `end`, with its axis. */
export function timeAxis(chart, start, end) {
  const room = labelsThatFit(chart);
  // Wide enough for ticks a whole minute apart.
  const padding = Math.max(0, (room * MINUTE - (end - start)) / 2);
  const scale = d3.scaleLinear([start - padding, end + padding], [chart.left + 8, chart.right - 8]);
  const dates = d3.utcTicks(...scale.domain().map(dateOfTime), room);
  const stride = Math.ceil(dates.length / (room + 1));
  const shown = dates.filter((_, index) => index % stride === 0);
  bottomAxis(
    chart,
    shown.map((date) => ({ x: scale(timeOfDate(date)), label: tickLabel(date) })),
  );
  return scale;
}
