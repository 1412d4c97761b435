// One handler's lane: its watermark, what became of each event, and its windows.

import type { JSX } from "preact";
import type { Fate } from "../data";
import { fitted, Text, textWidth } from "../figure";
import { clock, counted } from "../format";
import { familyOf } from "../glossary";
import { markColour, palette, textColour } from "../theme";
import { BandView } from "./band";
import { WindowBox } from "./box";
import { faceOf, type Sight } from "./faces";
import { isBold, SIZES } from "./heading";
import { type LaneStrip, type Layout, WATERMARK_ROW } from "./layout";
import type { LaneState, Timeline } from "./timeline";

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

interface Props {
  timeline: Timeline;
  layout: Layout;
  strip: LaneStrip;
  state: LaneState;
  arrived: number;
  sight: Sight;
  /** How far from the truth the bands of all lanes reach. */
  reach: number;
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
  const { timeline, layout, strip, state, arrived, sight, reach, selected, onSelect } = props;
  const { track, name, hasWatermark } = strip.lane;
  const family = familyOf(track.family).colour;
  const colour = markColour(family);
  const { line, quiet, ink, wrong } = palette.value;
  const inks = {
    title: textColour(family),
    detail: quiet,
    verdict: textColour(family),
    label: quiet,
    value: ink,
    price: wrong,
  };
  const marks = timeline.events.filter((event) => event.is_followed && event.row < arrived);
  return (
    <g class="lane" data-setting={track.label}>
      <path d={`M0 ${strip.top}H${layout.width}`} stroke={line} />
      <rect x={0} y={strip.top + 6} width={4} height={strip.heading.bottom - strip.top - 8} rx={2} fill={colour} />
      {strip.heading.lines.map(({ x, y, text, role }, index) => (
        <g key={index} class={role}>
          <Text x={x} y={y} size={SIZES[role]} colour={inks[role]} isBold={isBold(role)} hasHalo>
            {text}
          </Text>
        </g>
      ))}
      {hasWatermark && <Watermark {...props} />}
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
        const { window, x, y, width } = placed;
        const face = faceOf(track, window, state, sight);
        const band = state.emissions.get(window)?.at(-1)?.band;
        return (
          face && (
            <g key={window}>
              <WindowBox
                {...{ placed, face, colour }}
                height={strip.boxHeight}
                laneName={name}
                isSelected={window === selected}
                onSelect={onSelect && (() => onSelect(window))}
              />
              {band && !sight.isBlind && <BandView {...{ band, reach, x, width }} y={y + strip.boxHeight + 1} />}
            </g>
          )
        );
      })}
    </g>
  );
}
