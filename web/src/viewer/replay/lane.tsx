// One handler's lane: its watermark, what became of each event, and its windows.

import type { JSX } from "preact";
import type { Fate, TrackEmission, TrackWindow } from "../data";
import { fitted, Text, textWidth } from "../figure";
import { clock, counted, duration } from "../format";
import { familyOf } from "../glossary";
import { markColour, palette, textColour } from "../theme";
import { BandView } from "./band";
import { type LaneStrip, type Layout, type Placed, WATERMARK_ROW } from "./layout";
import { isMissing, type LaneState, named, type Timeline } from "./timeline";

export type Mark = Fate | "held";

export const MARK_NAMES: Record<Mark, string> = {
  on_time: "taken",
  held: "held back",
  dropped: "dropped",
  corrected: "added late",
  quarantined: "set aside",
  forwarded: "booked forward",
  partial: "dropped by some windows",
  duplicate: "a duplicate",
  outside: "in no window",
};

interface MarkProps {
  mark: Mark;
  x: number;
  y: number;
  radius: number;
  colour: string;
  face?: string;
}

/** Each fate has its own shape, so that none depends on colour. */
export function EventMark({ mark, x, y, radius: r, colour, face }: MarkProps): JSX.Element {
  const { card, wrong, faint, ink } = palette.value;
  const hollow = { fill: card, stroke: colour, "stroke-width": 1.6 };
  const shapes: Record<Mark, JSX.Element> = {
    on_time: <circle cx={x} cy={y} r={Math.min(r, 4.5)} fill={colour} />,
    held: <circle cx={x} cy={y} r={r} {...hollow} />,
    dropped: (
      <path
        d={`M${x - 0.4 * r - 2} ${y - 0.4 * r - 2}l${0.8 * r + 4} ${0.8 * r + 4}m0 ${-0.8 * r - 4}l${-0.8 * r - 4} ${0.8 * r + 4}`}
        stroke={wrong}
        stroke-width={2.2}
      />
    ),
    corrected: (
      <path
        d={`M${x} ${y - 0.6 * r - 2}l${0.6 * r + 2} ${0.6 * r + 2}L${x} ${y + 0.6 * r + 2}L${x - 0.6 * r - 2} ${y}z`}
        fill={colour}
        stroke={ink}
        stroke-width={0.8}
      />
    ),
    quarantined: <rect x={x - 0.5 * r - 1} y={y - 0.5 * r - 1} width={r + 2} height={r + 2} {...hollow} />,
    forwarded: <path d={`M${x - 4} ${y - 6}l11 6l-11 6z`} fill={colour} stroke={ink} stroke-width={0.8} />,
    partial: <path d={`M${x} ${y - 4}a4 4 0 0 0 0 8z`} fill={wrong} stroke={wrong} />,
    duplicate: <path d={`M${x - 4} ${y - 2}h8m-8 4h8`} stroke={faint} stroke-width={1.6} />,
    outside: <circle cx={x} cy={y} r={2} fill={faint} />,
  };
  return (
    <g class={`mark ${mark}`}>
      {shapes[mark]}
      {mark === "held" && r >= 8 && face && (
        <Text x={x} y={y} size={10} anchor="middle" isBold>
          {fitted([face, ""], 15, 10, true)}
        </Text>
      )}
    </g>
  );
}

/** What a window's box says. Of each list of texts, the first that fits is shown. */
interface Face {
  look: "open" | "right" | "wrong" | "missing" | "plain";
  /** An earlier result, struck out. */
  replaced?: string;
  main: string[];
  below: string[];
  /** What the result is set against, such as `not 17`, if it is not exact. */
  against?: string;
}

function timing(slot: TrackWindow, first: TrackEmission): string[] {
  if (first.kind === "flush") return ["still open when the stream ended", "never closed", "open"];
  const wait = duration(Math.abs(first.at - slot.end));
  return first.at < slot.end ? [`${wait} before its end`, `-${wait}`] : [`after ${wait}`, wait];
}

