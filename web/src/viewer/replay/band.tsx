// An estimate's interval, as a band around a tick, which is the truth. All bands of a replay have one scale.

import { max } from "d3-array";
import type { JSX } from "preact";
import type { Band, Track } from "../data";
import { palette } from "../theme";

/** The room that a band takes under its window's box. */
export const BAND_ROW = 12;

export function bandsOf(track: Track): Band[] {
  return track.frames.flatMap((frame) => frame.emissions.flatMap((emission) => emission.band ?? []));
}

/** How far from the truth the furthest end is. */
export function reachOf(tracks: Track[]): number {
  return max(tracks.flatMap(bandsOf).flatMap((band) => band.offsets.map(Math.abs))) || 1;
}

interface Props {
  band: Band;
  reach: number;
  x: number;
  y: number;
  width: number;
}

export function BandView({ band, reach, x, y, width }: Props): JSX.Element {
  const { ink, faint, right, wrong } = palette.value;
  const at = (offset: number) => x + width / 2 + (offset / reach) * (width / 2 - 6);
  const [from, to] = [at(band.offsets[0]), at(band.offsets[1])];
  const middle = y + BAND_ROW / 2;
  return (
    <g class={`band ${band.holds ? "holds" : "misses"}`}>
      <title>{band.sentence}</title>
      <path d={`M${at(-reach)} ${middle}H${at(reach)}`} stroke={faint} />
      <rect
        x={from - 1.5}
        y={middle - 3.5}
        width={to - from + 3}
        height={7}
        rx={2}
        fill={band.holds ? right : wrong}
        opacity={0.6}
      />
      <path d={`M${at(0)} ${middle - 5.5}v11`} stroke={ink} stroke-width={2} />
    </g>
  );
}
