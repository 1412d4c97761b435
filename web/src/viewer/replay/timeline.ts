// Picks the steps of the tracks that are shown, and looks up what each had recorded by a step.

import type { Fate, Frame, ReplayStep, StreamEvent, Stretch, Track, TrackEmission, TrackWindow } from "../data";
import { familyOf } from "../glossary";

export interface Step extends ReplayStep {
  /** That of its frame in each track. */
  index: number;
}

export interface Lane {
  track: Track;
  name: string;
  /** What the name leaves out: the setting, or else the family. */
  detail: string;
  /** The same two, for a narrow screen. */
  shortName: string;
  shortDetail: string;
}

export interface Timeline {
  stretch: Stretch;
  lanes: Lane[];
  /** A position counts the steps taken, so 0 is before the first. */
  steps: Step[];
  events: StreamEvent[];
}

export interface LaneState {
  watermark: number | null;
  held: number;
  waitsFor: string | undefined;
  fates: Map<number, Fate>;
  /** By the position of the window. */
  open: Map<number, string>;
  emissions: Map<number, TrackEmission[]>;
}

function laneOf(track: Track, tracks: Track[]): Lane {
  const family = familyOf(track.family).title;
  const label = track.label + track.marks;
  if (track.parameters === "")
    return {
      track,
      name: label,
      shortName: label,
      detail: `${track.kind} ${track.arguments}`.trim(),
      shortDetail: track.arguments || track.kind,
    };
  if (tracks.some((other) => other !== track && other.family === track.family))
    return { track, name: label, shortName: label, detail: family, shortDetail: family };
  return {
    track,
    name: family + track.marks,
    shortName: family,
    detail: label,
    shortDetail: track.parameters + track.marks,
  };
}

export function timeline(stretch: Stretch, tracks: Track[]): Timeline {
  const all = stretch.steps.map((step, index) => ({ ...step, index }));
  const steps = all.filter(({ index }) => tracks.some((track) => track.frames[index]?.is_own));
  const causes = new Set(steps.map((step) => step.row));
  const lanes = tracks.map((track) => laneOf(track, tracks));
  return { stretch, steps, lanes, events: stretch.events.filter((event) => causes.has(event.row)) };
}

/** `now` may lie between two steps, where only a watermark that follows the clock moves. */
export function laneState(track: Track, step: Step | undefined, now: number): LaneState {
  const frames: Frame[] = step ? track.frames.slice(0, step.index + 1) : [];
  const last = frames.at(-1);
  const emissions = new Map<number, TrackEmission[]>();
  for (const emission of frames.flatMap((frame) => frame.emissions))
    emissions.set(emission.window, [...(emissions.get(emission.window) ?? []), emission]);
  const trailing = last?.trail === undefined ? -Infinity : now - last.trail;
  const watermark = Math.max(last?.watermark ?? -Infinity, trailing);
  return {
    watermark: watermark > -Infinity ? watermark : null,
    held: last?.held ?? 0,
    waitsFor: last?.waits_for,
    fates: new Map(frames.flatMap((frame) => frame.fates).map(({ row, fate }) => [row, fate])),
    open: new Map(last?.open.map(({ window, value }) => [window, value])),
    emissions,
  };
}

/** A value with the name of its field, if it is one field of a bar. */
export function named(slot: TrackWindow, value: string): string {
  return slot.field === undefined ? value : `${slot.field} ${value}`;
}

/** Whether a true window never gets a result, and the time for one is over. */
export function isMissing(track: Track, window: number, state: LaneState, isOver: boolean): boolean {
  const slot: TrackWindow | undefined = track.windows[window];
  const isPassed = isOver || (state.watermark !== null && slot !== undefined && state.watermark > slot.end);
  return (
    slot?.truth !== null &&
    isPassed &&
    !track.frames.some((frame) => frame.emissions.some((emission) => emission.window === window))
  );
}

export function hasBands(track: Track): boolean {
  return track.frames.some((frame) => frame.emissions.some((emission) => emission.band));
}
