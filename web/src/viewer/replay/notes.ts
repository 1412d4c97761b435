// What is said under a replay: how to read it, and what it leaves out.

import { sum } from "d3-array";
import type { Replay } from "../data";
import { counted, rounded } from "../format";
import { bandsOf } from "./band";
import type { Layout } from "./layout";
import type { Timeline } from "./timeline";

export function notesOn(
  replay: Replay,
  { stretch, lanes, events }: Timeline,
  layout: Layout,
  isHeld: boolean,
): string[] {
  const followed = events.filter((event) => event.is_followed).length;
  const leftOut = sum([layout.truth, ...layout.strips], (strip) => strip.leftOut);
  const sentences = [
    replay.closeness !== null &&
      !replay.is_pattern &&
      `A result counts as right if it is ${replay.closeness} of the truth.`,
    !isHeld && "Memory is the most entries held at once: events, sums and statistics.",
    stretch.unscored_events > 0 &&
      `The stream has ${counted(stretch.unscored_events, "more event")}, outside the windows that are scored. The handlers get those too.`,
    !stretch.is_whole &&
      "Only a part of the stream is drawn, and other windows may be open too. The figures beside a lane’s name are for the whole stream.",
    stretch.key !== null && `It follows the key “${stretch.key}”, one of ${rounded(stretch.keys)}.`,
    followed < stretch.arrivals &&
      `${rounded(stretch.arrivals)} events arrive in this part, and the handlers get them all. A sample of ${followed} is drawn, with each window’s last to arrive.`,
    leftOut > 0 && `It has no room for ${counted(leftOut, "more window")}.`,
    lanes.some((lane) => lane.track.leaves_out_windows) && "It leaves out some windows that are not true ones.",
    lanes.some((lane) => !lane.hasWatermark) &&
      "The quality-driven handler closes each window on its own, so its lane has no watermark.",
    lanes.some((lane) => bandsOf(lane.track).length > 0) &&
      "The band under an estimate is its interval, and the tick is the truth. The band is green if it holds the truth.",
    // The note on a rollup tells what becomes of a revision, which a held replay must not give away.
    (!isHeld || replay.is_pattern) && replay.query_note,
    stretch.is_whole && stretch.face_meaning !== null && `Each event shows its ${stretch.face_meaning}.`,
    stretch.clock !== "seconds" && stretch.clock_note,
  ];
  return sentences.filter((sentence) => typeof sentence === "string");
}
