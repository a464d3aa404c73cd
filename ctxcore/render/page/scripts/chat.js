// One conversation: the chosen one, or else the costliest of the selection.

import { timeSpan } from "./calendar.js";
import { pointsOf, report } from "./data.js";
import { byId, choice, element, facts, fillWhenOpen } from "./dom.js";
import { eventCounts, eventTable, eventsAt } from "./events.js";
import { duration, money, tokens, usd, whole } from "./formats.js";
import { EVERYTHING, chosenDays, currentSelection, linkTo, narrowed } from "./selection.js";
import { addUp } from "./sums.js";
import { drawTimeline } from "./timeline.js";

const axisButtons = document.querySelectorAll("[data-axis]");
const opened = { chat: null, axis: "time" };

function chatFacts(chat, sum) {
  const pairs = [
    ["spend", money(sum)],
    [sum.requests === 1 ? "request" : "requests", whole(sum.requests)],
    ["alive", duration(chat.alive)],
    ["active", duration(chat.active)],
  ];
  if (chat.peak) pairs.push(["peak context", tokens(chat.peak)]);
  if (sum.subagentUsd) pairs.push(["in subagents", usd(sum.subagentUsd)]);
  if (chat.unaccountedUsd >= 0.01) pairs.push(["unaccounted for", usd(chat.unaccountedUsd)]);
  return facts(pairs);
}

function chatTags(chat, selection) {
  const href = linkTo(selection, { project: chat.project, chat: null });
  const tags = [
    choice({ key: "project of chat", href }, chat.project),
    timeSpan(chat.first, chat.last),
  ];
  if (chat.name !== chat.id) tags.push(element("code", {}, chat.id));
  return tags.map((tag) => element("li", {}, tag));
}

function roleOf(chat, sum, selection) {
  const role = selection.chat ? "The chosen conversation" : "The costliest conversation here";
  const selected = addUp(narrowed(report.slices, selection, { chat }));
  return selected.requests < sum.requests
    ? `${role}, shown whole: ${money(selected)} of it is in the selection`
    : role;
}

/** What the picture holds, and what it leaves out. */
function timelineNote(timeline, points, sum) {
  const counts = eventCounts(timeline);
  const sentences = counts.length ? [`${counts.join(", ")}.`] : [];
  if (points.length < timeline.requests) {
    const drawn = `${whole(points.length)} of ${whole(timeline.requests)} requests are drawn`;
    sentences.push(`${drawn}: the highs, the lows and those around each mark.`);
  }
  if (sum.subagentUsd) sentences.push("Subagents are in the spend, but not in the chart.");
  return sentences.join(" ");
}

function drawChatTimeline(chat, sum, selection) {
  const points = pointsOf(chat.timeline);
  const events = points.filter((point) => eventsAt(point).length);
  const days = chosenDays(selection);
  drawTimeline(byId("timeline"), chat, points, opened.axis, days);
  byId("timeline-note").textContent = timelineNote(chat.timeline, points, sum);
  byId("events").hidden = !events.length;
  fillWhenOpen(byId("events"), () => eventTable(events));
}

export function drawChat(selection, chat) {
  opened.chat = chat;
  byId("chat").hidden = !chat;
  if (!chat) return;
  const sum = addUp(narrowed(report.slices, EVERYTHING, { chat }));
  byId("chat-role").textContent = roleOf(chat, sum, selection);
  byId("chat-name").textContent = chat.name;
  byId("chat-tags").replaceChildren(...chatTags(chat, selection));
  byId("chat-facts").replaceChildren(...chatFacts(chat, sum));
  byId("no-timeline").hidden = Boolean(chat.timeline);
  byId("with-timeline").hidden = !chat.timeline;
  if (chat.timeline) drawChatTimeline(chat, sum, selection);
}

/** Brings the conversation into view, and the keyboard with it. */
export function revealChat() {
  byId("chat-name").focus({ preventScroll: true });
  byId("chat").scrollIntoView({ block: "nearest" });
}

for (const button of axisButtons) {
  button.addEventListener("click", () => {
    opened.axis = button.dataset.axis;
    for (const other of axisButtons) other.setAttribute("aria-pressed", other === button);
    drawChat(currentSelection(), opened.chat);
  });
}
