// Adds up slices. This is all the arithmetic that the page does: every price is in the report.

export const KINDS = [
  { name: "cache read", look: "read", usd: "readUsd", tokens: "readTokens" },
  { name: "cache write", look: "write", usd: "writeUsd", tokens: "writeTokens" },
  { name: "plain input", look: "input", usd: "inputUsd", tokens: "inputTokens" },
  { name: "output", look: "output", usd: "outputUsd", tokens: "outputTokens" },
  { name: "web search", look: "search", usd: "searchUsd" },
];

/** Each field is spelled out, as a loop over their names takes many times as long. */
class Sum {
  requests = 0;
  unpriced = 0;
  subagentUsd = 0;
  readUsd = 0;
  writeUsd = 0;
  inputUsd = 0;
  outputUsd = 0;
  searchUsd = 0;
  readTokens = 0;
  writeTokens = 0;
  inputTokens = 0;
  outputTokens = 0;

  add(slice) {
    this.requests += slice.requests;
    this.unpriced += slice.unpriced;
    this.subagentUsd += slice.subagentUsd;
    this.readUsd += slice.readUsd;
    this.writeUsd += slice.writeUsd;
    this.inputUsd += slice.inputUsd;
    this.outputUsd += slice.outputUsd;
    this.searchUsd += slice.searchUsd;
    this.readTokens += slice.readTokens;
    this.writeTokens += slice.writeTokens;
    this.inputTokens += slice.inputTokens;
    this.outputTokens += slice.outputTokens;
  }

  get usd() {
    return this.readUsd + this.writeUsd + this.inputUsd + this.outputUsd + this.searchUsd;
  }
}

export function addUp(slices) {
  const sum = new Sum();
  for (const slice of slices) sum.add(slice);
  return sum;
}

/** One sum for each value of the key, with that `key` and its `slices`, the costliest first. */
export function sumsBy(slices, keyOf) {
  const sums = Array.from(d3.group(slices, keyOf), ([key, group]) => {
    return Object.assign(addUp(group), { key, slices: group });
  });
  return sums.sort((a, b) => b.usd - a.usd || b.requests - a.requests);
}
