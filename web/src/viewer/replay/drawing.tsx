// The lanes at one step, laid out and drawn. A drag redraws the page thrice, so this is kept while nothing in it changes.

import type { JSX } from "preact";
import { useMemo } from "preact/hooks";
import { adjust } from "../address";
import type { Replay, Scores } from "../data";
import { familyOf } from "../glossary";
import { reachOf } from "./band";
import { costsOf } from "./costs";
import type { Caption } from "./heading";
import { LaneView } from "./lane";
import { type Layout, layOut, type Spans } from "./layout";
import { type LaneState, laneState, type Timeline } from "./timeline";

interface Scene {
  replay: Replay;
  timeline: Timeline;
  scores: Scores[];
  shown: Spans;
  width: number;
  position: number;
  now: number | undefined;
  isHeld: boolean;
  isBlind: boolean;
  winner: number | null | undefined;
  introduces: Partial<Record<string, string>> | undefined;
  /** For each lane, `1` if it has a control. */
  controlled: string;
  /** The selected result. */
  setting: number | undefined;
  window: number | undefined;
}

export interface Drawing {
  captions: Caption[];
  layout: Layout;
  states: LaneState[];
  lanes: JSX.Element;
}

function captionsOf({ replay, timeline, scores, isHeld, isBlind, winner, introduces, controlled }: Scene): Caption[] {
  const scored = timeline.lanes.map(({ track }, index) => ({ track, scores: scores[index] ?? [] }));
  return timeline.lanes.map(({ track, title, detail, name }, index) => {
    const [own, hasControl] = [scored[index], controlled[index] === "1"];
    // Its slider shows the one parameter that matters, and no other lane has to be told from it.
    const isPlain = hasControl && name === familyOf(track.family).title;
    return {
      title: isBlind ? track.handler : (track.setting === winner ? "★ " : "") + title,
      detail: isBlind ? "" : (isPlain && introduces?.[track.kind]) || detail,
      hasControl,
      costs: isHeld || !own ? undefined : costsOf(own, replay, timeline.stretch, introduces ? scored : []),
    };
  });
}

function draw(scene: Scene): Drawing {
  const { replay, timeline, shown, width, position, now, isHeld, isBlind, setting, window } = scene;
  const { stretch, steps } = timeline;
  const tracks = timeline.lanes.map((lane) => lane.track);
  const step = steps[position - 1];
  const sight = {
    isPattern: replay.is_pattern,
    namesMatches: replay.is_pattern && stretch.is_whole,
    isBlind,
    isHeld,
    isOver: position === steps.length,
    showsKey: stretch.key === null,
  };
  const captions = captionsOf(scene);
  const layout = layOut(timeline, shown, { width, sight, captions });
  const states = tracks.map((track) => laneState(track, step, now ?? 0));
  const common = { timeline, layout, sight, arrived: step?.arrived ?? 0, reach: reachOf(tracks) };
  const lanes = layout.strips.map((strip, index) => {
    const [own, state] = [strip.lane.track.setting, states[index]];
    const selected = own === setting ? window : undefined;
    const select = (chosen: number) => adjust({ window: chosen === selected ? null : `${own}.${chosen}` });
    return (
      state && (
        <LaneView key={index} {...common} {...{ strip, state, selected }} onSelect={isHeld ? undefined : select} />
      )
    );
  });
  return { captions, layout, states, lanes: <g>{lanes}</g> };
}

export function useDrawing(scene: Scene): Drawing {
  return useMemo(() => draw(scene), Object.values(scene));
}
