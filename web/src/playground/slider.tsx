// A slider that moves between values as a scenario spells them.

import { leastIndex, range } from "d3-array";
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { DAY, HOUR, MINUTE, roundStep, spokenValue } from "../viewer/format";
import { seconds, type Toml } from "./scenario";

export interface Scale {
  stops: (string | number)[];
  /** Puts any such value on a line of numbers. */
  measure: (value: Toml) => number | undefined;
}

export function spelt(time: number): string {
  const units = Object.entries({ d: DAY, h: HOUR, m: MINUTE });
  const [name, unit] =
    units.find(([, length]) => time >= length && time % length === 0) ??
    (time > 0 && time < 1 ? ["ms", 0.001] : ["s", 1]);
  return `${Number((time / unit).toFixed(3))}${name}`;
}

/** From zero to at least `most`, in round steps. Steps of some seconds get finer ones near zero. */
export function evenDurations(most: number): Scale {
  const step = roundStep(most / 30);
  const fine = step <= MINUTE / 2 ? [1, 2, 5].filter((time) => time < step) : [];
  return {
    stops: [0, ...fine, ...range(1, Math.ceil(most / step) + 1).map((count) => count * step)].map(spelt),
    measure: seconds,
  };
}

function widening(least: number, most: number): number[] {
  const values = range(-3, 6).flatMap((power) =>
    [1, 1.5, 2, 3, 5, 7].map((factor) => Number((factor * 10 ** power).toPrecision(2))),
  );
  return values.filter((value) => least <= value && value <= most);
}

/** In steps that grow with the value. */
export function wideDurations(least: number, most: number): Scale {
  const minutes = [1, 1.5, 2, 3, 5, 8, 10, 15, 30, 60, 120].map((count) => count * MINUTE);
  const times = [0, ...widening(Math.max(least, most / 5000), 50), ...minutes];
  return { stops: times.filter((time) => least <= time && time <= most).map(spelt), measure: seconds };
}

export function numbers(stops: number[]): Scale {
  return { stops, measure: Number };
}

export function shares(percents: number[]): Scale {
  const measure = (value: Toml) =>
    typeof value === "string" && value.endsWith("%") ? Number.parseFloat(value) / 100 : Number(value);
  return { stops: percents.map((count) => `${count}%`), measure };
}

export const RATES: Scale = {
  stops: widening(0.1, 1000).map((rate) => `${rate}/s`),
  measure: (value) => {
    const [count = "", period = ""] = String(value).split("/");
    return Number(count) / (seconds(/^\d/.test(period) ? period : `1${period}`) ?? 1);
  },
};

interface Props {
  label: string;
  /** What the label leaves unsaid for someone who cannot see where the slider stands. */
  of?: string;
  value: Toml;
  scale: Scale;
  colour?: string;
  onChange: (value: string | number) => void;
}

export function Slider({ label, of, value, scale, colour, onChange }: Props): JSX.Element {
  const measure = (stop: Toml) => scale.measure(stop) ?? 0;
  // Where it started is always a stop, so that it can return there.
  const [first] = useState(typeof value === "number" ? value : String(value));
  const start = measure(first);
  const isStop = scale.stops.some((stop) => measure(stop) === start);
  const stops = isStop ? scale.stops : [...scale.stops, first].sort((a, b) => measure(a) - measure(b));
  const now = measure(value);
  const position = leastIndex(stops, (stop: string | number) => Math.abs(measure(stop) - now)) ?? 0;
  const text = spokenValue(String(value));
  return (
    <label class="slider" style={{ "--tint": colour }}>
      <span>{label}</span>
      <input
        type="range"
        aria-label={of ? `${label} of ${of}` : label}
        aria-valuetext={text}
        min={0}
        max={stops.length - 1}
        value={position}
        onInput={(event) => onChange(stops[event.currentTarget.valueAsNumber] ?? 0)}
      />
      <output>{text}</output>
    </label>
  );
}
