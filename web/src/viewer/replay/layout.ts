// Where everything in the replay goes.
//
// The top rail is the arrival clock. The rail below it, and every lane, are in event time. Both have one scale,
// unless the events arrive so long after they happen that the windows would be squeezed into a corner.

import { max, min } from "d3-array";
import { type ScaleLinear, scaleLinear } from "d3-scale";
import type { Track, TrackWindow } from "../data";
import { textWidth } from "../figure";
import { BAND_ROW, bandsOf } from "./band";
import { type Face, faceOf, HEAD_SIZE, leastWidth, linesOf, PADDING, publishedFace, type Sight } from "./faces";
import { type Caption, COSTS_WIDTH, type Heading, headingOf, NAME_GUTTER, PHONE } from "./heading";
import { type Lane, laneState, type Timeline } from "./timeline";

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
  boxHeight: number;
  leftOut: number;
}

export interface LaneStrip extends Strip {
  lane: Lane;
  heading: Heading;
}

export interface Layout {
  width: number;
  height: number;
  /** Whether names and costs stand beside the drawing, and not above it. */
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
  truth: Strip;
  strips: LaneStrip[];
}

/** The height of a line in a box. */
export const LINE = 13;
/** The heights of the watermark's line and of the line of events, at the top of each lane. */
export const WATERMARK_ROW = 14;
const MOST_ROWS = 5;

export function shared(span: Span): Spans {
  return { eventTime: span, arrival: span };
}

