// Draws the charts from the data that charts.py embeds. Names only ever reach a canvas, as text.
"use strict";

const data = JSON.parse(document.getElementById("chart-data").textContent);
const MINUTE = 60, HOUR = 3600, DAY = 86400;
let timelineAxis = "time";

// Words and numbers

const compact = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });
const tokens = (count) => compact.format(count).replace("K", "k");
const whole = (count) => count.toLocaleString("en-US");

function usd(amount) {
  const digits = amount > 0 && amount < 0.0095
    ? { maximumSignificantDigits: 1 }
    : { minimumFractionDigits: 2, maximumFractionDigits: 2 };
  return "$" + amount.toLocaleString("en-US", digits);
}

const DATE = { month: "short", day: "numeric" };
const CLOCK = { hour: "2-digit", minute: "2-digit", hourCycle: "h23" };
const when = (seconds, parts) => new Date(seconds * 1000).toLocaleString("en-US", parts);
const moment = (seconds) => when(seconds, { year: "numeric", ...DATE, ...CLOCK });
const calendarDay = (day, parts) => when(Date.parse(day) / 1000, { ...parts, timeZone: "UTC" });

function colour(name, opacity = 1) {
  const value = getComputedStyle(document.documentElement).getPropertyValue("--" + name).trim();
  return Chart.helpers.color(value).alpha(opacity).rgbString();
}

// Axes and marks

function axis(title, options = {}) {
  return {
    type: "linear",
    title: { display: true, text: title, padding: 2 },
    border: { display: false },
    grid: { color: colour("rule"), tickLength: 6, tickColor: "transparent" },
    ...options,
  };
}

function tokenAxis(title, options = {}) {
  const ticks = { callback: (value) => tokens(value), maxTicksLimit: 6, includeBounds: false };
  return axis(title, { min: 0, ticks, ...options });
}

const TIME_STEPS = [
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 4, 7, 14, 28, 56, 91, 182].map((count) => count * DAY),
];

// Ticks on round local times, which spares the page a date library.
function roundTimes(min, max, count) {
  const least = (max - min) / count;
  const step = TIME_STEPS.find((one) => one >= least) ?? Math.ceil(least / (365 * DAY)) * 365 * DAY;
  const cursor = new Date(min * 1000), found = [];
  cursor.setHours(0, 0, 0, 0);
  while (cursor / 1000 <= max) {
    if (cursor / 1000 >= min) found.push(cursor / 1000);
    if (step >= DAY) cursor.setDate(cursor.getDate() + step / DAY);
    else cursor.setTime(cursor.getTime() + step * 1000);
  }
  return found;
}

function timeAxis(first, last) {
  const margin = Math.max((last - first) * 0.015, (2 * MINUTE - (last - first)) / 2);
  const oneDay = when(first, DATE) === when(last, DATE) && last - first < DAY;
  const year = last - first > 300 * DAY ? { year: "numeric" } : {};
  const label = (time) => when(time, when(time, CLOCK) === "00:00" ? { ...DATE, ...year } : CLOCK);
  const title = last - first > 3 * DAY ? "day" : `time${oneDay ? " on" : ", from"} ${when(first, DATE)}`;
  return axis(title, {
    min: first - margin,
    max: last + margin,
    grid: { drawOnChartArea: false, tickLength: 5, tickColor: colour("faint") },
    afterBuildTicks(scale) {
      const count = Math.max(3, scale.chart.width / (year.year ? 120 : 90));
      scale.ticks = roundTimes(scale.min, scale.max, count).map((value) => ({ value }));
    },
    ticks: { callback: label, maxRotation: 0 },
  });
}

function marks(points, shape, name, options = {}) {
  return {
    type: "scatter", data: points, pointStyle: shape, order: -1, clip: false,
    pointRadius: 6, pointHoverRadius: 8,
    backgroundColor: colour(name), borderColor: colour("card"), ...options,
  };
}

// A mark lies on a point of the line; one entry says it all.
const tooltip = (title, lines) => ({
  displayColors: false,
  filter: (item, index) => index === 0,
  callbacks: { title: (items) => items.map((item) => title(item.raw)), label: (item) => lines(item.raw) },
});

// Context over time

function shadePauses(chart, points) {
  const { ctx, chartArea: area, scales: { x } } = chart;
  ctx.fillStyle = colour("pause");
  points.forEach((point, index) => {
    if (!point.pause || !index) return;
    const from = x.getPixelForValue(points[index - 1].x), to = x.getPixelForValue(point.x);
    ctx.fillRect(from, area.top, Math.max(to - from, 2), area.height);
  });
}

