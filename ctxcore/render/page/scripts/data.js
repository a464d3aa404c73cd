// The report's figures, as the page holds them, with their references resolved.

/** A table travels as one list for each field, which compresses better than rows do. */
function rowsOf(columns) {
  const fields = Object.keys(columns);
  return columns[fields[0]].map((_, index) => {
    const row = {};
    for (const field of fields) row[field] = columns[field][index];
    return row;
  });
}

async function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

const blockOf = (id) => document.getElementById(id).textContent;

const words = JSON.parse(blockOf("words"));
const [numbers, timelines] = await Promise.all([
  inflated(blockOf("numbers")),
  inflated(blockOf("timelines")),
]);

function named(chat, index) {
  chat.id = words.chats[index];
  chat.name = words.titles[index] || chat.id;
  chat.project = words.projects[chat.project];
  chat.lifetime = words.lifetimes[chat.lifetime];
  chat.last = chat.first + chat.alive;
  return chat;
}

/** A timeline knows where its points begin among those of all timelines. */
function attachTimelines(chats) {
  const byChat = (marks) => d3.group(rowsOf(marks), (mark) => mark.chat);
  const pauses = byChat(timelines.pauses);
  const rebuilds = byChat(timelines.rebuilds);
  const compactions = byChat(timelines.compactions);
  let start = 0;
  for (const head of rowsOf(timelines.heads)) {
    chats[head.chat].timeline = {
      requests: head.requests,
      counts: head,
      start,
      end: start + head.points,
      pauses: pauses.get(head.chat) ?? [],
      rebuilds: rebuilds.get(head.chat) ?? [],
      compactions: compactions.get(head.chat) ?? [],
    };
    start += head.points;
  }
}

const chatRows = rowsOf(numbers.chats).map(named);
attachTimelines(chatRows);

/** The three things that a selection can narrow a row by are its day, project and chat. */
function placed(row) {
  row.chat = chatRows[row.chat];
  row.project = words.projects[row.project];
  return row;
}

export const report = {
  usd: numbers.usd,
  levels: numbers.levels,
  zone: numbers.zone,
  limits: numbers.limits.map((limit) => ({ ...limit, times: [...d3.cumsum(limit.timeSteps)] })),
  within: words.within,
  projects: words.projects,
  models: words.models,
  bands: words.bands,
  lifetimes: words.lifetimes,
  causes: words.causes,
  floors: words.floors,
  floorSizes: new Map(words.floorSizes.map((floor) => [floor.project, floor.size])),
  chats: chatRows,
  slices: rowsOf(numbers.slices).map(placed),
  rebuilds: rowsOf(numbers.rebuilds).map(placed),
};

/** The kept requests of a timeline, each with what happened at it. */
export function pointsOf(timeline) {
  const { requestSteps, timeSteps, contextSteps, usd } = timelines.points;
  const climbed = (steps) => d3.cumsum(steps.slice(timeline.start, timeline.end));
  const times = climbed(timeSteps);
  const contexts = climbed(contextSteps);
  const byRequest = (marks) => d3.index(marks, (mark) => mark.request);
  const pauses = byRequest(timeline.pauses);
  const rebuilds = byRequest(timeline.rebuilds);
  const compactions = byRequest(timeline.compactions);
  return Array.from(climbed(requestSteps), (request, index) => ({
    request,
    time: times[index],
    context: contexts[index],
    usd: usd[timeline.start + index],
    pause: pauses.get(request),
    rebuild: rebuilds.get(request),
    compaction: compactions.get(request),
  }));
}
