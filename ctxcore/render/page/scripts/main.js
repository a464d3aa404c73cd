// Draws every view from the one selection, and again whenever that or the width changes.

import { drawBreakdowns } from "./breakdowns.js";
import { drawBubbles } from "./bubbles.js";
import { drawChat, revealChat } from "./chat.js";
import { drawChatList } from "./chats.js";
import { report } from "./data.js";
import { drawDays } from "./days.js";
import { keepingFocus } from "./dom.js";
import { drawFloors } from "./floor.js";
import { drawHeading } from "./heading.js";
import { drawLimits } from "./limits.js";
import { currentSelection, narrowed } from "./selection.js";
import { sumsBy } from "./sums.js";

const drawnFor = { chat: null, width: 0 };

function drawPage() {
  const selection = currentSelection();
  const chats = sumsBy(narrowed(report.slices, selection, { chat: null }), (slice) => slice.chat);
  keepingFocus(() => {
    drawHeading(selection);
    drawDays(selection);
    drawLimits(selection);
    drawBreakdowns(selection);
    drawChatList(selection, chats);
    drawChat(selection, selection.chat ?? chats[0]?.key);
    drawBubbles(selection, chats);
    drawFloors(selection);
  });
  drawnFor.chat = selection.chat;
  drawnFor.width = document.body.clientWidth;
}

/** A phone reports a resize whenever its address bar slides, which changes only the height. */
function redrawIfWidthChanged() {
  if (document.body.clientWidth !== drawnFor.width) drawPage();
}

/** Back and Forward return to where the reader was. Only a new choice of chat scrolls to it. */
function followAddress() {
  const before = drawnFor.chat;
  const isNewChoice = history.state === null;
  history.replaceState("visited", "");
  drawPage();
  if (isNewChoice && drawnFor.chat && drawnFor.chat !== before) revealChat();
}

addEventListener("hashchange", followAddress);
addEventListener("resize", redrawIfWidthChanged);
document.documentElement.classList.add("scripted");
followAddress();
