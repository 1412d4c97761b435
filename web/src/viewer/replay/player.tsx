// The replay: the rails, a lane for each handler, and the controls that move through it.

import { sum } from "d3-array";
import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { adjust, go, numberAt, numbersAt } from "../address";
import { IconButton, Menu } from "../controls";
import type { Frame, Replay, Scores, Stretch, Track } from "../data";
import { Canvas, SaveFigure, useWidth } from "../figure";
import { capitalised, counted, percent, rounded } from "../format";
import { scoreOf, shownScore } from "../glossary";
import { palette, sourceColour } from "../theme";
import { EventMark, LaneView, MARK_NAMES, type Mark } from "./lane";
import { type Layout, layOut, type Span, type Spans, shared, spans } from "./layout";
import { narrate } from "./narration";
import { type Editing, Rails } from "./rails";
import { hasBands, laneState, type Timeline, timeline as timelineOf } from "./timeline";
import { Transport } from "./transport";
import { Why } from "./why";

export interface PlayerProps {
  replay: Replay;
  stretch: Stretch;
  tracks: Track[];
  /** What a track scored over the whole stream. */
  scoresOf: (track: Track) => Scores | undefined;
  /** The stretches that can be had. With `roams`, any other can be too. */
  offers?: Replay["offers"];
  roams?: boolean;
  editing?: Editing;
  /** A control that takes the place of a lane's setting. */
  control?: (track: Track) => JSX.Element | undefined;
  /** Holds the replay at this time, so that nothing later is given away. */
  heldAt?: number;
  /** Hides the truth, and the events that have not arrived. */
  isBlind?: boolean;
  /** The times that the axis covers, if they must not depend on the events. */
  span?: Span;
  /** What stands in place of the buttons that play and step, and below the figure. */
  transport?: JSX.Element;
  children?: ComponentChildren;
}

function summary(scores: Scores | undefined, stretch: Stretch, confidence: number): string[] {
  if (!scores) return [""];
  const count = (name: string) => scoreOf(scores, name) ?? 0;
  const [judged, unclosed] = [count("windows") + count("spurious"), count("flushed")];
  if (judged === 0) return [unclosed > 0 ? "closes no window in time" : "no window is scored"];
  const shareOf = (name: string) =>
    judged <= 20 ? `${Math.round(count(name) * judged)} of ${judged}` : percent(count(name), confidence);
  // A false match that was taken back counts among first results alone.
  const [first, last] = [
    shareOf("first_within"),
    count("spurious") === 0 ? shareOf("final_within") : percent(count("final_within"), confidence),
  ];
  const rights =
    count("revisions") > 0
      ? [`${first} right at first, ${last} in the end`, `${first} right, later ${last}`]
      : [`${first} right`];
  if (scoreOf(scores, "latency_mean_s") === null) return rights;
  const latency = shownScore(scores, "latency_mean_s");
  const isStuck = stretch.is_whole ? unclosed > 0 : count("overdue") > 0.01 * judged;
  const stuck = isStuck ? `, ${rounded(unclosed)} never closed` : "";
  const waits = [`, mean wait ${latency}`, `, wait ${latency}`, `, ${latency}`, ""];
  return waits.flatMap((wait) => rights.map((right) => right + wait + stuck));
}

/** A quality-driven handler may answer windows that its watermark has not passed, which would look like a fault. */
function outrunsItsWatermark({ family, frames, windows }: Track): boolean {
  const isAhead = ({ emissions, watermark }: Frame) =>
    emissions.some(
      (emission) =>
        emission.kind === "result" && (watermark ?? -Infinity) < (windows[emission.window]?.end ?? -Infinity),
    );
  return family === "quality" && frames.some(isAhead);
}

