// Joins what Rust says of a step, for the lanes that are shown.

import { group } from "d3-array";
import { capitalised, listed } from "../format";
import { deedsAt, type Timeline } from "./timeline";

export function narrate({ steps, lanes }: Timeline, position: number, isBlind: boolean): string {
  const step = steps[position - 1];
  if (!step) return "No event has arrived yet.";
  const byDeeds = group(lanes, ({ track }) => {
    const deeds = deedsAt(track, step.index, lanes.length);
    return listed(deeds.map(({ text, judgement = "" }) => (isBlind ? text : text + judgement)));
  });
  byDeeds.delete("");
  const sentences = [...byDeeds].map(([done, alike]) => {
    const names = alike.map((lane) => `“${lane.name}”`);
    if (alike.length === lanes.length) return `${alike.length > 1 ? "Each" : "The"} handler ${done}.`;
    return `${alike.length > 1 ? `Each of ${listed(names)}` : names[0]} ${done}.`;
  });
  // A blind player's own moves reach the engine as heartbeats, which they have never heard of.
  const occasion = isBlind && step.row === undefined ? [] : [step.occasion];
  return [...occasion, ...sentences.map(capitalised)].join(" ");
}
