// Where everything in the replay goes.
//
// The top rail is the arrival clock. The rail below it, and every lane, are in event time. Both have one scale,
// unless the events arrive so long after they happen that the windows would be squeezed into a corner.

import { max, min } from "d3-array";
import { type ScaleLinear, scaleLinear } from "d3-scale";
import type { Track, TrackWindow } from "../data";
import { textWidth } from "../figure";
import { BAND_ROW } from "./band";
import { hasBands, type Lane, type Timeline } from "./timeline";

export type Span = [from: number, to: number];

export interface Spans {
  eventTime: Span;
  arrival: Span;
}

export interface Placed {
  /** Its position among its track's windows. */
  window: number;
  slot: TrackWindow;
  x: number;
  y: number;
  width: number;
}

export interface Strip {
  top: number;
  /** Where the drawing starts. Unless there is a gutter, the name and the controls stand above it. */
  body: number;
  bottom: number;
  boxes: Placed[];
  leftOut: number;
}

/** A place for a line of text. `y` is its middle. */
export interface Line {
  x: number;
  y: number;
  width: number;
}

export interface LaneStrip extends Strip {
  lane: Lane;
  /** A control takes the place of the setting. */
  heading: { name: Line; setting: Line; summary: Line };
}

export interface Layout {
  width: number;
  height: number;
  /** Whether names stand beside the drawing, and not above it. */
  hasGutter: boolean;
  isTight: boolean;
  left: number;
  right: number;
  sharesScale: boolean;
  eventTime: ScaleLinear<number, number>;
  arrival: ScaleLinear<number, number>;
  arrivalRail: number;
  eventRail: number;
  /** The radius of an event on its rail, and in a lane. Values are written in the larger ones. */
  radius: number;
  laneRadius: number;
  boxHeight: number;
  truth: Strip;
  strips: LaneStrip[];
}

const GUTTER = 236;
/** The heights of the watermark's line and of the line of events, at the top of each lane. */
export const WATERMARK_ROW = 14;
const MOST_ROWS = 5;
/** Below this width, a lane's heading takes two lines. */
const PHONE = 620;

export function shared(span: Span): Spans {
  return { eventTime: span, arrival: span };
}

export function spans({ stretch, events, steps }: Timeline): Spans {
  const times = steps.filter((step) => !step.is_stop).map((step) => step.at);
  const [first, last] = [min(events, (event) => event.arrival) ?? stretch.start, max(times) ?? stretch.end];
  const both: Span = [Math.min(stretch.start, first), Math.max(stretch.end, last)];
  const length = stretch.end - stretch.start;
  if (both[1] - both[0] <= length * (stretch.is_whole ? 5 : 1.7) || length === 0) {
    return shared([both[0], both[1] > both[0] ? both[1] : both[0] + 1]);
  }
  return {
    eventTime: [stretch.start - length / 40, stretch.end + length / 8],
    arrival: [first, last > first ? last : first + 1],
  };
}

/** The steps between which a window is drawn. A session's box gives way to that of the session which it grows into. */
function lifetime(track: Track, window: number): Span {
  const isKept =
    track.windows[window]?.truth !== null ||
    track.frames.some((frame) => frame.emissions.some((emission) => emission.window === window));
  const isOpen = (frame: Track["frames"][number]) => frame.open.some((open) => open.window === window);
  const first = track.frames.findIndex(
    (frame) => isOpen(frame) || frame.emissions.some((emission) => emission.window === window),
  );
  return [first < 0 ? track.frames.length - 1 : first, isKept ? Infinity : track.frames.findLastIndex(isOpen)];
}

interface Packing {
  top: number;
  rowHeight: number;
  /** The least width of a window's box. */
  need: (slot: TrackWindow) => number;
  lives: (window: number) => Span;
}

/** Windows that overlap go into rows, one below the other. */
function pack(
  slots: TrackWindow[],
  scale: ScaleLinear<number, number>,
  { top, rowHeight, need, lives }: Packing,
): Omit<Strip, "top" | "body"> {
  const [left = 0, right = 0] = scale.range();
  const rows: Placed[][] = [];
  let leftOut = 0;
  for (const [window, slot] of slots.entries()) {
    const [from, to] = [Math.max(left - 12, scale(slot.start)), Math.min(right + 12, scale(slot.end))];
    const width = Math.max(to - from, need(slot));
    const x = Math.max(left - 12, Math.min((from + to - width) / 2, right + 12 - width));
    const [born, gone] = lives(window);
    const clashes = (other: Placed) =>
      other.x < x + width - 0.5 &&
      x < other.x + other.width - 0.5 &&
      lives(other.window)[0] <= gone &&
      born <= lives(other.window)[1];
    const free = rows.findIndex((row) => !row.some(clashes));
    const row = free < 0 ? rows.length : free;
    if (row < MOST_ROWS) rows[row] = [...(rows[row] ?? []), { window, slot, x, width, y: top + row * rowHeight }];
    else leftOut += 1;
  }
  return { boxes: rows.flat(), leftOut, bottom: top + Math.max(1, rows.length) * rowHeight };
}

