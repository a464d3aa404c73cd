// Reads a chart, in the same way by mouse, by touch and by keyboard.
//
// A chart offers a list of stops. A stop has an `x`; a `y` if it is a point, or `from` and `to` if
// it is a stretch; `notable` if Page Up and Page Down should land on it; and `chosen` if it is part
// of the selection. `describe` gives the lines of its readout, and `linkOf` the address that
// chooses it, if it can be chosen.

import { shape } from "./chart.js";
import { byId, element } from "./dom.js";

export const IS_TOUCH_SCREEN = matchMedia("(pointer: coarse)").matches;

const READOUT_GAP = 14; // pixels between a stop and its readout
const NARROW_CHART = 420;
const MARK_REACH = 4; // how near the pointer must come to a notable point to land on it

/** By the horizontal position alone, so that the height of the pointer never changes the moment. */
function stopAcross(stops, x) {
  const distance = (stop) => Math.abs(stop.x - x);
  const mark = d3.least(
    stops.filter((stop) => stop.notable && "y" in stop),
    distance,
  );
  if (mark && distance(mark) <= MARK_REACH) return mark;
  return stops.find((stop) => stop.from <= x && x < stop.to) ?? d3.least(stops, distance);
}

function nextNotable(stops, index) {
  const next = stops.findIndex((stop, at) => at > index && stop.notable);
  return next < 0 ? index : next;
}

function previousNotable(stops, index) {
  const previous = stops.findLastIndex((stop, at) => at < index && stop.notable);
  return previous < 0 ? index : previous;
}

const KEY_MOVES = {
  ArrowRight: (stops, index) => Math.min(index + 1, stops.length - 1),
  ArrowLeft: (_, index) => Math.max(index - 1, 0),
  Home: () => 0,
  End: (stops) => stops.length - 1,
  PageDown: nextNotable,
  PageUp: previousNotable,
};
KEY_MOVES.ArrowUp = KEY_MOVES.ArrowRight;
KEY_MOVES.ArrowDown = KEY_MOVES.ArrowLeft;

class Cursor {
  constructor(chart, { key, label, stops, describe, linkOf = () => null, locate = stopAcross }) {
    Object.assign(this, { chart, stops, describe, linkOf, locate });
    const chosen = stops.findIndex((stop) => stop.chosen);
    this.stretch = shape(chart, "rect", {
      class: "cursor",
      y: chart.top,
      height: chart.bottom - chart.top,
    });
    this.dot = shape(chart, "circle", { class: "cursor", r: 5 });
    this.readout = element("div", { class: "readout", "aria-hidden": true });
    const range = { "aria-valuemin": 0, "aria-valuemax": stops.length - 1 };
    const role = { role: "slider", tabindex: 0, "aria-label": label, "data-key": key };
    this.surface = element("div", { class: "surface", ...role, ...range });
    chart.holder.append(this.surface, this.readout);
    this.moveTo(Math.max(chosen, 0));
    this.hide();
    this.listen();
  }

  listen() {
    const on = (type, listener) => this.surface.addEventListener(type, listener);
    on("pointerdown", (event) => this.follow(event));
    on("pointermove", (event) => this.follow(event));
    on("pointerleave", (event) => {
      // A finger leaves as it lifts, which is when its reading starts.
      if (event.pointerType === "mouse") this.hide();
    });
    on("click", () => this.choose());
    on("keydown", (event) => this.press(event));
    on("focus", () => {
      // A tap that chooses a stop redraws the chart, and should still be answered with its reading.
      const wasTapped = IS_TOUCH_SCREEN && this.stops[this.index].chosen;
      if (wasTapped || this.surface.matches(":focus-visible")) this.show();
    });
    on("blur", () => this.hide());
  }

  follow(event) {
    const stop = this.locate(this.stops, ...d3.pointer(event, this.chart.svg.node()));
    this.moveTo(this.stops.indexOf(stop));
    this.show();
  }

  press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) return; // Alt with an arrow is Back
    if (event.key in KEY_MOVES) {
      this.moveTo(KEY_MOVES[event.key](this.stops, this.index));
      this.show();
    } else if (event.key === "Enter" || event.key === " ") {
      this.choose();
    } else if (event.key === "Escape") {
      this.hide();
    } else {
      return;
    }
    event.preventDefault();
  }

  choose() {
    const href = this.linkOf(this.stops[this.index]);
    if (href) location.hash = href;
  }

  moveTo(index) {
    this.index = index;
    const stop = this.stops[index];
    const lines = this.describe(stop);
    this.readout.replaceChildren(...lines.map((line) => element("p", {}, line)));
    this.surface.setAttribute("aria-valuenow", index);
    this.surface.setAttribute("aria-valuetext", lines.join(". "));
    this.surface.classList.toggle("choosable", Boolean(this.linkOf(stop)));
  }

  show() {
    const stop = this.stops[this.index];
    const { from = stop.x - 0.5, to = stop.x + 0.5 } = stop;
    this.chart.holder.classList.add("reading");
    this.stretch
      .attr("x", from)
      .attr("width", Math.max(to - from, 1))
      .classed("stretch", "from" in stop);
    this.dot
      .attr("cx", stop.x)
      .attr("cy", stop.y)
      .attr("r", "y" in stop ? 5 : 0);
    this.placeReadout(stop.x);
  }

  /** On the side with more room, and never past a side of the chart or under the top bar. */
  placeReadout(x) {
    const size = this.readout.offsetWidth;
    const beside = x < this.chart.width / 2 ? x + READOUT_GAP : x - READOUT_GAP - size;
    this.readout.style.left = `${Math.max(0, Math.min(beside, this.chart.width - size))}px`;
    // Above a narrow chart, where neither a finger covers it nor it covers the chart.
    const wanted = this.chart.width < NARROW_CHART ? -this.readout.offsetHeight : 0;
    const topBar = byId("selection").getBoundingClientRect();
    const highest = topBar.bottom - this.chart.holder.getBoundingClientRect().top;
    this.readout.style.top = `${Math.max(wanted, highest)}px`;
  }

  hide() {
    this.chart.holder.classList.remove("reading");
  }
}

export function addCursor(chart, options) {
  new Cursor(chart, options);
}