function drawLevel({ ctx, chartArea: area, scales: { y } }, name, dash) {
  const level = data.levels[name], height = y.getPixelForValue(level);
  if (level > y.max) return;
  ctx.save();
  ctx.strokeStyle = ctx.fillStyle = colour(name);
  ctx.setLineDash(dash);
  ctx.stroke(new Path2D(`M${area.left} ${height}H${area.right}`));
  ctx.font = `600 11px ${Chart.defaults.font.family}`;
  ctx.fillText(name, area.right + 6, height - 2);
  ctx.fillText(tokens(level), area.right + 6, height + 10);
  ctx.restore();
}

// The same for all, so that heights compare, and up to the next level at least.
function contextCeiling() {
  const peak = data.timelines.flat().reduce((most, point) => Math.max(most, point.context), 0);
  const next = Object.values(data.levels).filter((level) => level > peak);
  return 1.12 * (next.length ? Math.min(...next) : peak);
}

function timeline(index) {
  const points = data.timelines[index].map((p) => ({ ...p, x: p[timelineAxis], y: p.context }));
  const first = points[0].x, last = points.at(-1).x;
  const ticks = { precision: 0, maxRotation: 0, maxTicksLimit: 8, includeBounds: false };
  const x = timelineAxis === "time"
    ? timeAxis(first, last)
    : axis("request", { min: 0, max: last + 1, grid: { display: false }, ticks });
  const inPause = (look) => (segment) => (points[segment.p1DataIndex].pause ? look : undefined);
  const line = {
    data: points, stepped: "before", fill: true, borderWidth: 2, borderJoinStyle: "round",
    pointRadius: points.length < 20 ? 3 : 0, pointBackgroundColor: colour("read"),
    borderColor: colour("read"), backgroundColor: colour("read", 0.22),
    // A pause costs nothing while it lasts, so it has no area.
    segment: { backgroundColor: inPause("transparent"), borderDash: inPause([2, 3]) },
  };
  const lines = (p) => [
    `Context: ${whole(p.context)} tokens`,
    `Request ${whole(p.request)}: ${p.usd ? usd(p.usd) : "no price"}`,
    ...[p.pause, p.compaction, p.rebuild].filter(Boolean),
  ];
  return {
    type: "line",
    data: {
      datasets: [
        line,
        marks(points.filter((p) => p.rebuild), "rectRot", "rebuild"),
        marks(points.filter((p) => p.compaction), "triangle", "ink", { rotation: 180, pointRadius: 7 }),
      ],
    },
    options: {
      layout: { padding: { right: 48 } }, // for the names of the levels
      scales: { x, y: tokenAxis("context, tokens", { max: contextCeiling() }) },
      plugins: { tooltip: tooltip((p) => moment(p.time), lines) },
    },
    plugins: [{
      id: "backdrop",
      beforeDraw: (chart) => shadePauses(chart, points),
      afterDatasetDraw(chart, drawn) {
        if (drawn.index > 0) return;
        drawLevel(chart, "yellow", [2, 3]);
        drawLevel(chart, "red", [7, 4]);
      },
    }],
  };
}

// Spend per day

function days() {
  const { starts, width, series } = data.days;
  const datasets = Object.entries(series).map(([label, values]) => ({
    label, data: values, backgroundColor: colour(label.split(" ").at(-1)), maxBarThickness: 56,
    categoryPercentage: starts.length > 100 ? 1 : 0.85,
  }));
  const year = starts.length * width > 300 ? { year: "numeric" } : {};
  const dayTicks = {
    callback: (index) => calendarDay(starts[index], { ...DATE, ...year }),
    maxRotation: 0, autoSkipPadding: 24, sampleSize: 12,
  };
  const dollars = (value) => (Number.isInteger(value) ? "$" + whole(value) : usd(value));
  const callbacks = {
    title: ([item]) => (width > 1 ? `${width} days from ` : "") + calendarDay(item.label, { dateStyle: "full" }),
    label: (item) => ` ${item.dataset.label}: ${usd(item.raw)}`,
    footer: (items) => "Total: " + usd(items.reduce((sum, item) => sum + item.raw, 0)),
  };
  return {
    type: "bar",
    data: { labels: starts, datasets },
    options: {
      interaction: { mode: "index" },
      scales: {
        x: axis("day", { type: "category", stacked: true, grid: { display: false }, ticks: dayTicks }),
        y: axis("spend", { stacked: true, ticks: { callback: dollars, maxTicksLimit: 6 } }),
      },
      plugins: {
        legend: { display: true, align: "start", labels: { boxWidth: 10, boxHeight: 10, padding: 14 } },
        tooltip: { callbacks },
      },
    },
  };
}

// Alive against active. Chats last from a minute to months, so both axes are logarithmic.

