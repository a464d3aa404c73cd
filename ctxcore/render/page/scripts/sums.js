// Adds up slices. This is all the arithmetic that the page does: every price is in the report.

export const KINDS = [
  { name: "cache read", look: "read", usd: "readUsd", tokens: "readTokens" },
  { name: "cache write", look: "write", usd: "writeUsd", tokens: "writeTokens" },
  { name: "plain input", look: "input", usd: "inputUsd", tokens: "inputTokens" },
  { name: "output", look: "output", usd: "outputUsd", tokens: "outputTokens" },
  { name: "web search", look: "search", usd: "searchUsd" },
];

const SUMMED = [
  "requests",
  "unpriced",
  "subagentUsd",
  ...KINDS.map((kind) => kind.usd),
  ...KINDS.flatMap((kind) => kind.tokens ?? []),
];

export function addUp(slices) {
  const sum = {};
  for (const field of SUMMED) sum[field] = d3.sum(slices, (slice) => slice[field]);
  sum.usd = d3.sum(KINDS, (kind) => sum[kind.usd]);
  return sum;
}

/** One sum for each value of the key, with that `key` and its `slices`, the costliest first. */
export function sumsBy(slices, keyOf) {
  const sums = d3.groups(slices, keyOf).map(([key, group]) => {
    return Object.assign(addUp(group), { key, slices: group });
  });
  return sums.sort((a, b) => b.usd - a.usd || b.requests - a.requests);
}
