// Picks the steps of the tracks that are shown, and looks up what each had recorded by a step.

import type { Fate, Frame, Phrase, ReplayStep, StreamEvent, Stretch, Track, TrackEmission, TrackWindow } from "../data";
import { spokenSetting } from "../format";
import { familyOf } from "../glossary";

export interface Step extends ReplayStep {
  /** That of its frame in each track. */
  index: number;
}

export interface Lane {
  track: Track;
  /** The name that the scenario gives it, or else its family. */
  title: string;
  /** What the title leaves out of its family, kind and parameters. */
  detail: string;
  /** What tells it from the other lanes, in a sentence. */
  name: string;
  /** A quality-driven handler may answer windows that its watermark has not passed, which would look like a fault. */
  hasWatermark: boolean;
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

function outrunsItsWatermark({ family, frames, windows }: Track): boolean {
  const isAhead = ({ emissions, watermark }: Frame) =>
    emissions.some(
      (emission) =>
        emission.kind === "result" && (watermark ?? -Infinity) < (windows[emission.window]?.end ?? -Infinity),
    );
  return family === "quality" && frames.some(isAhead);
}

function laneOf(track: Track, tracks: Track[]): Lane {
  const { handler, kind, label, marks } = track;
  const family = familyOf(track.family).title;
  // The second handler of a kind gets a number. A named one shows no parameters in its label.
  const isNamed = handler.replace(/ #\d+$/, "") !== kind || (label === handler && track.arguments !== "");
  const title = isNamed ? handler + marks : family;
  const isSaid = [family, title].some((name) => name.toLowerCase() === kind);
  const setting = [(isSaid ? "" : kind) + (isNamed ? "" : marks), spokenSetting(track.arguments)]
    .filter(Boolean)
    .join(", ");
  const hasTwin = tracks.some(
    (other) => other !== track && (isNamed ? other.handler === handler : other.family === track.family),
  );
  return {
    track,
    title,
    detail:
      isNamed && handler.toLowerCase() !== family.toLowerCase()
        ? [family, setting].filter(Boolean).join(": ")
        : setting,
    name: hasTwin ? spokenSetting(label) + marks : title,
    hasWatermark: !outrunsItsWatermark(track),
  };
}

/** What a lane does at a step. Among many lanes, an aside is too much to tell. */
export function deedsAt(track: Track, index: number, lanes: number): Phrase[] {
  return (track.frames[index]?.deeds ?? []).filter((deed) => !deed.is_aside || lanes <= 2);
}

export function timeline(stretch: Stretch, tracks: Track[]): Timeline {
  const all = stretch.steps.map((step, index) => ({ ...step, index }));
  const own = all.filter(({ index }) => tracks.some((track) => track.frames[index]?.is_own));
  const isTold = ({ row, index }: Step) =>
    row !== undefined || tracks.some((track) => deedsAt(track, index, tracks.length).length > 0);
  const steps = own.filter(isTold);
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