/** Says what the figure leaves out. */
function notes(replay: Replay, { stretch, lanes, events }: Timeline, layout: Layout, isHeld: boolean): string[] {
  const followed = events.filter((event) => event.is_followed).length;
  const leftOut = sum([layout.truth, ...layout.strips], (strip) => strip.leftOut);
  const sentences = [
    replay.closeness !== null &&
      !replay.is_pattern &&
      `A result counts as right if it is ${replay.closeness} of the truth.`,
    !stretch.is_whole &&
      "Only a part of the stream is drawn, and other windows may be open too. Each lane’s share of right results and mean wait are for the whole stream.",
    stretch.key !== null && `It follows the key “${stretch.key}”, one of ${rounded(stretch.keys)}.`,
    followed < stretch.arrivals &&
      `${rounded(stretch.arrivals)} events arrive in this part, and the handlers get them all. A sample of ${followed} is drawn, with each window’s last to arrive.`,
    leftOut > 0 && `It has no room for ${counted(leftOut, "more window")}.`,
    lanes.some((lane) => lane.track.leaves_out_windows) && "It leaves out some windows that are not true ones.",
    lanes.some((lane) => outrunsItsWatermark(lane.track)) &&
      "The quality-driven handler closes each window on its own. Its watermark trails far behind, and only clears away old windows.",
    lanes.some((lane) => hasBands(lane.track)) &&
      "The band under an estimate is its interval, and the tick is the truth. The band is green if it holds the truth.",
    // The note on a rollup tells what becomes of a revision, which a held replay must not give away.
    (!isHeld || replay.is_pattern) && replay.query_note,
    stretch.clock !== "seconds" && stretch.clock_note,
  ];
  return sentences.filter((sentence) => typeof sentence === "string");
}

function StretchMenu({
  stretch,
  offers,
  roams,
}: Pick<PlayerProps, "stretch" | "roams"> & { offers: Replay["offers"] }): JSX.Element {
  const show = (focus: number | string | null) => go({ focus, step: null, window: null });
  const options = offers.map((offer) => ({ value: String(offer.focus), text: offer.title }));
  if (!offers.some((offer) => offer.focus === stretch.focus))
    options.push({ value: String(stretch.focus), text: "Another stretch" });
  return (
    <div class="stretches">
      {roams && (
        <IconButton
          icon="back"
          label="Earlier windows"
          isDisabled={stretch.earlier === null}
          onClick={() => show(stretch.earlier)}
        />
      )}
      <Menu label="Stretch" hidesLabel value={String(stretch.focus)} options={options} onChange={show} />
      {roams && (
        <IconButton
          icon="forward"
          label="Later windows"
          isDisabled={stretch.later === null}
          onClick={() => show(stretch.later)}
        />
      )}
    </div>
  );
}

