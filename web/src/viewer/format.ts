// Numbers and times for people, as the command writes them.

import { utcFormat } from "d3-time-format";
import type { Stretch, Unit } from "./data";

export const MINUTE = 60;
export const HOUR = 3600;
export const DAY = 86_400;

/** At most so many significant digits, but never fewer than the whole part has. */
export function rounded(value: number, digits = 3): string {
  const isLong = Math.abs(value) >= 10 ** digits;
  return (value + 0).toLocaleString("en", isLong ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: digits });
}

export function duration(seconds: number): string {
  const size = Math.abs(seconds);
  if (size < 1e-9) return "0 s";
  if (size >= DAY) {
    // In a backfill, all that differs between two waits is what follows the whole days.
    const rest = size % DAY;
    return `${rounded(Math.trunc(seconds / DAY))} d${rest >= 1 ? ` ${duration(rest)}` : ""}`;
  }
  if (size >= HOUR) return `${rounded(seconds / HOUR)} h`;
  if (size >= 2 * MINUTE) return `${rounded(seconds / MINUTE)} min`;
  if (size >= 0.9995) return `${rounded(seconds)} s`;
  return size >= 0.9995e-3 ? `${rounded(seconds * 1e3)} ms` : `${rounded(seconds * 1e6)} µs`;
}

/** A share that falls short of the `goal`, or of the whole, is never rounded up to it. */
export function percent(share: number, goal = 1): string {
  const limit = share < goal - 1e-12 ? goal : 1;
  const texts = [3, 4, 5, 6, 7].map((digits) => rounded(share * 100, digits));
  return `${texts.find((text) => share >= limit || Number(text) < limit * 100 - 1e-12) ?? texts[0]}%`;
}

export function quantity(value: number, unit: Unit): string {
  return { seconds: duration, share: percent, number: rounded }[unit](value);
}

export function counted(count: number, noun: string): string {
  return `${rounded(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function listed(items: string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

/** A value as a scenario spells it, such as `5m`, for a person. */
export function spokenValue(text: string): string {
  return text.replace(
    /^(-?[\d.]+)(us|ms|s|m|h|d)$/,
    (_, count, unit) => `${count} ${{ m: "min", us: "µs" }[unit as string] ?? unit}`,
  );
}

/** `bound=2s late=correct` becomes `bound 2 s, late correct`. */
export function spokenSetting(text: string): string {
  const pairs = text.split(/ (?=\w+=)/).filter(Boolean);
  return pairs
    .map((pair) => pair.replace(/^(\w+)=(.*)/, (_, name, value) => `${name} ${spokenValue(value)}`))
    .join(", ");
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** A time of a stretch, on the stream's own clock. */
export function clock(stretch: Stretch, since: number): string {
  const time = stretch.origin + since;
  if (stretch.clock === "seconds") return `${Number(time.toFixed(stretch.end - stretch.start < 0.1 ? 6 : 3))} s`;
  if (stretch.clock === "elapsed" && time < 0) return `-${clock({ ...stretch, origin: 0 }, -time)}`;
  const date = new Date(Math.round(time * 1000));
  const ofDay = utcFormat("%H:%M:%S.%L")(date).replace(/\.?0*$/, "");
  // A reader would take 09:30 for minutes and seconds, if the times beside it had seconds.
  const text = stretch.end - stretch.start >= HOUR ? ofDay.replace(/:00$/, "") : ofDay;
  if (stretch.clock === "elapsed") return time < DAY ? text : `day ${Math.floor(time / DAY) + 1} ${text}`;
  const day = { time_of_day: "", weekday: "%a ", date: "%Y-%m-%d " }[stretch.clock];
  return utcFormat(day)(date) + text;
}

/** The least round length of time that is at least this long. */
export function roundStep(seconds: number): number {
  const decimal = [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(seconds)));
  const minutes = [0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720].map((count) => count * MINUTE);
  const days = [1, 2, 7, 14, 28, 91, 364].map((count) => count * DAY);
  return (seconds <= 10 ? decimal : [...minutes, ...days, ...decimal]).find((step) => step >= seconds) ?? seconds;
}
