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

const words = JSON.parse(document.getElementById("words").textContent);
const numbers = await inflated(document.getElementById("numbers").textContent);

const chatRows = rowsOf(numbers.chats).map((chat, index) => ({
  ...chat,
  id: words.chats[index],
  name: words.titles[index] || words.chats[index],
  project: words.projects[chat.project],
  lifetime: words.lifetimes[chat.lifetime],
}));
for (const timeline of await inflated(document.getElementById("timelines").textContent)) {
  chatRows[timeline.chat].timeline = timeline;
}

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
  chats: chatRows,
  slices: rowsOf(numbers.slices).map(placed),
  rebuilds: rowsOf(numbers.rebuilds).map(placed),
};

/** The kept requests of a timeline, each with what happened at it. */
export function pointsOf(timeline) {
  const times = d3.cumsum(timeline.timeSteps);
  const contexts = d3.cumsum(timeline.contextSteps);
  const byRequest = (marks) => d3.index(rowsOf(marks), (mark) => mark.request);
  const pauses = byRequest(timeline.pauses);
  const rebuilds = byRequest(timeline.rebuilds);
  const compactions = byRequest(timeline.compactions);
  return Array.from(d3.cumsum(timeline.requestSteps), (request, index) => ({
    request,
    time: times[index],
    context: contexts[index],
    usd: timeline.usd[index],
    pause: pauses.get(request),
    rebuild: rebuilds.get(request),
    compaction: compactions.get(request),
  }));
}
