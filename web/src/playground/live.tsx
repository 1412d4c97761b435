// A replay that the engine records afresh whenever its scenario changes.

import { max } from "d3-array";
import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { type Changes, numberAt } from "../viewer/address";
import type { Origin, Recorded, StreamEvent, Stretch, Track } from "../viewer/data";
import { clock, roundStep } from "../viewer/format";
import { familyOf } from "../viewer/glossary";
import { Warnings } from "../viewer/message";
import { Player, type PlayerProps } from "../viewer/replay/player";
import type { Editing } from "../viewer/replay/rails";
import { markColour } from "../viewer/theme";
import { type Run, useRun } from "./engine";
import { mainParameter, scaleFor } from "./handlers";
import { Rows } from "./rows";
import { at, edited, isTable, type Path, read, type Table } from "./scenario";
import { evenDurations, Slider } from "./slider";
import { Status } from "./status";
import { showEdited } from "./work";

/** A phone has room for the values of three windows. */
const windowsThatFit = () => (innerWidth < 640 ? 3 : 5);

export function useRecording(scenario: string | undefined, shown?: number[], focus = numberAt("focus")): Run<Recorded> {
  return useRun(
    scenario === undefined
      ? undefined
      : { ask: "replay", scenario, variant: numberAt("variant") ?? 0, shown, focus, windows: windowsThatFit() },
  );
}

/** Puts a changed scenario into the address. The replay stays on its stretch. */
export function change(scenario: string, stretch: Stretch | undefined, gesture = "", more: Changes = {}): void {
  showEdited(scenario, { focus: stretch?.is_whole ? null : stretch?.focus, ...more }, gesture);
}

/** The path of the one value that sets a lane's main parameter, if there is one. */
function pathOf(root: Table, origin: Origin): Path | undefined {
  const table = at(root, "handler", origin.table);
  const name = isTable(table) ? mainParameter(table) : undefined;
  if (!isTable(table) || name === undefined || isTable(table[name])) return undefined;
  const [path, values] = [["handler", origin.table, name], table[name]];
  if (Object.keys(table).some((key) => key !== name && typeof table[key] === "object")) return undefined;
  return !Array.isArray(values) ? path : values.some(isTable) ? undefined : [...path, origin.position];
}

/** A slider for the main parameter of each lane. */
export function laneSliders(scenario: string, { replay, origins }: Recorded): PlayerProps["control"] {
  const [root, stretch] = [read(scenario), replay.stretches[0]];
  return (track: Track) => {
    const origin = origins[replay.shown.indexOf(track.setting)];
    const path = origin && pathOf(root, origin);
    if (!path || !stretch) return undefined;
    const name = String(path[2]);
    const longest = max(stretch.events, (event) => event.arrival - event.time) ?? 0;
    const scale =
      scaleFor(at(root, "handler", origin.table, "kind"), name) ??
      evenDurations(Math.max(longest * 1.1, (stretch.end - stretch.start) / 10, 0.03));
    const set = (value: string | number) => change(edited(scenario, [{ path, value }]), stretch, path.join());
    const colour = markColour(familyOf(track.family).colour);
    return (
      <Slider
        label={name}
        of={track.handler}
        value={at(root, ...path) ?? "0s"}
        scale={scale}
        colour={colour}
        onChange={set}
      />
    );
  };
}

/** Lets the user move, add and delete events, if they are written in the scenario. */
export function useEventEditing(scenario: string, run: Run<Recorded>): { editing?: Editing; tools?: JSX.Element } {
  const [selectedLine, select] = useState<number>();
  // A drag makes changes faster than the page is drawn, and each must build on the one before.
  const latest = useRef(scenario);
  latest.current = scenario;
  const stretch = run.value?.replay.stretches[0];
  const rowsNow = () => stretch && Rows.of(latest.current, read(latest.current), stretch);
  const rows = rowsNow();
  if (!stretch || !rows || run.problem) return {};
  const apply = (text: string | undefined, gesture = "", more: Changes = {}) => {
    if (text === undefined) return;
    latest.current = text;
    change(text, stretch, gesture, more);
  };
  const remove = (event: StreamEvent) => {
    // The events' lines are those of the recording, which must be of this very text.
    if (!run.isCurrent || stretch.events.length < 2) return;
    select(undefined);
    apply(rows.without(event), "", { window: null });
  };
  const editing: Editing = {
    move: (event, stamp, to) => apply(rowsNow()?.moved(event, stamp, to), `${event.line} ${stamp}`),
    select: (event) => select(event.line),
    remove,
    selectedLine,
  };
  const add = () => {
    const [last, step] = [stretch.events.at(-1), roundStep((stretch.end - stretch.start) / 70)];
    const times = stretch.events.map((event) => event.time).sort((a, b) => a - b);
    const gaps = times.map((time, index) => ({ time, length: (times[index + 1] ?? time) - time }));
    const widest = gaps.reduce((best, gap) => (gap.length > best.length ? gap : best));
    const time = Math.round((widest.time + widest.length / 2) / step) * step;
    if (!last || !run.isCurrent) return;
    select((last.line ?? 0) + 1);
    apply(rows.withCopy(last, time, time + 2 * step));
  };
  const chosen = stretch.events.find((event) => event.line === selectedLine);
  const setValue = (event: StreamEvent, value: number) =>
    Number.isFinite(value) && apply(rows.withValue(event, value), "value");
  const tools = (
    <div class="row tools">
      <button type="button" onClick={add}>
        Add an event
      </button>
      {chosen ? (
        <>
          <span>
            Event {chosen.name} happened at {clock(stretch, chosen.time)}, and arrives at{" "}
            {clock(stretch, chosen.arrival)}.
          </span>
          {rows.hasValues && (
            <label class="menu">
              <span>Value</span>
              <input
                type="number"
                value={rows.valueOf(chosen)}
                onChange={(event) => setValue(chosen, event.currentTarget.valueAsNumber)}
              />
            </label>
          )}
          <button type="button" disabled={stretch.events.length < 2} onClick={() => remove(chosen)}>
            Delete it
          </button>
        </>
      ) : (
        <span class="quiet">
          A ring is when an event arrives, and a disc is when it happened. Drag either. Select an event to change its
          value, or to delete it.
        </span>
      )}
    </div>
  );
  return { editing, tools };
}

/** A replay `isAside` if it stands under a result, which has the warnings. */
type Props = { run: Run<Recorded>; isAside?: boolean } & Omit<PlayerProps, "replay" | "stretch" | "tracks" | "scores">;

export function LiveReplay({ run, isAside, children, ...rest }: Props): JSX.Element {
  const replay = run.value?.replay;
  const stretch = replay?.stretches[0];
  return (
    <>
      <Status run={run} />
      {!isAside && <Warnings warnings={run.value?.warnings ?? []} />}
      <div class={run.problem || run.isStopped ? "outdated" : undefined} aria-busy={run.isBusy}>
        {replay && stretch && (
          <Player replay={replay} stretch={stretch} tracks={stretch.tracks} scores={replay.scores} {...rest}>
            {children}
          </Player>
        )}
      </div>
    </>
  );
}
