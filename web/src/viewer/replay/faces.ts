// What a window's box says, and how that is broken into lines. A narrow box grows taller, and leaves nothing out.

import { max } from "d3-array";
import type { Track, TrackEmission, TrackWindow } from "../data";
import { textWidth, wrapped } from "../figure";
import { counted, duration } from "../format";
import { isMissing, type LaneState, named } from "./timeline";

/** One thing, said in ever fewer words. */
type Wordings = string[];

export interface Face {
  look: "open" | "right" | "wrong" | "missing" | "plain";
  /** An earlier result, struck out. */
  replaced?: string;
  head: Wordings;
  /** These follow the head, unless that already says them. */
  notes: Wordings[];
}

export interface BoxLine {
  struck?: string;
  text: string;
  isHead: boolean;
}

export interface Sight {
  isPattern: boolean;
  /** Whether the events of a match are drawn with their numbers, so that it is worth naming them. */
  namesMatches: boolean;
  /** Whether the truth is hidden. */
  isBlind: boolean;
  /** Whether nothing of later steps may be given away. */
  isHeld: boolean;
  isOver: boolean;
  showsKey: boolean;
}

export const HEAD_SIZE = 12;
export const NOTE_SIZE = 11;
export const PADDING = 7;

function timing(slot: TrackWindow, first: TrackEmission): Wordings {
  if (first.kind === "flush") return ["still open when the stream ended", "never closed"];
  const wait = duration(Math.abs(first.at - slot.end));
  return first.at < slot.end ? [`${wait} before its end`, `${wait} early`] : [`after ${wait}`, wait];
}

export function publishedFace(slot: TrackWindow, first: TrackEmission, last: TrackEmission, sight: Sight): Face {
  const { isPattern, isBlind } = sight;
  if (last.value === null) {
    const replaced = isPattern
      ? sight.namesMatches
        ? slot.name
        : slot.short_names[0]
      : named(slot, first.value ?? "");
    return { look: "plain", replaced, head: [""], notes: [["taken back"]] };
  }
  const revisions = counted(last.revision, "revision");
  const notes = [
    ...(slot.is_scored || first.kind !== "flush" ? [timing(slot, first)] : []),
    ...(last.revision > 0 ? [[`then ${revisions}`, revisions]] : []),
    ...(last.band && last.band.low !== last.band.high
      ? [[`band ${last.band.low} to ${last.band.high}`, `${last.band.low} to ${last.band.high}`]]
      : []),
    ...(slot.is_scored ? [] : [["not scored"]]),
    ...(slot.field ? [[slot.field]] : []),
  ];
  const values = isPattern ? [slot.name, ...slot.short_names] : [named(slot, last.value), last.value];
  if (isBlind || (last.is_good && first.kind === "flush")) return { look: "plain", head: values, notes };
  const [look, mark] = last.is_good ? (["right", "✓"] as const) : (["wrong", "✗"] as const);
  const replaced = last.revision > 0 && !isPattern && first.value !== null ? first.value : undefined;
  const head = values.map((value) => `${mark} ${value}`);
  if (slot.truth === null)
    return { look, replaced, head, notes: [[isPattern ? "not a true one" : "not a true window", "false"]] };
  if (isPattern || last.is_exact || last.value === slot.truth) return { look, replaced, head, notes };
  const against = `${last.is_good ? "near" : "not"} ${slot.truth}`;
  return {
    look,
    replaced,
    head: [...head.map((text) => `${text}, ${against}`), ...head],
    notes: [[against], ...notes],
  };
}

function unkeyedFace(
  track: Track,
  window: number,
  slot: TrackWindow,
  state: LaneState,
  sight: Sight,
): Face | undefined {
  const [emissions, open] = [state.emissions.get(window), state.open.get(window)];
  const [first, last] = [emissions?.[0], emissions?.at(-1)];
  if (first && last) return publishedFace(slot, first, last, sight);
  if (open !== undefined)
    return { look: "open", head: [named(slot, open), open], notes: [["so far, still open", "so far"]] };
  if (sight.isHeld || !isMissing(track, window, state, sight.isOver)) return undefined;
  return sight.isPattern
    ? { look: "missing", head: [slot.name, ...slot.short_names].map((name) => `✗ ${name}`), notes: [["missed"]] }
    : {
        look: "missing",
        head: ["✗ no result", "✗"],
        notes: [["no result"], [`the truth is ${named(slot, slot.truth ?? "")}`, `not ${slot.truth}`]],
      };
}

export function faceOf(track: Track, window: number, state: LaneState, sight: Sight): Face | undefined {
  const slot = track.windows[window];
  const face = slot && unkeyedFace(track, window, slot, state, sight);
  return face && slot.key && sight.showsKey ? { ...face, notes: [...face.notes, [slot.key]] } : face;
}

/** For someone who cannot see the box. */
export function spokenFace({ replaced, head, notes }: Face): string {
  const rest = notes.map(([text = ""]) => text).filter((text) => !head[0]?.includes(text));
  return [replaced && `first ${replaced}`, head[0], ...rest].filter(Boolean).join(", ");
}

export function leastWidth({ replaced = "", head, notes }: Face): number {
  const words = [...notes.flatMap((note) => note.at(-1)?.split(" ") ?? []), ...replaced.split(" ")];
  const widest = max(words, (word) => textWidth(word, NOTE_SIZE)) ?? 0;
  return Math.max(widest, textWidth(head.at(-1) ?? "", HEAD_SIZE, true)) + PADDING;
}

export function linesOf({ replaced, head: heads, notes }: Face, width: number): BoxLine[] {
  const room = width - PADDING + 0.5;
  const headIn = (space: number) => heads.find((text) => textWidth(text, HEAD_SIZE, true) <= space);
  const beside = headIn(room - (replaced ? textWidth(replaced, NOTE_SIZE) + 6 : 0));
  const head = beside ?? headIn(room) ?? heads.at(-1) ?? "";
  const above = replaced && beside === undefined ? wrapped(replaced, room, NOTE_SIZE) : [];
  const unsaid = notes.filter(([text = ""]) => !head.includes(text));
  const fits = (text: string) => textWidth(text, NOTE_SIZE) <= room;
  const inFull = unsaid.map(([text]) => text).join(", ");
  const below: string[] = [];
  for (const note of fits(inFull) ? [[inFull]] : unsaid) {
    const shortest = note.at(-1) ?? "";
    if (below.length > 0 && fits(`${below.at(-1)}, ${shortest}`)) below.push(`${below.pop()}, ${shortest}`);
    else
      below.push(
        ...wrapped(unsaid.length > 1 && note.length > 1 ? shortest : (note.find(fits) ?? shortest), room, NOTE_SIZE),
      );
  }
  return [
    ...above.map((struck) => ({ struck, text: "", isHead: false })),
    ...(head || beside !== undefined
      ? [{ struck: above.length > 0 ? undefined : replaced, text: head, isHead: true }]
      : []),
    ...below.map((text) => ({ text, isHead: false })),
  ];
}
