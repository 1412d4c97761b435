// Controls for a scenario's `[processing]`: how fast the worker is, and whether it pauses.

import type { JSX } from "preact";
import { Toggle } from "../viewer/controls";
import { spokenValue } from "../viewer/format";
import { at, seconds } from "./scenario";
import { Slider, spelt, wideDurations } from "./slider";
import type { ControlProps } from "./stream";

const TIMES = [
  { key: "event", label: "To read", of: "an event", scale: wideDurations(0, 0.1) },
  { key: "emission", label: "To publish", of: "a result", scale: wideDurations(0, 5) },
];

export function WorkerControls({ root, onEdit }: ControlProps): JSX.Element {
  const pause = at(root, "processing", "pause");
  // A trace's length is not known here, so its pause goes by the window.
  const length = seconds(at(root, "stream", "duration")) ?? 240 * (seconds(at(root, "query", "window", "size")) ?? 1);
  const part = (share: number) => spelt(Math.max(1, Math.round(length * share)));
  const setPause = (isOn: boolean) =>
    onEdit([{ path: ["processing", "pause"], value: isOn ? { from: part(1 / 4), lasts: part(1 / 12) } : null }]);
  const [from, lasts] = ["from", "lasts"].map((key) => at(pause, key));
  return (
    <fieldset>
      <legend>Worker’s speed</legend>
      {TIMES.map(({ key, ...slider }) => (
        <Slider
          key={key}
          {...slider}
          value={at(root, "processing", key) ?? "0s"}
          onChange={(value) => onEdit([{ path: ["processing", key], value }], key)}
        />
      ))}
      <div class="row">
        <Toggle
          isOn={pause !== undefined}
          title="The worker is down for a while, and then catches up."
          onChange={setPause}
        >
          Pause
        </Toggle>
      </div>
      <p class="note">
        One worker reads each event and publishes each result, which takes this long.
        {typeof from === "string" &&
          typeof lasts === "string" &&
          ` After ${spokenValue(from)} it is down for ${spokenValue(lasts)}.`}
      </p>
    </fieldset>
  );
}
