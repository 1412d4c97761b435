// An estimate's interval, as a band on a short line of values. A tick marks the truth.

import type { JSX } from "preact";
import type { Band } from "../data";
import { Text, textWidth } from "../figure";
import { palette } from "../theme";

/** The room that a band takes under its window's box. */
export const BAND_ROW = 15;
const SIZE = 11;

interface Props {
  band: Band;
  x: number;
  y: number;
  width: number;
  /** Whether the truth must stay hidden. */
  isBlind: boolean;
}

export function BandView({ band, x, y, width, isBlind }: Props): JSX.Element {
  const { ink, faint, right, wrong } = palette.value;
  const colour = isBlind ? ink : band.holds ? right : wrong;
  const label = Math.max(textWidth(band.low, SIZE), textWidth(band.high, SIZE)) + 5;
  const hasLabels = width > 2 * label + 30;
  const length = Math.min(160, width - 2 * (hasLabels ? label : 0) - 10);
  const at = (place: number) => x + (width - length) / 2 + place * length;
  const [from, to] = isBlind ? [at(0), at(1)] : [at(band.low_place), at(band.high_place)];
  const truth = isBlind || band.truth_place === null ? undefined : at(band.truth_place);
  const middle = y + BAND_ROW / 2;
  return (
    <g class={`band ${isBlind ? "" : band.holds ? "holds" : "misses"}`}>
      {!isBlind && <title>{band.sentence}</title>}
      <path d={`M${at(0)} ${middle}H${at(1)}`} stroke={faint} />
      <rect x={from - 1.5} y={middle - 3.5} width={to - from + 3} height={7} rx={2} fill={colour} opacity={0.55} />
      {truth !== undefined && <path d={`M${truth} ${middle - 6.5}v13`} stroke={ink} stroke-width={2} />}
      {hasLabels && (
        <>
          <Text x={from - 5} y={middle} size={SIZE} anchor="end" colour={colour} hasHalo>
            {band.low}
          </Text>
          <Text x={to + 5} y={middle} size={SIZE} colour={colour} hasHalo>
            {band.high}
          </Text>
        </>
      )}
    </g>
  );
}