function publishedFace(
  slot: TrackWindow,
  first: TrackEmission,
  last: TrackEmission,
  isPattern: boolean,
  isBlind: boolean,
): Face {
  const times = timing(slot, first);
  const count = counted(last.revision, "revision");
  const revised =
    last.revision > 0 ? [`${times[0]}, then ${count}`, `${times.at(-1)}, revised ${last.revision}×`, count] : [];
  const below = [...revised, ...(slot.is_scored ? [] : [`${times[0]}; not scored`]), ...times, ""];
  const bare = isPattern ? slot.name : (last.value ?? "");
  const got = named(slot, bare);
  if (last.value === null)
    return {
      look: "plain",
      replaced: isPattern ? slot.name : named(slot, first.value ?? ""),
      main: [""],
      below: ["taken back", "↩"],
    };
  if (isBlind) return { look: "plain", main: [got], below };
  const replaced = last.revision > 0 && !isPattern && first.value !== null ? first.value : undefined;
  if (last.is_good && first.kind === "flush") return { look: "plain", main: [got, bare], below };
  if (last.is_good) {
    const near = last.is_exact || bare === slot.truth ? [] : [`✓ ${got}, near ${slot.truth}`];
    return {
      look: "right",
      replaced,
      against: near.length > 0 ? `near ${slot.truth}` : undefined,
      main: [...near, `✓ ${got}`, `✓ ${bare}`, "✓"],
      below,
    };
  }
  const against = slot.truth === null ? [] : [`✗ ${got}, not ${slot.truth}`, `✗ ${bare}, not ${slot.truth}`];
  return {
    look: "wrong",
    against: slot.truth === null ? undefined : `not ${slot.truth}`,
    replaced,
    main: [...against, `✗ ${got}`, `✗ ${bare}`, "✗"],
    below: slot.truth === null ? [isPattern ? "not a true one" : "not a true window", "false", ""] : below,
  };
}

interface BoxProps {
  placed: Placed;
  face: Face;
  height: number;
  colour: string;
  laneName: string;
  isPattern: boolean;
  showsKey: boolean;
  isSelected: boolean;
  onSelect: (() => void) | undefined;
}

