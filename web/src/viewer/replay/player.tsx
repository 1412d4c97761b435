// The replay: the rails, a lane for each handler, and the controls that move through it.

import type { ComponentChildren, JSX } from "preact";
import { useMemo, useState } from "preact/hooks";
import { adjust, go, numberAt, numbersAt } from "../address";
import { IconButton, Menu } from "../controls";
import type { Replay, Scores, Stretch, Track } from "../data";
import { Canvas, SaveFigure, useWidth } from "../figure";
import { capitalised, clock } from "../format";
import { familyOf } from "../glossary";
import { palette, sourceColour, textColour } from "../theme";
import { useDrawing } from "./drawing";
import { PHONE } from "./heading";
import { EventMark, MARK_NAMES, type Mark } from "./lane";
import { type Span, type Spans, shared, spans } from "./layout";
import { narrate } from "./narration";
import { notesOn } from "./notes";
import { type Editing, Rails } from "./rails";
import { type LaneState, type Timeline, timeline as timelineOf } from "./timeline";
import { Transport } from "./transport";
import { Why } from "./why";

export interface PlayerProps {
  replay: Replay;
  stretch: Stretch;
  tracks: Track[];
  /** What each track scored over the whole stream. */
  scores: Scores[];
  /** The stretches that can be had. With `roams`, any other can be too. */
  offers?: Replay["offers"];
  roams?: boolean;
  editing?: Editing;
  /** The setting that meets the goal soonest. */
  winner?: number | null;
  /** For a newcomer: it marks the late events, says what each lane pays in, and has these words for how a kind works. */
  introduces?: Partial<Record<string, string>>;
  control?: (track: Track) => JSX.Element | undefined;
  /** Holds the replay at this time, so that nothing later is given away. */
  heldAt?: number;
  /** Hides the truth, and the events that have not arrived. */
  isBlind?: boolean;
  /** The times that the axis covers, if they must not depend on the events. */
  span?: Span;
  /** What stands in place of the buttons that play and step, and below the figure. */
  transport?: JSX.Element;
  /** What stands beside the button that saves the figure. */
  tools?: JSX.Element;
  children?: ComponentChildren;
}

/** The rows of the events that some lane has found to be late. */
function lateIn(states: LaneState[]): Set<number> {
  const fates = states.flatMap((state) => [...state.fates]);
  return new Set(fates.filter(([, fate]) => !["on_time", "duplicate", "outside"].includes(fate)).map(([row]) => row));
}

/** What a newcomer should see first, in place of the last step. */
function invitation({ stretch, events }: Timeline, late: Set<number>): string {
  const first = events.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0)).find((event) => late.has(event.row));
  if (!first) return "No event is late for these handlers. Drag a ring to the right, or shorten a wait.";
  const times = `It happened at ${clock(stretch, first.time)}, but arrives at ${clock(stretch, first.arrival)}`;
  return `The ${first.face ? `red ${first.face}` : "first red event"} is late. ${times}, after a handler has moved on. Drag its ring, or move a slider.`;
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
  const { replay, stretch, tracks, scores, winner, offers, editing, control, heldAt, isBlind = false } = props;
  const { box, width } = useWidth();
  const timeline = useMemo(() => timelineOf(stretch, tracks), [stretch, tracks]);
  // The axis holds still during a drag, or the event would slip from under the pointer.
  const [frozen, setFrozen] = useState<Spans>();
  const [from, to] = props.span ?? [];
  const shown = useMemo(
    () => frozen ?? (from === undefined || to === undefined ? spans(timeline, width) : shared([from, to])),
    [frozen, timeline, from, to, width],
  );
  const controls = tracks.map((track) => control?.(track));
  const { steps } = timeline;
  const isHeld = heldAt !== undefined;
  const position = isHeld
    ? steps.filter((step) => step.at <= heldAt).length
    : Math.min(numberAt("step") ?? Infinity, steps.length);
  const step = steps[position - 1];
  const now = heldAt !== undefined && heldAt > -Infinity ? heldAt : step?.at;
  const [setting, window] = (!isHeld && numbersAt("window")) || [];
  const lane = timeline.lanes.find(({ track }) => track.setting === setting);
  const slot = lane?.track.windows[window ?? -1];
  const arrived = step?.arrived ?? 0;
  const isOver = position === steps.length;
  const isPattern = replay.is_pattern;
  const introduces = stretch.is_whole ? props.introduces : undefined;
  const controlled = controls.map((one) => (one ? 1 : 0)).join("");
  const { captions, layout, states, lanes } = useDrawing({
    replay,
    timeline,
    scores,
    shown,
    width,
    position,
    now,
    isHeld,
    isBlind,
    winner,
    introduces,
    controlled,
    setting,
    window,
  });
  const late = introduces ? lateIn(states) : new Set<number>();

  const marks = new Set<Mark>(
    tracks.flatMap((track) => track.frames.flatMap((frame) => frame.fates).map(({ fate }) => fate)),
  );
  if (tracks.some((track) => track.frames.some((frame) => frame.held > 0))) marks.add("held");
  const legend = isHeld
    ? (["on_time", "held", "dropped"] as const)
    : (Object.keys(MARK_NAMES) as Mark[]).filter((mark) => marks.has(mark));
  const told = introduces && editing && isOver ? invitation(timeline, late) : narrate(timeline, position, isBlind);
  const sentence =
    !isHeld || isBlind
      ? told
      : step
        ? `Paused until you answer. The last step was this. ${told}`
        : "The replay starts once you have answered.";
  const remarks = notesOn(replay, timeline, layout, isHeld);
  const title = capitalised(replay.query);
  return (
    <section
      class={isHeld && !isBlind ? "card replay held" : "card replay"}
      id="replay"
      tabIndex={-1}
      aria-label="Replay"
    >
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
        {props.tools}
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
      {introduces && width < PHONE && (
        // A phone has no room for the lanes together, so a drag's effect on each is told here.
        <ul class="overview">
          {captions.map(({ title, costs }, index) => (
            <li key={index}>
              <b style={{ color: textColour(familyOf(tracks[index]?.family ?? "").colour) }}>{title}</b>{" "}
              {costs?.verdict.toLowerCase()}
            </li>
          ))}
        </ul>
      )}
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
              late={late}
              editing={editing}
              onDrag={(isDragging) => setFrozen(isDragging ? shown : undefined)}
            />
            {lanes}
          </Canvas>
        )}
        {width > 0 &&
          layout.strips.map((strip, index) => {
            const place = strip.heading.control;
            return (
              place && (
                <div
                  key={`${index} ${strip.lane.track.handler}`}
                  class="lane-control"
                  style={{ left: `${place.x}px`, top: `${place.y - 13}px`, width: `${place.width}px` }}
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
        <span>▶ watermark: the handler expects no older event</span>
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
