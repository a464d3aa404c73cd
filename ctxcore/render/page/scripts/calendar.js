// Days and times on the clock of the machine that wrote the page, so that both agree with the
// report wherever the page is read. A day is a number, counted from 1970-01-01. A `Date` here
// holds that clock's reading in its UTC fields.

import { report } from "./data.js";
import { DAY } from "./formats.js";

function offsetAt(time) {
  const offset = report.zone.findLast((one) => one.since <= time) ?? report.zone[0];
  return offset.seconds;
}

export const dateOfTime = (time) => new Date((time + offsetAt(time)) * 1000);
export const dateOfDay = (day) => new Date(day * DAY * 1000);
export const dayOfDate = (date) => Math.floor(date / 1000 / DAY);
export const dayOfTime = (time) => dayOfDate(dateOfTime(time));
export const startOfDay = (day) => timeOfDate(dateOfDay(day));

export function timeOfDate(date) {
  const reading = date / 1000;
  return reading - offsetAt(reading - offsetAt(reading));
}

function formatOf(pattern, dateOf) {
  const format = d3.utcFormat(pattern);
  return (value) => format(dateOf(value));
}

const dayFormat = (pattern) => formatOf(pattern, dateOfDay);
const timeFormat = (pattern) => formatOf(pattern, dateOfTime);

export const isoDay = dayFormat("%Y-%m-%d");
export const shortDay = dayFormat("%b %-d");
export const fullDay = dayFormat("%b %-d, %Y");
export const weekday = dayFormat("%a, %b %-d, %Y");
export const moment = timeFormat("%b %-d, %Y, %H:%M");
export const shortMoment = timeFormat("%b %-d, %H:%M");

export function timeSpan(first, last) {
  const isOneDay = dayOfTime(first) === dayOfTime(last);
  return `${moment(first)} to ${isOneDay ? timeFormat("%H:%M")(last) : moment(last)}`;
}

/** Null unless the text is a day such as 2027-01-02. */
export function parseDay(text) {
  const date = d3.utcParse("%Y-%m-%d")(text);
  return date && dayOfDate(date);
}

/** A span is a run of days, with its first and its last. */
export function spanName({ first, last }) {
  if (first === last) return fullDay(first);
  const sameYear = dateOfDay(first).getUTCFullYear() === dateOfDay(last).getUTCFullYear();
  return `${sameYear ? shortDay(first) : fullDay(first)} to ${fullDay(last)}`;
}

export function spanOf(rows) {
  const [first, last] = d3.extent(rows, (row) => row.day);
  return { first, last };
}

export function isWithin(day, span) {
  return span.first <= day && day <= span.last;
}

const CALENDAR_UNITS = [
  { name: "day", interval: d3.utcDay, days: 1 },
  { name: "week", interval: d3.utcMonday, days: 7 },
  { name: "month", interval: d3.utcMonth, days: 30 },
  { name: "year", interval: d3.utcYear, days: 365 },
];

/** How an axis over a span names its days. A long one needs the year more than the day. */
export function labelsFor(span, unit) {
  if (unit.name === "year") return dayFormat("%Y");
  return unit.name === "month" || span.last - span.first > 300 ? dayFormat("%b %Y") : shortDay;
}

/** The finest unit that cuts a span into no more than about so many pieces. */
export function unitFor(span, most) {
  const days = span.last - span.first + 1;
  return CALENDAR_UNITS.find((unit) => days / unit.days <= most) ?? CALENDAR_UNITS.at(-1);
}

/** A span as shorter ones. The two at its ends may be incomplete. */
export function cutInto(span, unit) {
  const starts = unit.interval.range(dateOfDay(span.first + 1), dateOfDay(span.last + 1));
  const edges = [span.first, ...starts.map(dayOfDate), span.last + 1];
  return d3.pairs(edges, (first, next) => ({ first, last: next - 1 }));
}