function WindowBox({
  placed: { x, y, width, slot },
  face,
  height,
  colour,
  laneName,
  isPattern,
  showsKey,
  isSelected,
  onSelect,
}: BoxProps): JSX.Element {
  const { card, ink, quiet, faint, right, rightFill, wrong, wrongFill, accent } = palette.value;
  const paint = {
    open: { fill: card, stroke: colour, text: ink },
    right: { fill: rightFill, stroke: right, text: right },
    wrong: { fill: wrongFill, stroke: wrong, text: wrong },
    missing: { fill: card, stroke: wrong, text: wrong },
    plain: { fill: card, stroke: faint, text: ink },
  }[face.look];
  const usual = width < 90 || isPattern ? 12 : height > 40 && width > 170 ? 16 : 14;
  const shortest = textWidth(face.main.at(-2) ?? "", 12, true);
  const struck = face.replaced === undefined ? "" : fitted([face.replaced, ""], width - 12 - shortest, 12);
  const struckWidth = struck ? textWidth(struck, 12) + (face.main[0] ? 6 : 0) : 0;
  const main = fitted(face.main, width - 8 - struckWidth, 12, true);
  const size = textWidth(main, usual, true) <= width - 8 - struckWidth ? usual : 12;
  // If there is no room for the truth beside the result, it matters more than the wait.
  const against = face.against && !main.includes(face.against) ? [face.against] : [];
  const field = face.look === "right" || face.look === "wrong" ? slot.field : undefined;
  const unnamed =
    field && !main.includes(field) && against.length === 0
      ? [`${field}; ${face.below[0]}`, `${field}; ${face.below.at(-2)}`]
      : [];
  const below = [...unnamed, ...against.map((text) => `${text}; ${face.below.at(-2)}`), ...against, ...face.below];
  const keyed = slot.key && showsKey ? [...below.slice(0, -1).map((text) => `${slot.key}: ${text}`), slot.key] : below;
  const start = x + (width - struckWidth - textWidth(main, size, true)) / 2;
  const label = `${laneName}, ${slot.name}: ${[face.replaced && `first ${face.replaced}`, face.main[0], face.below[0]].filter(Boolean).join(", ")}`;
  const onKeyDown = (event: KeyboardEvent) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onSelect?.();
  };
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button
    <g
      class={`result ${face.look}`}
      role="button"
      tabindex={onSelect ? 0 : undefined}
      aria-label={label}
      aria-pressed={isSelected}
      onClick={onSelect}
      onKeyDown={onKeyDown}
    >
      <rect
        x={x + 1.5}
        y={y}
        width={width - 3}
        height={height}
        rx={6}
        fill={paint.fill}
        stroke={isSelected ? accent : paint.stroke}
        stroke-width={isSelected ? 3 : 1.2}
        stroke-dasharray={face.look === "open" || face.look === "missing" ? "4 3" : undefined}
      />
      {struck && (
        <>
          <Text x={start} y={y + 0.33 * height} colour={quiet}>
            {struck}
          </Text>
          <path
            d={`M${start - 1} ${y + 0.33 * height}h${textWidth(struck, 12) + 2}`}
            stroke={quiet}
            stroke-width={1.2}
          />
        </>
      )}
      <Text x={start + struckWidth} y={y + 0.33 * height} size={size} colour={paint.text} isBold>
        {main}
      </Text>
      <Text x={x + width / 2} y={y + 0.76 * height} size={11} anchor="middle" colour={quiet}>
        {fitted(keyed, width - 6, 11)}
      </Text>
    </g>
  );
}

interface Props {
  timeline: Timeline;
  layout: Layout;
  strip: LaneStrip;
  state: LaneState;
  arrived: number;
  isOver: boolean;
  isPattern: boolean;
  isBlind: boolean;
  /** Whether nothing of later steps may be given away. */
  isHeld: boolean;
  /** How it did over the whole stream. Of the texts, the first that fits is shown. */
  summary: string[];
  selected: number | undefined;
  onSelect: ((window: number) => void) | undefined;
}

function Watermark({ timeline: { stretch }, layout, strip, state }: Props): JSX.Element {
  const { left, right } = layout;
  const family = familyOf(strip.lane.track.family).colour;
  const y = strip.body + WATERMARK_ROW / 2;
  const wanted = state.watermark === null ? -Infinity : layout.eventTime(state.watermark);
  const x = Math.min(right + 10, Math.max(left - 10, wanted));
  const whose = strip.lane.track.has_key_watermarks ? (stretch.key === null ? "latest key’s " : "this key’s ") : "";
  const name = state.watermark === null ? "no watermark" : `${whose}watermark ${clock(stretch, state.watermark)}`;
  const holding =
    state.held > 0 && `holds ${counted(state.held, "event")}${stretch.key === null ? "" : " of all keys"}`;
  const texts = [
    [name, state.waitsFor !== undefined && x < right && `waits for “${state.waitsFor}”`, holding],
    [name, holding],
    [name],
  ];
  const text = fitted(
    texts.map((parts) => parts.filter(Boolean).join(" · ")),
    Math.max(right - x, x - left) - 4,
    11,
    true,
  );
  const isAfter = x + textWidth(text, 11, true) < right;
  return (
    <g class="watermark">
      <path
        d={`M${left - 10} ${y}H${isAfter ? x : Math.max(left - 10, x - textWidth(text, 11, true) - 16)}`}
        stroke={markColour(family)}
        stroke-width={3}
        opacity={0.45}
      />
      {x === wanted && <path d={`M${x} ${y}V${strip.bottom - 2}`} stroke={markColour(family)} stroke-width={2} />}
      {state.watermark !== null && <path d={`M${x - 7} ${y - 5.5}l8 5.5l-8 5.5z`} fill={markColour(family)} />}
      <Text
        x={isAfter ? x + 6 : x - 11}
        y={y}
        size={11}
        anchor={isAfter ? "start" : "end"}
        colour={textColour(family)}
        isBold
        hasHalo
      >
        {text}
      </Text>
    </g>
  );
}