export function spans({ stretch, events, steps }: Timeline, width: number): Spans {
  const times = steps.filter((step) => !step.is_stop).map((step) => step.at);
  const [first, last] = [min(events, (event) => event.arrival) ?? stretch.start, max(times) ?? stretch.end];
  const both: Span = [Math.min(stretch.start, first), Math.max(stretch.end, last)];
  const length = stretch.end - stretch.start;
  const mostSqueeze = width < PHONE ? 1.45 : stretch.is_whole ? 5 : 1.7;
  if (both[1] - both[0] <= length * mostSqueeze || length === 0) {
    return shared([both[0], both[1] > both[0] ? both[1] : both[0] + 1]);
  }
  return {
    eventTime: [stretch.start - length / 40, stretch.end + length / 8],
    // In a small stream, an arrival can be dragged back to the very start.
    arrival: stretch.is_whole ? [...both] : [first, last > first ? last : first + 1],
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

/** What a window's box needs. */
interface Needs {
  width: number;
  /** How many lines it has at a width. */
  lines: (width: number) => number;
  life: Span;
}

interface Packing {
  top: number;
  leastHeight: number;
  /** The room under each box. */
  gap: number;
}

/** Windows that overlap go into rows, one below the other. */
function pack(
  slots: TrackWindow[],
  needs: Needs[],
  scale: ScaleLinear<number, number>,
  { top, leastHeight, gap }: Packing,
): Omit<Strip, "top" | "body"> {
  const [left = 0, right = 0] = scale.range();
  const rows: Placed[][] = [];
  let [leftOut, boxHeight] = [0, leastHeight];
  for (const [window, slot] of slots.entries()) {
    const need = needs[window];
    if (!need) continue;
    const [from, to] = [Math.max(left - 12, scale(slot.start)), Math.min(right + 12, scale(slot.end))];
    const width = Math.max(to - from, need.width);
    const x = Math.max(left - 12, Math.min((from + to - width) / 2, right + 12 - width));
    const clashes = (other: Placed) => {
      const [born, gone] = needs[other.window]?.life ?? need.life;
      return (
        other.x < x + width - 0.5 && x < other.x + other.width - 0.5 && born <= need.life[1] && need.life[0] <= gone
      );
    };
    const free = rows.findIndex((row) => !row.some(clashes));
    const row = free < 0 ? rows.length : free;
    if (row >= MOST_ROWS) {
      leftOut += 1;
      continue;
    }
    rows[row] = [...(rows[row] ?? []), { window, slot, x, width, y: top }];
    boxHeight = Math.max(boxHeight, need.lines(width) * LINE + 6);
  }
  const boxes = rows.flatMap((row, index) => row.map((placed) => ({ ...placed, y: top + index * (boxHeight + gap) })));
  return { boxes, boxHeight, leftOut, bottom: top + Math.max(1, rows.length) * (boxHeight + gap) };
}

/** A box has room for its first result and its last, so that it keeps its size while the replay plays. */
function needsOf(track: Track, { steps }: Timeline, sight: Sight, least: (slot: TrackWindow) => number): Needs[] {
  const state = laneState(track, steps.at(-1), 0);
  return track.windows.map((slot, window) => {
    const first = state.emissions.get(window)?.[0];
    const both = [
      first && publishedFace(slot, first, first, sight),
      faceOf(track, window, state, { ...sight, isHeld: false, isOver: true }),
    ];
    const faces = both.filter((face): face is Face => face !== undefined);
    return {
      width: Math.max(least(slot), ...faces.map(leastWidth)),
      lines: (width) => Math.max(2, ...faces.map((face) => linesOf(face, width).length)),
      life: lifetime(track, window),
    };
  });
}

interface Room {
  width: number;
  sight: Sight;
  /** One for each lane. */
  captions: Caption[];
}

export function layOut(timeline: Timeline, shown: Spans, { width, sight, captions }: Room): Layout {
  const hasGutter = width >= 1100;
  const [left, right] = hasGutter ? [NAME_GUTTER + 20, width - COSTS_WIDTH - 26] : [14, width - 14];
  const [eventTime, arrival] = [scaleLinear(shown.eventTime, [left, right]), scaleLinear(shown.arrival, [left, right])];
  const sharesScale = shown.eventTime === shown.arrival;
  // With many lanes everything is tighter, so that the whole replay fits a projector.
  const isTight = hasGutter && timeline.lanes.length > 3;
  const roomEach = (right - left) / Math.max(1, timeline.events.length);
  const hasFaces = timeline.events.some((event) => event.face !== "");
  const radius = hasFaces && roomEach >= 15 ? (roomEach >= 40 && !isTight ? 13 : 10) : roomEach >= 12 ? 5 : 3;
  const laneRadius = radius >= 10 && roomEach >= 22 && !isTight ? 8 : Math.min(radius, 4);
  const arrivalRail = hasGutter ? 32 : 52;
  const eventRail = arrivalRail + (isTight || !sharesScale ? 54 : timeline.lanes.length > 1 ? 68 : 84);
  const leastHeight = isTight || !hasGutter ? 32 : 42;
  const least = (slot: TrackWindow) =>
    sight.namesMatches
      ? Math.min(textWidth(slot.name, HEAD_SIZE, true) + 26, width / 2.1)
      : sight.isPattern
        ? 64
        : textWidth(slot.truth ?? "", HEAD_SIZE, true) + PADDING;

  const truthTop = eventRail + Math.max(radius, 8) + (sharesScale ? 5 : 21) + (hasGutter ? 0 : 18);
  const trueSlots = timeline.lanes[0]?.track.windows.filter((slot) => slot.truth !== null) ?? [];
  const trueNeeds = trueSlots.map((slot): Needs => ({ width: least(slot), lines: () => 2, life: [0, 0] }));
  const truth = {
    top: truthTop,
    body: truthTop,
    ...pack(trueSlots, trueNeeds, eventTime, { top: truthTop, leastHeight, gap: 2 }),
  };
  let bottom = truth.bottom + (isTight ? 2 : 6);
  const strips = timeline.lanes.flatMap((lane, index) => {
    const [top, caption] = [bottom, captions[index]];
    if (!caption) return [];
    const heading = headingOf(caption, top, width, hasGutter);
    const body = hasGutter ? top + (isTight ? 1 : 6) : heading.bottom + 2;
    const packing = {
      top: body + WATERMARK_ROW + 2 * laneRadius + 5,
      leastHeight,
      gap: 2 + (bandsOf(lane.track).length > 0 ? BAND_ROW : 0),
    };
    const packed = pack(lane.track.windows, needsOf(lane.track, timeline, sight, least), eventTime, packing);
    bottom = Math.max(packed.bottom, heading.bottom) + (isTight ? 2 : 6);
    return { ...packed, lane, top, body, bottom, heading };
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
