// Numbers as people read them. These agree with display/formats.py, and a test holds them to it.

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86400;

export const whole = d3.format(",d");

const roundings = [];

/** A tie goes to the even digit, as in Python. The long decimal says exactly what is a tie. */
function rounded(value, places) {
  roundings[places] ??= new Intl.NumberFormat("en-US", {
    minimumFractionDigits: places,
    maximumFractionDigits: places,
    roundingMode: "halfEven",
  });
  return roundings[places].format(value.toFixed(30));
}

/** Small amounts keep a digit: nothing that costs shows as $0.00. */
export function usd(amount) {
  let places = 2;
  while (places < 6 && amount > 0 && amount < 0.95 * 10 ** -places) places += 1;
  return "$" + rounded(amount, places);
}

export function hasNoPrice(sum) {
  return sum.unpriced > 0 && !sum.usd;
}

/** What some requests cost, where that is known. */
export function money(sum) {
  return hasNoPrice(sum) ? "no price" : usd(sum.usd);
}

export function tokens(count) {
  if (count >= 999_950_000) return `${rounded(count / 1e9, 1)}B`;
  if (count >= 999_500) return `${rounded(count / 1e6, 1)}M`;
  return count >= 1000 ? `${rounded(count / 1e3, 0)}k` : rounded(count, 0);
}

export function share(part, all) {
  if (!all) return "-";
  return part > 0 && part / all < 0.005 ? "<1%" : d3.format(".0%")(part / all);
}

export function counted(count, noun) {
  return count === 1 ? `1 ${noun}` : `${whole(count)} ${noun}s`;
}

function inTwoUnits(seconds, large, largeName, small, smallName) {
  const first = Math.floor(seconds / large) + largeName;
  const rest = Math.floor((seconds % large) / small);
  return rest ? `${first} ${rest}${smallName}` : first;
}

/** Rounded down: "2h 5m". */
export function duration(seconds) {
  if (seconds < MINUTE) return `${Math.floor(seconds)}s`;
  if (seconds < HOUR) return `${Math.floor(seconds / MINUTE)}m`;
  if (seconds < 2 * DAY) return inTwoUnits(seconds, HOUR, "h", MINUTE, "m");
  return inTwoUnits(seconds, DAY, "d", HOUR, "h");
}