export function LaneView(props: Props): JSX.Element {
  const { timeline, layout, strip, state, arrived, isOver, isPattern, isBlind, isHeld, summary, selected, onSelect } =
    props;
  const { track, name, shortName, detail, shortDetail } = strip.lane;
  const family = familyOf(track.family).colour;
  const colour = markColour(family);
  const { line, quiet } = palette.value;
  const faceOf = ({ window, slot }: Placed): Face | undefined => {
    const [emissions, open] = [state.emissions.get(window), state.open.get(window)];
    const [first, last] = [emissions?.[0], emissions?.at(-1)];
    if (first && last) return publishedFace(slot, first, last, isPattern, isBlind);
    if (open !== undefined)
      return { look: "open", main: [named(slot, open), open], below: ["so far, still open", "so far", ""] };
    if (isHeld || !isMissing(track, window, state, isOver)) return undefined;
    const main = isPattern ? [`✗ ${slot.name}`] : ["✗ no result"];
    return {
      look: "missing",
      main: [...main, "✗"],
      below: isPattern ? ["missed", ""] : [`the truth is ${named(slot, slot.truth ?? "")}`, "none", ""],
    };
  };
  const marks = timeline.events.filter((event) => event.is_followed && event.row < arrived);
  const { name: top, setting, summary: foot } = strip.heading;
  return (
    <g class="lane" data-setting={track.label}>
      <path d={`M0 ${strip.top}H${layout.width}`} stroke={line} />
      <rect x={0} y={top.y - 8} width={4} height={foot.y - top.y + 16} rx={2} fill={colour} />
      <Text {...top} size={14} colour={textColour(family)} isBold>
        {fitted([name, shortName], top.width, 14, true)}
      </Text>
      <Text {...setting} colour={quiet} hasHalo>
        {fitted([detail, shortDetail], setting.width, 12)}
      </Text>
      <Text {...foot} hasHalo>
        {fitted(summary, foot.width, 12)}
      </Text>
      <Watermark {...props} />
      {marks.map((event) => {
        const x = layout.eventTime(event.time);
        const y = strip.body + WATERMARK_ROW + layout.laneRadius + 1;
        const mark = state.fates.get(event.row) ?? "held";
        return (
          x >= layout.left - 8 &&
          x <= layout.right + 8 && (
            <EventMark
              key={event.row}
              mark={mark}
              x={x}
              y={y}
              radius={layout.laneRadius}
              colour={colour}
              face={event.face}
            />
          )
        );
      })}
      {strip.boxes.map((placed) => {
        const face = faceOf(placed);
        return (
          face && (
            <WindowBox
              key={placed.window}
              placed={placed}
              face={face}
              height={layout.boxHeight}
              colour={colour}
              laneName={name}
              isPattern={isPattern}
              showsKey={timeline.stretch.key === null}
              isSelected={placed.window === selected}
              onSelect={onSelect && (() => onSelect(placed.window))}
            />
          )
        );
      })}
      {strip.boxes.map(({ window, x, y, width }) => {
        const band = state.emissions.get(window)?.at(-1)?.band;
        return (
          band && (
            <BandView key={window} band={band} x={x} y={y + layout.boxHeight + 1} width={width} isBlind={isBlind} />
          )
        );
      })}
    </g>
  );
}