const SPANS = { "1m": 1 / 60, "10m": 1 / 6, "1h": 1, "6h": 6, "24h": 24, "7d": 168, "30d": 720, "1y": 8760 };

function spanAxis(title, most) {
  const max = Math.max(most * 2.5, 2);
  const shown = Object.entries(SPANS).filter(([, hours]) => hours <= max);
  return axis(title, {
    type: "logarithmic", min: SPANS["1m"] / 1.6, max,
    afterBuildTicks: (scale) => (scale.ticks = shown.map(([, value]) => ({ value }))),
    ticks: { callback: (value, index) => shown[index][0], maxRotation: 0 },
  });
}

function bubbles() {
  const dearest = data.bubbles[0].usd || 1, largest = data.bubbles.length > 100 ? 17 : 24;
  const points = data.bubbles.map((chat) => ({
    ...chat,
    x: Math.max(chat.alive, SPANS["1m"]),
    y: Math.max(chat.active, SPANS["1m"]),
    r: Math.max(2, largest * Math.sqrt(chat.usd / dearest)),
  }));
  const x = spanAxis("alive: first request to last", Math.max(...points.map((p) => p.x)));
  const y = spanAxis("active", Math.max(...points.map((p) => p.y)));
  const look = { backgroundColor: colour("read", 0.25), borderColor: colour("read", 0.8), clip: false };
  const neverIdle = {
    id: "neverIdle",
    beforeDatasetsDraw({ ctx, scales }) {
      const at = (hours) => `${scales.x.getPixelForValue(hours)} ${scales.y.getPixelForValue(hours)}`;
      ctx.save();
      ctx.strokeStyle = colour("soft");
      ctx.setLineDash([4, 4]);
      ctx.stroke(new Path2D(`M${at(x.min)}L${at(Math.min(x.max, y.max))}`));
      ctx.restore();
    },
  };
  return {
    type: "bubble",
    data: { datasets: [{ data: points, ...look }] },
    options: {
      scales: { x, y },
      plugins: { tooltip: tooltip((p) => p.label, (p) => [`${usd(p.usd)} in ${p.project}`, p.note]) },
    },
    plugins: [neverIdle],
  };
}

// The floor

function floor(index) {
  const { samples, levels, steps } = data.floors[index];
  const placed = (point) => ({ ...point, x: point.time, y: point.tokens });
  const x = timeAxis(Math.min(samples[0].time, levels[0].from), samples.at(-1).time);
  const corners = [...levels.map((l) => ({ ...l, time: l.from })), { ...levels.at(-1), time: x.max }];
  const level = corners.map((point) => placed({ ...point, lines: [`Floor: ${whole(point.tokens)} tokens`] }));
  const lines = (p) => p.lines ?? `First request: ${whole(p.tokens)} tokens`;
  return {
    type: "line",
    data: {
      datasets: [
        marks(steps.filter((s) => s.up).map(placed), "triangle", "rebuild", { pointRadius: 8, order: -2 }),
        marks(steps.filter((s) => !s.up).map(placed), "triangle", "ink", { pointRadius: 7, order: -2, rotation: 180 }),
        marks(samples.map(placed), "circle", "faint", { pointRadius: 3, pointHoverRadius: 4, borderWidth: 0, order: 1 }),
        { data: level, stepped: "before", pointRadius: 0, borderWidth: 2, borderColor: colour("read") },
      ],
    },
    options: {
      scales: { x, y: tokenAxis("tokens", { grace: "10%" }) },
      plugins: { tooltip: tooltip((p) => moment(p.time), lines) },
    },
  };
}

// Drawing

const CHARTS = { timeline, days, bubbles, floor };

function draw(selector = "canvas") {
  Object.assign(Chart.defaults, { color: colour("soft"), animation: false, maintainAspectRatio: false });
  Object.assign(Chart.defaults.interaction, { mode: "nearest", intersect: false });
  Object.assign(Chart.defaults.plugins.tooltip, { padding: 10, backgroundColor: "rgba(12, 14, 18, 0.94)" });
  Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
  Chart.defaults.plugins.legend.display = false;
  for (const canvas of document.querySelectorAll(selector)) {
    Chart.getChart(canvas)?.destroy();
    new Chart(canvas, CHARTS[canvas.dataset.chart](Number(canvas.dataset.index)));
  }
}

const buttons = document.querySelectorAll("[data-axis]");
for (const button of buttons) {
  button.addEventListener("click", () => {
    timelineAxis = button.dataset.axis;
    buttons.forEach((other) => other.setAttribute("aria-pressed", other === button));
    draw('[data-chart="timeline"]');
  });
}
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => draw());
document.documentElement.classList.add("js");
draw();
