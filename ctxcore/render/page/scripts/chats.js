// The list of conversations: all of them, searched, sorted and a page at a time.

import { dayOfTime, isoDay, spanName, spanOf } from "./calendar.js";
import { pointsOf } from "./data.js";
import { byId, choice, element } from "./dom.js";
import { counted, money, tokens, whole } from "./formats.js";
import { EVERYTHING, isEverything, linkTo } from "./selection.js";

const PAGE_LENGTH = 10;
const SKETCH = { width: 96, height: 30 };

const requestCount = (sum) => counted(sum.requests, "request");
const peakSize = (sum) => (sum.key.peak ? `peak ${tokens(sum.key.peak)}` : requestCount(sum));

/** A row has room for one detail, which is the one that explains its place. */
const CHAT_ORDERS = {
  cost: { rank: (sum) => -sum.usd, detail: peakSize },
  newest: { rank: (sum) => -sum.key.last, detail: peakSize },
  peak: { rank: (sum) => -sum.key.peak, detail: peakSize },
  requests: { rank: (sum) => -sum.requests, detail: requestCount },
};

const chatList = { sums: [], selection: null, page: 0 };

function searchable(text) {
  return text
    .normalize("NFD")
    .replace(/\p{Diacritic}/gu, "")
    .toLowerCase();
}

function searchTextOf(chat) {
  const days = { first: dayOfTime(chat.first), last: dayOfTime(chat.last) };
  const pieces = [
    chat.name,
    chat.id,
    chat.project,
    spanName(days),
    isoDay(days.first),
    isoDay(days.last),
  ];
  return searchable(pieces.join(" "));
}

function matchingChats() {
  const terms = searchable(byId("search").value).split(/\s+/).filter(Boolean);
  const matches = ({ key: chat }) => {
    chat.searchText ??= searchTextOf(chat);
    return terms.every((term) => chat.searchText.includes(term));
  };
  const sums = terms.length ? chatList.sums.filter(matches) : chatList.sums;
  return d3.sort(sums, CHAT_ORDERS[byId("order").value].rank);
}

/** The context by request. All on a page share a scale, so that their heights compare. */
function sketch(chat, tallest) {
  const svg = d3.create("svg").attr("class", "sketch").attr("aria-hidden", true);
  svg.attr("viewBox", [0, 0, SKETCH.width, SKETCH.height]).attr("preserveAspectRatio", "none");
  if (!chat.timeline) return svg.node();
  const x = d3.scaleLinear([0, chat.timeline.requests], [0, SKETCH.width]);
  const y = d3.scaleLinear([0, tallest], [SKETCH.height, 0]);
  const points = pointsOf(chat.timeline);
  const area = d3.area(
    (point) => x(point.request),
    SKETCH.height,
    (point) => y(point.context),
  );
  svg.append("path").attr("d", area([{ ...points[0], request: 0 }, ...points]));
  return svg.node();
}

function lastFolderOf(project) {
  return project.split(/[\\/]/).at(-1) || project;
}

function chatRow(sum, tallest) {
  const { selection } = chatList;
  const chat = sum.key;
  const details = [spanName(spanOf(sum.slices)), CHAT_ORDERS[byId("order").value].detail(sum)];
  if (selection.project === null) details.push(lastFolderOf(chat.project));
  const link = choice(
    { key: `chat ${chat.id}`, href: linkTo(selection, { chat }), chosen: chat === selection.chat },
    element("span", { class: "name" }, chat.name),
    element("b", {}, money(sum)),
    element("small", {}, details.join(" · ")),
    sketch(chat, tallest),
  );
  return element("li", {}, link);
}

function listStatus(first, shown, count) {
  if (count) return [`${whole(first + 1)} to ${whole(first + shown)} of ${whole(count)}`];
  if (isEverything({ ...chatList.selection, chat: null })) return ["No conversation matches."];
  const everywhere = choice(
    { key: "search everything", href: linkTo(EVERYTHING) },
    "Look everywhere",
  );
  return ["No conversation matches in this selection. ", everywhere];
}

/** A page that does not exist becomes the nearest one that does. */
function showChatPage(wanted, sums = matchingChats()) {
  const lastPage = Math.max(0, Math.ceil(sums.length / PAGE_LENGTH) - 1);
  chatList.page = Math.max(0, Math.min(wanted, lastPage));
  const first = chatList.page * PAGE_LENGTH;
  const shown = sums.slice(first, first + PAGE_LENGTH);
  const tallest = d3.max(shown, (sum) => sum.key.peak);
  byId("chat-list").replaceChildren(...shown.map((sum) => chatRow(sum, tallest)));
  byId("list-status").replaceChildren(...listStatus(first, shown.length, sums.length));
  byId("pager").hidden = lastPage === 0;
  // Not `disabled`, which would drop the keyboard's place at the last page.
  byId("previous-page").setAttribute("aria-disabled", chatList.page === 0);
  byId("next-page").setAttribute("aria-disabled", chatList.page === lastPage);
}

/** `sums` has one entry for each conversation that could be chosen. */
export function drawChatList(selection, sums) {
  const othersOf = (some) => linkTo(some, { chat: null });
  const isSameList = chatList.selection && othersOf(chatList.selection) === othersOf(selection);
  Object.assign(chatList, { selection, sums });
  const matching = matchingChats();
  const position = matching.findIndex((sum) => sum.key === selection.chat);
  if (position >= 0) showChatPage(Math.floor(position / PAGE_LENGTH), matching);
  else showChatPage(isSameList ? chatList.page : 0, matching);
}

byId("search").addEventListener("input", () => showChatPage(0));
byId("order").addEventListener("change", () => showChatPage(0));
byId("previous-page").addEventListener("click", () => showChatPage(chatList.page - 1));
byId("next-page").addEventListener("click", () => showChatPage(chatList.page + 1));
byId("skip-projects")?.addEventListener("click", () => byId("search").focus());
