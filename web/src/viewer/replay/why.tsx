// Why a result is what it is: what was published, what closed the window, and which events it missed.

import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Stretch, TrackWindow } from "../data";
import { clock, counted } from "../format";
import type { Lane } from "./timeline";

interface Props {
  stretch: Stretch;
  lane: Lane;
  window: number;
  slot: TrackWindow;
  onClose: () => void;
}

export function Why({ stretch, lane, window, slot, onClose }: Props): JSX.Element {
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    if (slot.name || lane.track.setting >= 0) panel.current?.scrollIntoView({ block: "nearest" });
  }, [slot.name, lane.track.setting]);
  const hasResult = lane.track.frames.some((frame) => frame.emissions.some((emission) => emission.window === window));
  return (
    <aside class="why" ref={panel} aria-live="polite">
      <header>
        <h3>
          {lane.name}: {slot.name}
        </h3>
        <button type="button" class="plain" onClick={onClose}>
          Close
        </button>
      </header>
      <p>{slot.account.join(" ")}</p>
      {slot.missed_count > 0 && (
        <div class="scroll">
          <table>
            <caption>
              {hasResult ? "Its first result" : "It"} missed {counted(slot.missed_count, "event")}
              {slot.missed_count > slot.missed.length && `. These are the first ${slot.missed.length}`}
            </caption>
            <thead>
              <tr>
                {["Event", "Happened", "Arrived", "Delay", "It was"].map((title) => (
                  <th key={title}>{title}</th>
                ))}
              </tr>
            </thead>
            <tbody>
              {slot.missed.map((event) => (
                <tr key={event.row}>
                  <td>{event.name}</td>
                  <td>{clock(stretch, event.time)}</td>
                  <td>{clock(stretch, event.arrival)}</td>
                  <td>{event.delay}</td>
                  <td>{event.fate}</td>
                </tr>
              ))}
            </tbody>
          </table>
        </div>
      )}
    </aside>
  );
}
