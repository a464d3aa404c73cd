// The total with what it covers, and the bar that lists the choices and undoes them.

import { fullDay, spanName, spanOf } from "./calendar.js";
import { report } from "./data.js";
import { byId, choice, element, facts } from "./dom.js";
import { hasNoPrice, share, usd, whole } from "./formats.js";
import { EVERYTHING, chosenDays, isEverything, linkTo, narrowed } from "./selection.js";
import { addUp } from "./sums.js";

const WHOLE_TOTAL = byId("total").textContent;
const WHOLE_SCOPE = byId("scope").textContent;
const WHOLE_TITLE = document.title;

function scopeOf(selection, slices) {
  const pieces = [];
  if (selection.chat) pieces.push(`in “${selection.chat.name}”`);
  const projects = selection.project ?? report.within;
  if (projects) pieces.push(`in ${projects}`);
  const days = chosenDays(selection) ?? spanOf(slices.length ? slices : report.slices);
  pieces.push(`${days.first === days.last ? "on" : "from"} ${spanName(days)}`);
  return pieces.join(" ");
}

function totalOf(sum) {
  return hasNoPrice(sum) ? "Spend unknown" : usd(sum.usd);
}

function drawFacts(selection, slices, sum) {
  const chats = new Set(slices.map((slice) => slice.chat)).size;
  const rebuilds = d3.sum(narrowed(report.rebuilds, selection), (row) => row.count);
  const fact = (count, noun) => [count === 1 ? noun : `${noun}s`, whole(count)];
  const pairs = [
    fact(chats, "conversation"),
    fact(sum.requests, "request"),
    fact(rebuilds, "cache rebuild"),
  ];
  if (sum.subagentUsd) pairs.push(["in subagents", usd(sum.subagentUsd)]);
  byId("facts").replaceChildren(...facts(pairs));
}

function chips(selection) {
  const { span, day, project, chat } = selection;
  const chip = (kind, name) => {
    const href = linkTo(selection, { [kind]: null });
    const link = choice({ key: `undo ${kind}`, href }, element("span", {}, name));
    link.setAttribute("aria-label", `${name}: remove this choice`);
    return element("li", { class: `chip of-${kind}` }, link);
  };
  const items = [];
  if (span) items.push(chip("span", spanName(span)));
  if (day !== null) items.push(chip("day", fullDay(day)));
  if (project !== null) items.push(chip("project", project));
  if (chat) items.push(chip("chat", chat.name));
  if (items.length > 1) {
    const link = choice({ key: "undo all", href: linkTo(EVERYTHING) }, "Show all");
    items.push(element("li", { class: "undo-all" }, link));
  }
  return items;
}

export function drawHeading(selection) {
  const slices = narrowed(report.slices, selection);
  const sum = addUp(slices);
  const everything = isEverything(selection);
  const total = everything ? WHOLE_TOTAL : totalOf(sum);
  const scope = everything ? WHOLE_SCOPE : scopeOf(selection, slices);
  document.body.classList.toggle("narrowed", !everything);
  document.title = everything ? WHOLE_TITLE : `Claude Code spend ${scope}`;
  byId("total").textContent = total;
  byId("scope").textContent = scope;
  byId("share").textContent = report.usd
    ? `${share(sum.usd, report.usd)} of the ${WHOLE_TOTAL}`
    : "Part of the spend";
  byId("running-total").textContent = total;
  byId("announcement").textContent = `${total} ${scope}`;
  byId("chips").replaceChildren(...chips(selection));
  drawFacts(selection, slices, sum);
}