interface Room {
  width: number;
  hasControls: boolean;
  isPattern: boolean;
}

function heading(top: number, bottom: number, { width, hasControls }: Room, hasGutter: boolean): LaneStrip["heading"] {
  if (hasGutter) {
    const [y, gap] = [Math.min(top + 42, (top + bottom) / 2), hasControls ? 21 : 17];
    const line = (at: number) => ({ x: 12, y: at, width: GUTTER - 16 });
    return { name: line(y - gap), setting: line(y), summary: line(y + gap) };
  }
  const line = (from: number, to: number, y: number) => ({
    x: 12 + from * width,
    y: top + y,
    width: (to - from) * width - 16,
  });
  if (width >= PHONE) return { name: line(0, 0.24, 17), setting: line(0.24, 0.62, 17), summary: line(0.62, 1, 17) };
  return { name: line(0, 0.42, 17), setting: line(0.42, 1, 17), summary: line(0, 1, 38) };
}

export function layOut(timeline: Timeline, shown: Spans, room: Room): Layout {
  const { width, isPattern } = room;
  const hasGutter = width >= 960;
  const [left, right] = [hasGutter ? GUTTER + 14 : 14, width - 14];
  const [eventTime, arrival] = [scaleLinear(shown.eventTime, [left, right]), scaleLinear(shown.arrival, [left, right])];
  const sharesScale = shown.eventTime === shown.arrival;
  // With many lanes everything is tighter, so that the whole replay fits a projector.
  const isTight = hasGutter && timeline.lanes.length > 3;
  const roomEach = (right - left) / Math.max(1, timeline.events.length);
  const hasFaces = timeline.events.some((event) => event.face !== "");
  const radius = hasFaces && roomEach >= 15 ? (roomEach >= 40 ? 13 : 10) : roomEach >= 12 ? 5 : 3;
  const laneRadius = radius >= 10 && roomEach >= 22 ? 8 : Math.min(radius, 4);
  const arrivalRail = hasGutter ? 32 : 52;
  const eventRail = arrivalRail + (isTight ? 50 : timeline.lanes.length > 1 ? 72 : 92);
  const boxHeight = isTight || (isPattern && !timeline.stretch.is_whole) ? 32 : hasGutter ? 42 : 38;
  const namesMatches = isPattern && timeline.stretch.is_whole;
  const need = (slot: TrackWindow) =>
    namesMatches
      ? Math.min(textWidth(slot.name, 12, true) + 22, width / 2.5)
      : isPattern
        ? Math.min(72, width / 7)
        : 16;

  const truthTop = eventRail + Math.max(radius, 8) + (sharesScale ? 5 : 21) + (hasGutter ? 0 : 18);
  const trueSlots = timeline.lanes[0]?.track.windows.filter((slot) => slot.truth !== null) ?? [];
  const truthRows = { top: truthTop, rowHeight: boxHeight + 2, need, lives: (): Span => [0, 0] };
  const truth = { top: truthTop, body: truthTop, ...pack(trueSlots, eventTime, truthRows) };
  let bottom = truth.bottom + (isTight ? 2 : 8);
  const strips = timeline.lanes.map((lane) => {
    const top = bottom;
    const body = top + (hasGutter ? (isTight ? 1 : 6) : width >= PHONE ? 32 : 48);
    const lifetimes = lane.track.windows.map((_, window) => lifetime(lane.track, window));
    const rows = {
      top: body + WATERMARK_ROW + 2 * laneRadius + 5,
      rowHeight: boxHeight + 2 + (hasBands(lane.track) ? BAND_ROW : 0),
      need,
    };
    const packed = pack(lane.track.windows, eventTime, { ...rows, lives: (window) => lifetimes[window] ?? [0, 0] });
    bottom = Math.max(packed.bottom + (isTight ? 2 : 10), top + (isTight ? 66 : 80));
    return { ...packed, lane, top, body, bottom, heading: heading(top, bottom, room, hasGutter) };
  });
  return {
    width,
    height: bottom,
    hasGutter,
    isTight,
    left,
    right,
    sharesScale,
    eventTime,
    arrival,
    arrivalRail,
    eventRail,
    radius,
    laneRadius,
    boxHeight,
    truth,
    strips,
  };
}

/** For each place along a rail, how many levels to lift it, so that none hides another. */
export function dodged(places: number[], gap: number): number[] {
  const levels: number[][] = [[], [], [], []];
  return places.map((x) => {
    const level = Math.max(
      0,
      levels.findIndex((taken) => taken.every((other) => Math.abs(other - x) >= gap)),
    );
    levels[level]?.push(x);
    return level;
  });
}
