// Spend over time. A bar is a day, or a week or a month where days would be too thin to choose.

import { cutInto, isWithin, labelsFor, shortDay, spanName, unitFor, weekday } from "./calendar.js";
import { bottomAxis, labelsThatFit, newChart, shapes, valueAxis } from "./chart.js";
import { IS_TOUCH_SCREEN, addCursor } from "./cursor.js";
import { report } from "./data.js";
import { byId, choice, element, fillWhenOpen, keepingFocus, table } from "./dom.js";
import { counted, hasNoPrice, money, usd, whole } from "./formats.js";
import { chartedDays, linkTo, narrowed } from "./selection.js";
import { KINDS, addUp, sumsBy } from "./sums.js";

const WIDEST_BAR = 64;
const NARROWEST_BAR = IS_TOUCH_SCREEN ? 14 : 7;

const hiddenKinds = new Set();

/** Choosing the chosen day again lets go of it. */
function dayLink(selection, day) {
  return linkTo(selection, { day: day === selection.day ? null : day });
}

function columnLink(selection, span) {
  if (span.first === span.last) return dayLink(selection, span.first);
  return linkTo(selection, { span, day: null });
}

function columnsOf(chart, spans, slices, selection) {
  const byDay = d3.group(slices, (slice) => slice.day);
  const step = (chart.right - chart.left) / spans.length;
  return spans.map((span, index) => {
    const own = d3.range(span.first, span.last + 1).flatMap((day) => byDay.get(day) ?? []);
    const from = chart.left + index * step;
    return {
      span,
      slices: own,
      sum: addUp(own),
      from,
      to: from + step,
      x: from + step / 2,
      notable: own.length > 0,
      chosen: selection.day !== null && isWithin(selection.day, span),
    };
  });
}

/** Names the costliest of several projects or conversations. */
function mostOf(slices, keyOf, nameOf) {
  const sums = sumsBy(slices, keyOf);
  return sums.length > 1 && sums[0].usd ? [`${usd(sums[0].usd)} in ${nameOf(sums[0].key)}`] : [];
}

/** The total is of every kind, whichever of them are drawn. */
function describeColumn({ span, slices, sum }) {
  const title = span.first === span.last ? weekday(span.first) : spanName(span);
  if (!slices.length) return [title, "No requests"];
  const kinds = KINDS.filter((kind) => sum[kind.usd]);
  return [
    title,
    `Total: ${money(sum)}, ${counted(sum.requests, "request")}`,
    ...mostOf(slices, (slice) => slice.project, String),
    ...mostOf(
      slices,
      (slice) => slice.chat,
      (chat) => `“${chat.name}”`,
    ),
    kinds.map((kind) => `${kind.name} ${usd(sum[kind.usd])}`).join(", "),
  ];
}

function drawBars(chart, columns, selection) {
  const kinds = KINDS.filter((kind) => !hiddenKinds.has(kind));
  const layers = d3
    .stack()
    .keys(kinds)
    .value((column, kind) => column.sum[kind.usd])(columns);
  const top = d3.max(layers.flat(), ([, upper]) => upper) || 1;
  const y = valueAxis(chart, top * 1.05, (value) =>
    Number.isInteger(value) ? `$${whole(value)}` : usd(value),
  );
  const width = Math.min(WIDEST_BAR, 0.8 * (columns[0].to - columns[0].from));
  for (const layer of layers) {
    const pieces = shapes(
      chart,
      "rect",
      layer.filter(([lower, upper]) => upper > lower),
      {
        class: `piece ${layer.key.look}`,
        x: (piece) => piece.data.x - width / 2,
        width,
        y: ([, upper]) => y(upper),
        height: ([lower, upper]) => y(lower) - y(upper),
      },
    );
    pieces.classed("dimmed", (piece) => selection.day !== null && !piece.data.chosen);
  }
}

function drawDayChart(slices, selection) {
  const chart = newChart(byId("days-chart"), { left: 52 });
  const span = chartedDays(selection);
  const unit = unitFor(span, (chart.right - chart.left) / NARROWEST_BAR);
  const columns = columnsOf(chart, cutInto(span, unit), slices, selection);
  const stride = Math.ceil(columns.length / labelsThatFit(chart));
  const labelled = columns.filter((_, index) => index % stride === 0);
  const label = labelsFor(span, unit);
  drawBars(chart, columns, selection);
  bottomAxis(
    chart,
    labelled.map((column) => ({ x: column.x, label: label(column.span.first) })),
  );
  byId("days-unit").textContent = unit.name;
  addCursor(chart, {
    key: "days",
    label: `Spend per ${unit.name}`,
    stops: columns,
    describe: describeColumn,
    linkOf: (column) => (column.slices.length ? columnLink(selection, column.span) : null),
  });
}

function kindSwitch(kind, selection) {
  const attributes = {
    type: "button",
    "aria-pressed": !hiddenKinds.has(kind),
    "data-key": kind.name,
  };
  const button = element(
    "button",
    attributes,
    element("i", { class: `key ${kind.look}` }),
    kind.name,
  );
  button.addEventListener("click", () => {
    if (!hiddenKinds.delete(kind)) hiddenKinds.add(kind);
    keepingFocus(() => drawDays(selection));
  });
  return element("li", {}, button);
}

function dayTable(days, kinds, selection) {
  const link = ({ key: day }) => {
    const target = {
      key: `day ${day}`,
      href: dayLink(selection, day),
      chosen: day === selection.day,
    };
    return choice(target, weekday(day));
  };
  const kindColumn = (kind) => ({
    heading: kind.name,
    cell: (sum) => (hasNoPrice(sum) ? "-" : usd(sum[kind.usd])),
  });
  const columns = [
    { heading: "day", cell: link },
    { heading: "requests", cell: (sum) => whole(sum.requests) },
    ...kinds.map(kindColumn),
    { heading: "total", cell: money, look: "strong" },
  ];
  return table(
    "wrapping",
    columns,
    d3.sort(days, (sum) => -sum.key),
  );
}

function costliestDay(days, selection) {
  if (days.length < 2 || !days[0].usd) return [];
  const { key: day, usd: amount } = days[0];
  const target = { key: "costliest day", href: linkTo(selection, { day }) };
  return ["Costliest day: ", choice(target, `${shortDay(day)}, ${usd(amount)}`)];
}

export function drawDays(selection) {
  const slices = narrowed(report.slices, selection, { day: null });
  const days = sumsBy(slices, (slice) => slice.day);
  const kinds = KINDS.filter((kind) => days.some((sum) => sum[kind.usd]));
  byId("days-legend").replaceChildren(...kinds.map((kind) => kindSwitch(kind, selection)));
  byId("costliest-day").replaceChildren(...costliestDay(days, selection));
  drawDayChart(slices, selection);
  fillWhenOpen(byId("by-day"), () => dayTable(days, kinds, selection));
}
