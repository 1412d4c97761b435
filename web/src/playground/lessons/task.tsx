// A question's "Try it", which says when it has succeeded.

import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { Recorded } from "../../viewer/data";
import { Marked } from "../../viewer/message";
import type { Run } from "../engine";
import { useRecording } from "../live";
import { at, edited, read } from "../scenario";
import type { Place } from "./course";
import { seenIn } from "./goal";
import type { Question } from "./lesson";
import { hasTried, keepTried } from "./progress";

function isMetBy({ control, goal }: Question, scenario: string, run: Run<Recorded>): boolean {
  if (!run.isCurrent || !run.value) return false;
  const choice = control.kind === "drag" ? undefined : at(read(scenario), ...control.path);
  const amount = control.kind === "slider" ? control.scale.measure(choice ?? 0) : undefined;
  return goal.isMet(seenIn(run.value, choice, amount ?? Number.NaN));
}

/** The scenario with the slider one stop further left, if there is such a stop. */
function oneStopLess({ control }: Question, scenario: string): string | undefined {
  if (control.kind !== "slider") return undefined;
  const { stops, measure } = control.scale;
  const now = measure(at(read(scenario), ...control.path) ?? 0) ?? 0;
  const value = stops.findLast((stop) => (measure(stop) ?? 0) < now);
  return value === undefined ? undefined : edited(scenario, [{ path: control.path, value }]);
}

interface Props {
  place: Place;
  /** Undefined until the student has changed it. */
  scenario: string | undefined;
  run: Run<Recorded>;
}

export function Task({ place, scenario, run }: Props): JSX.Element {
  const { question } = place;
  const isMet = scenario !== undefined && isMetBy(question, scenario, run);
  const less = isMet && question.goal.isLeast ? oneStopLess(question, scenario) : undefined;
  const lessRun = useRecording(less, undefined, question.focus);
  const hasRoom = less !== undefined && isMetBy(question, less, lessRun);
  const succeeds = isMet && (less === undefined || (lessRun.isCurrent && !hasRoom));
  useEffect(() => {
    if (succeeds) keepTried(place);
  }, [succeeds, place]);
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (succeeds || hasRoom) box.current?.parentElement?.scrollTo(0, box.current.parentElement.scrollHeight);
  }, [succeeds, hasRoom]);
  const isDone = succeeds || hasTried(place);
  return (
    <div class={isDone ? "task done" : "task"} ref={box}>
      <b>Try it.</b> <Marked text={question.task} />
      <p role="status">
        {isDone ? (
          <>
            <b>✓ Done.</b> <Marked text={question.goal.outcome} />
          </>
        ) : (
          hasRoom && <b>That works, but so does less.</b>
        )}
      </p>
    </div>
  );
}
