// The top of the replay: when each event arrives, when it happened, and the true results.

import { range } from "d3-array";
import { drag } from "d3-drag";
import type { ScaleLinear } from "d3-scale";
import { select } from "d3-selection";
import type { ComponentChildren, JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { StreamEvent, Stretch } from "../data";
import { fitted, Text, textWidth } from "../figure";
import { clock, roundStep } from "../format";
import { palette, sourceColour } from "../theme";
import { dodged, type Layout, type Span } from "./layout";
import { named, type Timeline } from "./timeline";

export type Stamp = "time" | "arrival";

/** How a page lets its user change events. An event is known by its line, which stays while the others overtake it. */
export interface Editing {
  move: (event: StreamEvent, stamp: Stamp, to: number) => void;
  remove?: (event: StreamEvent) => void;
  select?: (event: StreamEvent) => void;
  selectedLine?: number;
}

interface HandleProps {
  event: StreamEvent;
  stamp: Stamp;
  y: number;
  /** How far from its middle it can be taken hold of. */
  reach: number;
  stretch: Stretch;
  scale: ScaleLinear<number, number>;
  editing: Editing;
  onDrag: (isDragging: boolean) => void;
  children: ComponentChildren;
}

/** One end of an event's line, which a pointer or the arrow keys can move. */
function Handle(props: HandleProps): JSX.Element {
  const { event, stamp, y, reach, stretch, scale, editing, children } = props;
  const [node, latest] = [useRef<SVGGElement>(null), useRef(props)];
  latest.current = props;
  const [from = 0, to = 1] = scale.domain();
  // A plain effect runs after the handle is drawn, so a drag that began meanwhile would be lost.
  useLayoutEffect(() => {
    if (!node.current) return;
    const behaviour = drag<SVGGElement, unknown>()
      .touchable(true)
      .clickDistance(3)
      .container(() => node.current?.ownerSVGElement as SVGSVGElement)
      .subject(() => ({ x: latest.current.scale(latest.current.event[latest.current.stamp]), y: 0 }))
      .on("start", () => {
        latest.current.onDrag(true);
        latest.current.editing.select?.(latest.current.event);
        node.current?.focus({ preventScroll: true });
      })
      .on("drag", ({ x }: { x: number }) => {
        const { scale, event, stamp, editing } = latest.current;
        const [from = 0, to = 1] = scale.domain();
        const step = roundStep((to - from) / 130);
        const time = Math.round(Math.min(to, Math.max(from, scale.invert(x))) / step) * step;
        if (Math.abs(time - event[stamp]) > step / 4) editing.move(event, stamp, time);
      })
      .on("end", () => latest.current.onDrag(false));
    select(node.current).call(behaviour);
  }, [latest, node]);
  const onKeyDown = (key: KeyboardEvent) => {
    const direction = ({ ArrowLeft: -1, ArrowRight: 1 } as Partial<Record<string, number>>)[key.key];
    if (direction) editing.move(event, stamp, event[stamp] + direction * roundStep((to - from) / 70));
    else if (key.key === "Delete" || key.key === "Backspace") editing.remove?.(event);
    else return;
    key.preventDefault();
  };
  return (
    <g
      ref={node}
      class="handle"
      role="slider"
      tabindex={0}
      aria-label={`When event ${event.name} ${stamp === "time" ? "happened" : "arrives"}`}
      aria-valuenow={event[stamp]}
      aria-valuemin={from}
      aria-valuemax={to}
      aria-valuetext={clock(stretch, event[stamp])}
      onKeyDown={onKeyDown}
      onFocus={() => editing.select?.(event)}
    >
      <rect
        x={scale(event[stamp]) - reach}
        y={y - reach}
        width={2 * reach}
        height={2 * reach}
        rx={8}
        fill="none"
        pointer-events="all"
      />
      {children}
    </g>
  );
}

function Ticks({
  stretch,
  scale,
  y,
  avoid,
}: {
  stretch: Stretch;
  scale: ScaleLinear<number, number>;
  y: number;
  /** On the upper rail, the places that something else has taken. */
  avoid?: Span[];
}): JSX.Element {
  const [from = 0, to = 1] = scale.domain();
  const [left = 0, right = 1] = scale.range();
  const room = textWidth(clock(stretch, Math.round(to)), 11.5) + 34;
  const step = roundStep(((to - from) * room) / (right - left));
  const first = Math.ceil((stretch.origin + from) / step) * step - stretch.origin;
  return (
    <g>
      {range(first, to + step / 1000, step).map((time) => {
        const text = clock(stretch, time);
        const half = textWidth(text, 11.5) / 2;
        const x = Math.min(right + 14 - half, Math.max(left - 14 + half, scale(time)));
        const isCovered = avoid?.some(([start, end]) => x + half > start && x - half < end);
        return (
          <g key={time}>
            <path d={`M${scale(time)} ${y + (avoid ? 9 : -12)}v5`} stroke={palette.value.faint} />
            {!isCovered && (
              <Text x={x} y={y} size={11.5} anchor="middle" colour={palette.value.quiet}>
                {text}
              </Text>
            )}
          </g>
        );
      })}
    </g>
  );
}

/** The pill that shows the time now, and a line down from it. */
function Now({
  stretch,
  layout,
  now,
  hint,
}: {
  stretch: Stretch;
  layout: Layout;
  now: number | undefined;
  hint: number | undefined;
}): JSX.Element {
  const { arrival, arrivalRail, left, right } = layout;
  const { ink, card } = palette.value;
  const y = arrivalRail - 22;
  if (now === undefined) return <Ticks stretch={stretch} scale={arrival} y={y} avoid={[]} />;
  const text = `now ${clock(stretch, now)}${arrival(now) > right + 10 ? " →" : ""}`;
  const half = textWidth(text, 11.5, true) / 2 + 8;
  const x = Math.min(right + 10, Math.max(left, arrival(now)));
  const middle = Math.min(right + 14 - half, Math.max(left - 14 + half, x));
  return (
    <g>
      <Ticks
        stretch={stretch}
        scale={arrival}
        y={y}
        avoid={[
          [middle - half - 4, middle + half + 4],
          ...(hint === undefined ? [] : [[hint - 36, hint + 36] as Span]),
        ]}
      />
      <path
        d={`M${x} ${y}V${layout.sharesScale ? (layout.hasGutter ? layout.height : layout.truth.bottom) : arrivalRail + 10}`}
        stroke={ink}
        stroke-width={1.3}
        opacity={0.55}
      />
      <rect x={middle - half} y={y - 9.5} width={2 * half} height={19} rx={9.5} fill={ink} />
      <Text x={middle} y={y} size={11.5} anchor="middle" colour={card} isBold>
        {text}
      </Text>
    </g>
  );
}

function Truth({ layout, isPattern, isBlind }: { layout: Layout; isPattern: boolean; isBlind: boolean }): JSX.Element {
  const { quiet, line, band } = palette.value;
  const height = layout.truth.boxHeight;
  return (
    <g>
      {layout.truth.boxes.map(({ slot, x, y, width, window }) => {
        const truth = slot.truth ?? "";
        const results = isBlind ? ["?"] : [named(slot, truth), truth];
        const names = [slot.name, ...slot.short_names];
        const [values, captions] = isPattern ? [names, ["true"]] : [results, names];
        const value = values[0] ?? "";
        const size = isPattern || textWidth(value, 14, true) > width - 6 ? 12 : 14;
        return (
          <g key={window} class="truth">
            <title>{`${slot.name}: ${value}`}</title>
            <rect x={x + 1} y={y} width={width - 2} height={height} rx={6} fill={band} stroke={line} />
            <Text x={x + width / 2} y={y + 0.33 * height} size={size} anchor="middle" isBold>
              {fitted(values, width - 6, size, true)}
            </Text>
            <Text x={x + width / 2} y={y + 0.76 * height} size={11} anchor="middle" colour={quiet}>
              {fitted([...captions, ""], width - 4, 11)}
            </Text>
          </g>
        );
      })}
    </g>
  );
}

interface Props {
  timeline: Timeline;
  layout: Layout;
  query: string;
  isPattern: boolean;
  /** Whether the future and the truth are hidden. */
  isBlind: boolean;
  now: number | undefined;
  arrived: number;
  /** The event that arrives at this step, and those that the selected result missed. */
  current: number | undefined;
  missed: Set<number>;
  /** The events to mark as late. The first shows which end to drag. */
  late: Set<number>;
  editing: Editing | undefined;
  onDrag: (isDragging: boolean) => void;
}

function Captions({ layout, query }: { layout: Layout; query: string }): JSX.Element {
  const { quiet } = palette.value;
  const arrives = layout.sharesScale ? "when it reaches the handler" : "on a time scale of its own";
  if (!layout.hasGutter) {
    const caption = (y: number, ...texts: string[]) => (
      <Text x={0} y={y} colour={quiet} hasHalo>
        {fitted(texts, layout.width, 12)}
      </Text>
    );
    return (
      <g>
        {caption(
          8,
          `Upper line: when each event arrives${layout.sharesScale ? "" : ", on a time scale of its own"}. Lower line: when it happened.`,
          `Above: arrives${layout.sharesScale ? "" : " (own scale)"}. Below: happened.`,
        )}
        <Text x={0} y={layout.truth.top - 11} size={13} isBold hasHalo>
          {fitted([`The truth: ${query}`], layout.width, 13, true)}
        </Text>
      </g>
    );
  }
  const captions = [
    { y: layout.arrivalRail - 6, name: "Arrives", meaning: arrives },
    { y: layout.eventRail - (layout.isTight ? 14 : 6), name: "Happened", meaning: "the time that is stamped on it" },
    { y: layout.truth.top + layout.truth.boxHeight / 2, name: "The truth", meaning: query },
  ];
  return (
    <g>
      {captions.map(({ y, name, meaning }) => (
        <g key={name}>
          <Text x={0} y={y - 7} size={14} isBold>
            {name}
          </Text>
          <Text x={0} y={y + 8} colour={quiet}>
            {fitted([meaning], layout.left - 28, 12)}
          </Text>
        </g>
      ))}
    </g>
  );
}

export function Rails({
  timeline,
  layout,
  query,
  isPattern,
  isBlind,
  now,
  arrived,
  current,
  missed,
  late,
  editing,
  onDrag,
}: Props): JSX.Element {
  const { stretch } = timeline;
  const { left, right, arrivalRail, eventRail, radius } = layout;
  const { card, quiet, faint, line, accent, wrong } = palette.value;
  const events = timeline.events
    .filter((event) => !isBlind || event.row < arrived)
    .sort((a, b) => (a.line ?? 0) - (b.line ?? 0));
  const hasFaces = radius >= 10;
  const ring = hasFaces ? 6 : Math.min(radius, 4);
  const lifts = hasFaces
    ? dodged(
        events.map((event) => layout.eventTime(event.time)),
        1.9 * radius,
      )
    : [];
  const drops = hasFaces
    ? dodged(
        events.map((event) => layout.arrival(event.arrival)),
        2 * ring,
      )
    : [];
  const shapes = events.map((event, index) => {
    const hasArrived = event.row < arrived;
    const isLit =
      missed.has(event.row) ||
      event.row === current ||
      (event.line !== undefined && event.line === editing?.selectedLine);
    const wanted = layout.eventTime(event.time);
    const isOff = wanted < left - 8 || wanted > right + 8;
    const isAhead = (isOff || stretch.is_whole) && event.time > event.arrival;
    return {
      event,
      hasArrived,
      isOff,
      isAhead,
      isLit: isLit || isAhead || late.has(event.row),
      colour:
        missed.has(event.row) || isAhead || late.has(event.row)
          ? wrong
          : isLit
            ? accent
            : hasArrived
              ? sourceColour(event.source)
              : faint,
      time: {
        x: Math.min(right + 8, Math.max(left - 8, wanted)),
        y: eventRail - (lifts[index] ?? 0) * Math.min(1.7 * radius, (eventRail - arrivalRail) / 3.6),
      },
      arrival: {
        x: layout.arrival(event.arrival),
        y: arrivalRail + (drops[index] ?? 0) * Math.min(14, (eventRail - arrivalRail) / 5),
      },
    };
  });
  const isAtEnd = now === timeline.steps.at(-1)?.at;
  const hinted = editing && isAtEnd ? shapes.find((shape) => late.has(shape.event.row)) : undefined;
  // Between two scales, the slant of a line would say nothing of its event's delay.
  const hasLine = ({ isLit, isOff }: (typeof shapes)[number]) =>
    isLit || (!isOff && (layout.sharesScale || stretch.is_whole));
  const handle = (shape: (typeof shapes)[number], stamp: Stamp, picture: JSX.Element) => {
    if (!editing || shape.event.line === undefined) return picture;
    const scale = stamp === "time" ? layout.eventTime : layout.arrival;
    const apart = (other: typeof shape) =>
      Math.max(Math.abs(other[stamp].x - shape[stamp].x), Math.abs(other[stamp].y - shape[stamp].y));
    const reach = Math.min(20, ...shapes.filter((other) => other !== shape).map((other) => apart(other) / 2));
    return (
      <Handle {...{ event: shape.event, y: shape[stamp].y, reach, stamp, stretch, scale, editing, onDrag }}>
        {picture}
      </Handle>
    );
  };
  return (
    <g>
      <path
        d={`M${left - 10} ${arrivalRail}H${right + 10}M${left - 10} ${eventRail}H${right + 10}`}
        stroke={line}
        stroke-width={2}
      />
      <Now stretch={stretch} layout={layout} now={now} hint={hinted?.arrival.x} />
      {!layout.sharesScale && (
        <Ticks stretch={stretch} scale={layout.eventTime} y={eventRail + Math.max(radius, 8) + 11} />
      )}
      {shapes.filter(hasLine).map(({ event, time, arrival, colour, isLit, hasArrived }) => (
        <path
          key={event.line ?? event.row}
          d={`M${arrival.x} ${arrival.y}L${time.x} ${time.y}`}
          stroke={colour}
          stroke-width={isLit ? 2.2 : hasFaces ? 1.3 : 0.8}
          stroke-dasharray={hasArrived ? undefined : "3 3"}
          opacity={isLit || !hasArrived ? 1 : 0.5}
        />
      ))}
      {shapes.map((shape) => {
        const { event, time, arrival, colour, hasArrived } = shape;
        const size = textWidth(event.face, radius, true) <= 2 * radius - 3 ? radius : 10;
        const half = Math.max(radius, textWidth(event.face, size, true) / 2 + 3);
        const chip = (
          <g>
            <rect
              x={time.x - half}
              y={time.y - radius}
              width={2 * half}
              height={2 * radius}
              rx={radius}
              fill={hasArrived ? colour : card}
              stroke={hasArrived ? card : colour}
              stroke-width={1.3}
            />
            <Text {...time} size={size} anchor="middle" colour={hasArrived ? card : quiet} isBold>
              {event.face}
            </Text>
            {isPattern && stretch.is_whole && (
              <Text x={time.x - half - 2} y={time.y - 12} anchor="end" colour={quiet} hasHalo>
                {event.number}
              </Text>
            )}
          </g>
        );
        const dot = <circle cx={time.x} cy={time.y} r={shape.isLit ? radius + 1.5 : radius} fill={colour} />;
        return (
          <g key={event.line ?? event.row} class="event">
            <title>{`Event ${event.name} happened at ${clock(stretch, event.time)}, and arrives at ${clock(stretch, event.arrival)}`}</title>
            {handle(
              shape,
              "arrival",
              <circle
                cx={arrival.x}
                cy={arrival.y}
                r={ring}
                fill={card}
                stroke={colour}
                stroke-width={hasFaces ? 2.5 : 1.3}
              />,
            )}
            {!shape.isOff && handle(shape, "time", hasFaces ? chip : dot)}
          </g>
        );
      })}
      {shapes
        .filter((shape) => shape.isAhead)
        .slice(0, 1)
        .map(({ event }) => (
          <Text key={event.row} x={right + 10} y={eventRail - 24} size={13} anchor="end" colour={wrong} isBold hasHalo>
            stamped {clock(stretch, event.time)}, which is in the future
          </Text>
        ))}
      {shapes
        .filter((shape) => late.has(shape.event.row))
        .map(({ event, arrival }) => (
          <g key={event.row} class="late" pointer-events="none">
            <Text x={arrival.x} y={arrival.y + 16} anchor="middle" colour={wrong} isBold hasHalo>
              late
            </Text>
            {event === hinted?.event && (
              <>
                <path
                  d={`M${arrival.x - 10} ${arrival.y - 5}l-7 5l7 5zM${arrival.x + 10} ${arrival.y - 5}l7 5l-7 5z`}
                  fill={accent}
                />
                <rect x={arrival.x - 34} y={arrivalRail - 31.5} width={68} height={19} rx={9.5} fill={accent} />
                <Text x={arrival.x} y={arrivalRail - 22} size={11.5} anchor="middle" colour={card} isBold>
                  drag me
                </Text>
              </>
            )}
          </g>
        ))}
      <Captions layout={layout} query={query} />
      <Truth layout={layout} isPattern={isPattern} isBlind={isBlind} />
    </g>
  );
}
