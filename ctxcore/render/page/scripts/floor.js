// The floor of each project over time. The cards are in the page already; this adds their charts.

import { moment } from "./calendar.js";
import { marks, newChart, shape, shapes, timeAxis, valueAxis } from "./chart.js";
import { addCursor } from "./cursor.js";
import { report } from "./data.js";
import { byId, element } from "./dom.js";
import { tokens, whole } from "./formats.js";

const floorCards = [...document.querySelectorAll("details.floor")];

function describeFloorStop(stop) {
  return [moment(stop.time), ...(stop.lines ?? [`First request: ${whole(stop.tokens)} tokens`])];
}

function drawFloorChart(holder, { project, samples, levels, steps }) {
  const chart = newChart(holder);
  const end = samples.at(-1).time;
  const x = timeAxis(chart, Math.min(samples[0].time, levels[0].time), end);
  const y = valueAxis(chart, 1.1 * d3.max([...samples, ...levels], (one) => one.tokens), tokens);
  const positioned = (one) => ({ ...one, x: x(one.time), y: y(one.tokens) });
  const dots = samples.map(positioned);
  const corners = [...levels, { ...levels.at(-1), time: end }].map(positioned);
  const levelAt = (time) => levels.findLast((level) => level.time <= time) ?? levels[0];
  const changes = steps.map((step) => ({
    ...step,
    x: x(step.time),
    y: y(levelAt(step.time).tokens),
    notable: true,
  }));
  const line = d3
    .line(
      (corner) => corner.x,
      (corner) => corner.y,
    )
    .curve(d3.curveStepAfter);
  shapes(chart, "circle", dots, { class: "sample", cx: (dot) => dot.x, cy: (dot) => dot.y, r: 3 });
  shape(chart, "path", { class: "line", d: line(corners) });
  marks(
    chart,
    changes.filter((step) => step.up),
    "up",
  );
  marks(
    chart,
    changes.filter((step) => !step.up),
    "down",
  );
  addCursor(chart, {
    key: `floor ${project}`,
    label: `Floor of ${project} over time`,
    stops: d3.sort([...dots, ...changes], (stop) => stop.time),
    describe: describeFloorStop,
  });
}

function drawFloorCard(card, index) {
  if (card.open && !card.hidden) drawFloorChart(card.querySelector(".chart"), report.floors[index]);
}

function withoutChart(project) {
  const size = report.floorSizes.get(project);
  if (!size)
    return ["No chat of this project began clean in this period, so its floor was not measured."];
  const command = element("code", {}, "ctxcore floor");
  return [
    `The floor of ${project} is `,
    element("b", {}, size),
    ". ",
    command,
    " shows what it is made of.",
  ];
}

/** A choice of project or chat leaves only that project's floor. */
export function drawFloors(selection) {
  if (!floorCards.length) return;
  const project = selection.project ?? selection.chat?.project ?? null;
  floorCards.forEach((card, index) => {
    card.hidden = project !== null && report.floors[index].project !== project;
    if (report.floors[index].project === project) card.open = true;
    drawFloorCard(card, index);
  });
  byId("no-floor").hidden = floorCards.some((card) => !card.hidden);
  byId("no-floor").replaceChildren(...withoutChart(project));
}

floorCards.forEach((card, index) =>
  card.addEventListener("toggle", () => drawFloorCard(card, index)),
);
