// The tables that split the selection's spend: by project, model, kind of token and so on.

import { report } from "./data.js";
import { aside, bar, byId, choice, element, table } from "./dom.js";
import { counted, hasNoPrice, money, share, tokens, usd, whole } from "./formats.js";
import { linkTo, narrowed } from "./selection.js";
import { KINDS, addUp, sumsBy } from "./sums.js";

const NO_REQUESTS = "No requests in this selection.";

function spendTable(heading, sums, nameOf) {
  if (!sums.length) return aside(NO_REQUESTS);
  const all = d3.sum(sums, (sum) => sum.usd);
  const columns = [
    { heading, cell: (sum) => [nameOf(sum.key), bar(sum.usd, all)] },
    { heading: "requests", cell: (sum) => whole(sum.requests), look: "minor" },
    { heading: "spend", cell: money, look: "strong" },
    { heading: "share", cell: (sum) => (hasNoPrice(sum) ? "-" : share(sum.usd, all)) },
  ];
  return table("bars", columns, sums);
}

/** The table that is there keeps its place in a list that scrolls. */
function fillCard(id, ...content) {
  const holder = byId(id);
  const { scrollTop } = holder;
  holder.replaceChildren(...content);
  holder.scrollTop = scrollTop;
}

function drawProjects(selection) {
  const sums = sumsBy(
    narrowed(report.slices, selection, { project: null }),
    (slice) => slice.project,
  );
  const link = (project) => {
    const chosen = project === selection.project;
    const href = linkTo(selection, { project: chosen ? null : project });
    return choice({ key: `project ${project}`, href, chosen }, project);
  };
  fillCard("by-project", spendTable("project", sums, link));
}

function kindTable(slices) {
  const all = addUp(slices);
  const kinds = KINDS.filter((kind) => all[kind.usd] || all[kind.tokens]);
  if (!kinds.length) return aside(NO_REQUESTS);
  const amount = (kind) => money({ usd: all[kind.usd], unpriced: all.unpriced });
  const columns = [
    { heading: "kind", cell: (kind) => [kind.name, bar(all[kind.usd], all.usd, kind.look)] },
    { heading: "tokens", cell: (kind) => (kind.tokens ? tokens(all[kind.tokens]) : "-") },
    { heading: "spend", cell: amount, look: "strong" },
    { heading: "share", cell: (kind) => share(all[kind.usd], all.usd) },
  ];
  return table("bars", columns, kinds);
}

function causeOf([cause, rows]) {
  return {
    name: report.causes[cause],
    count: d3.sum(rows, (row) => row.count),
    tokens: d3.sum(rows, (row) => row.tokens),
    extraUsd: d3.sum(rows, (row) => row.extraUsd),
  };
}

/** A rebuild always costs something, so nothing means that its model has no price. */
function extraOf(cause) {
  return cause.extraUsd ? usd(cause.extraUsd) : "no price";
}

function rebuildTable(rebuilds) {
  if (!rebuilds.length) return [aside("None: no large cache had to be written twice.")];
  const causes = d3.groups(rebuilds, (row) => row.cause).map(causeOf);
  const extra = d3.sum(causes, (cause) => cause.extraUsd);
  const count = counted(
    d3.sum(causes, (cause) => cause.count),
    "rebuild",
  );
  const columns = [
    { heading: "cause", cell: (cause) => [cause.name, bar(cause.extraUsd, extra, "write")] },
    { heading: "count", cell: (cause) => whole(cause.count) },
    { heading: "tokens", cell: (cause) => tokens(cause.tokens) },
    { heading: "extra", cell: extraOf, look: "strong" },
  ];
  const summary = extra
    ? [`${count} cost `, element("b", {}, usd(extra)), " more than warm reads."]
    : [`${count}.`];
  return [
    aside(summary),
    table(
      "bars",
      columns,
      d3.sort(causes, (cause) => -cause.extraUsd),
    ),
  ];
}

export function drawBreakdowns(selection) {
  const slices = narrowed(report.slices, selection);
  const models = sumsBy(slices, (slice) => slice.model);
  const bands = d3.sort(
    sumsBy(slices, (slice) => slice.band),
    (sum) => sum.key,
  );
  const lifetimes = d3.sort(
    sumsBy(slices, (slice) => slice.chat.lifetime),
    (sum) => {
      return report.lifetimes.indexOf(sum.key);
    },
  );
  drawProjects(selection);
  fillCard(
    "by-model",
    spendTable("model", models, (model) => report.models[model]),
  );
  fillCard(
    "by-band",
    spendTable("context", bands, (band) => report.bands[band]),
  );
  fillCard("by-lifetime", spendTable("lifetime", lifetimes, String));
  fillCard("by-kind", kindTable(slices));
  fillCard("rebuilds", ...rebuildTable(narrowed(report.rebuilds, selection)));
}