export function Player(props: PlayerProps): JSX.Element {
  const { replay, stretch, tracks, scoresOf, offers, editing, control, heldAt, isBlind = false } = props;
  const { box, width } = useWidth();
  const timeline = useMemo(() => timelineOf(stretch, tracks), [stretch, tracks]);
  // The axis holds still during a drag, or the event would slip from under the pointer.
  const [frozen, setFrozen] = useState<Spans>();
  const [from, to] = props.span ?? [];
  const shown = useMemo(
    () => frozen ?? (from === undefined || to === undefined ? spans(timeline) : shared([from, to])),
    [frozen, timeline, from, to],
  );
  const controls = tracks.map((track) => control?.(track));
  const [hasControls, isPattern] = [controls.some(Boolean), replay.is_pattern];
  const layout = useMemo(
    () => layOut(timeline, shown, { width, hasControls, isPattern }),
    [timeline, shown, width, hasControls, isPattern],
  );

  const { steps } = timeline;
  const isHeld = heldAt !== undefined;
  const position = isHeld
    ? steps.filter((step) => step.at <= heldAt).length
    : Math.min(numberAt("step") ?? Infinity, steps.length);
  const step = steps[position - 1];
  const now = heldAt !== undefined && heldAt > -Infinity ? heldAt : step?.at;
  const states = tracks.map((track) => laneState(track, step, now ?? 0));
  const [setting, window] = (!isHeld && numbersAt("window")) || [];
  const lane = timeline.lanes.find(({ track }) => track.setting === setting);
  const slot = lane?.track.windows[window ?? -1];
  const arrived = step?.arrived ?? 0;
  const isOver = position === steps.length;

  const marks = new Set<Mark>(
    tracks.flatMap((track) => track.frames.flatMap((frame) => frame.fates).map(({ fate }) => fate)),
  );
  if (tracks.some((track) => track.frames.some((frame) => frame.held > 0))) marks.add("held");
  const legend = isHeld
    ? (["on_time", "held", "dropped"] as const)
    : (Object.keys(MARK_NAMES) as Mark[]).filter((mark) => marks.has(mark));
  const told = narrate(timeline, position, isBlind);
  const sentence =
    !isHeld || isBlind
      ? told
      : step
        ? `Paused until you answer. The last step was this. ${told}`
        : "The replay starts once you have answered.";
  const remarks = notes(replay, timeline, layout, isHeld);
  const title = capitalised(replay.query);
  return (
    <section class="card replay" id="replay" tabIndex={-1} aria-label="Replay">
      <div class="bar">
        {props.transport ?? (
          <Transport
            position={position}
            steps={steps.length}
            isLocked={isHeld}
            onMove={(to) => adjust({ step: to === steps.length ? null : to })}
          />
        )}
        {offers && !stretch.is_whole && <StretchMenu stretch={stretch} offers={offers} roams={props.roams} />}
        {!isHeld && (
          <SaveFigure
            name="replay"
            title={title}
            notes={[
              sentence,
              "In a lane, a dot is an event that was taken, a ring one that is held, a cross one that was dropped, and a diamond one that was added late.",
              ...remarks,
            ]}
          />
        )}
      </div>
      <p class="sentence" role="status">
        {sentence}
      </p>
      <div class="stage" ref={box}>
        {width > 0 && (
          <Canvas name={title} width={width} height={layout.height}>
            <Rails
              timeline={timeline}
              layout={layout}
              query={replay.short_query}
              isPattern={isPattern}
              isBlind={isBlind}
              now={now}
              arrived={arrived}
              current={isOver ? undefined : step?.row}
              missed={new Set(slot?.missed.map((event) => event.row))}
              editing={editing}
              onDrag={(isDragging) => setFrozen(isDragging ? shown : undefined)}
            />
            {layout.strips.map((strip, index) => {
              const { track } = strip.lane;
              const state = states[index];
              const select = (chosen: number) =>
                adjust({ window: track === lane?.track && chosen === window ? null : `${track.setting}.${chosen}` });
              return (
                state && (
                  <LaneView
                    key={index}
                    {...{ timeline, layout, strip, state, arrived, isOver, isPattern, isBlind, isHeld }}
                    summary={isHeld ? [""] : summary(scoresOf(track), stretch, replay.confidence)}
                    selected={track === lane?.track ? window : undefined}
                    onSelect={isHeld ? undefined : select}
                  />
                )
              );
            })}
          </Canvas>
        )}
        {width > 0 &&
          layout.strips.map((strip, index) => {
            const { x, y, width: room } = strip.heading.setting;
            return (
              controls[index] && (
                <div
                  key={index}
                  class="lane-control"
                  style={{ left: `${x - 2}px`, top: `${y - 13}px`, width: `${room + 4}px` }}
                >
                  {controls[index]}
                </div>
              )
            );
          })}
      </div>
      <p class="legend">
        {stretch.sources.map((source, index) => (
          <span key={source} style={{ color: sourceColour(index) }}>
            ● from {source}
          </span>
        ))}
        {legend.map((mark) => (
          <span key={mark}>
            <svg width="16" height="16" aria-hidden="true">
              <EventMark mark={mark} x={8} y={8} radius={5} colour={palette.value.quiet} />
            </svg>
            {MARK_NAMES[mark]}
          </span>
        ))}
        {!isHeld && <span>Select a result to see why it is right or wrong.</span>}
      </p>
      {lane && slot && window !== undefined && (
        <Why {...{ replay, stretch, lane, window, slot }} onClose={() => adjust({ window: null })} />
      )}
      {props.children}
      {remarks.length > 0 && <p class="note">{remarks.join(" ")}</p>}
    </section>
  );
}
