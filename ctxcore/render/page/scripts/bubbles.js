// Time alive against time active. Chats last from a minute to months, so both axes are logarithmic.

import { bottomAxis, labelsThatFit, newChart, shape, shapes, sideAxis } from "./chart.js";
import { addCursor } from "./cursor.js";
import { byId } from "./dom.js";
import { DAY, HOUR, MINUTE, duration, money, whole } from "./formats.js";
import { linkTo } from "./selection.js";

const MOST_BUBBLES = 300;
const ROUND_DURATIONS = [MINUTE, 10 * MINUTE, HOUR, 6 * HOUR, DAY, 7 * DAY, 30 * DAY, 365 * DAY];

function durationScale(longest, range) {
  return d3.scaleLog([MINUTE / 1.6, Math.max(2.5 * longest, 2 * HOUR)], range);
}

function durationTicks(scale) {
  return ROUND_DURATIONS.filter((seconds) => seconds <= scale.domain()[1]);
}

function drawBubbleAxes(chart, x, y) {
  const across = durationTicks(x);
  const stride = Math.ceil(across.length / (2 * labelsThatFit(chart)));
  const labelled = across.filter((_, index) => index % stride === 0);
  bottomAxis(
    chart,
    labelled.map((seconds) => ({ x: x(seconds), label: duration(seconds) })),
  );
  sideAxis(chart, y, durationTicks(y), duration);
  shape(chart, "text", { class: "side", x: chart.right, y: chart.bottom - 6 }).text("alive →");
  shape(chart, "text", { x: chart.left + 4, y: chart.top + 4 }).text("↑ active");
  const end = Math.min(x.domain()[1], y.domain()[1]);
  shape(chart, "path", {
    class: "never-idle",
    d: `M${chart.left},${chart.bottom}L${x(end)},${y(end)}`,
  });
}

function describeBubble({ sum }) {
  const chat = sum.key;
  return [
    chat.name,
    `${money(sum)} in ${chat.project}`,
    `Alive ${duration(chat.alive)}, active ${duration(chat.active)}`,
  ];
}

/** `sums` has one entry for each conversation, the costliest first. */
export function drawBubbles(selection, sums) {
  const drawn = sums.slice(0, MOST_BUBBLES);
  byId("bubbles-note").textContent =
    drawn.length < sums.length
      ? `The costliest ${drawn.length} of ${whole(sums.length)} are drawn.`
      : "";
  const chart = newChart(byId("bubbles"));
  if (!drawn.length) return;
  const x = durationScale(
    d3.max(drawn, (sum) => sum.key.alive),
    [chart.left, chart.right],
  );
  const y = durationScale(
    d3.max(drawn, (sum) => sum.key.active),
    [chart.bottom, chart.top],
  );
  const radius = d3.scaleSqrt([0, drawn[0].usd || 1], [0, drawn.length > 100 ? 15 : 22]);
  const stops = drawn.map((sum) => ({
    sum,
    x: x(Math.max(sum.key.alive, MINUTE)),
    y: y(Math.max(sum.key.active, MINUTE)),
    chosen: sum.key === selection.chat,
  }));
  drawBubbleAxes(chart, x, y);
  const circles = shapes(chart, "circle", stops, {
    class: "bubble",
    cx: (stop) => stop.x,
    cy: (stop) => stop.y,
    r: (stop) => Math.max(2, radius(stop.sum.usd)),
  });
  circles.classed("chosen", (stop) => stop.chosen);
  addCursor(chart, {
    key: "bubbles",
    label: "Conversations by time alive and time active, the costliest first",
    stops,
    describe: describeBubble,
    linkOf: (stop) => linkTo(selection, { chat: stop.sum.key }),
    locate: (all, across, down) =>
      d3.least(all, (stop) => Math.hypot(stop.x - across, stop.y - down)),
  });
}
