// A few events, which can be moved, and a lane for each family, which says what that pays.

import type { JSX } from "preact";
import { address, linkTo } from "../viewer/address";
import { MOST_LANES, NO_REPLAY } from "../viewer/comparison";
import { Editor, SaveScenario } from "./editor";
import { FamilyChips, HandlerSettings } from "./handlers";
import { Heading, StartAgain } from "./heading";
import { LiveReplay, laneSliders, useEventEditing, useRecording } from "./live";
import { type Edit, edited, type Table } from "./scenario";
import { OPENING_TITLE } from "./starters";
import { showEdited } from "./work";

/** How each family's first handler works, in one line. */
const WAYS = {
  "k-slack": "holds events back, to sort them",
  watermark: "closes a window, drops the late",
  speculation: "answers early, then corrects",
  histogram: "guesses what is still missing",
  quality: "learns from the past how long to wait",
};

export function HandsOn({ scenario, root }: { scenario: string; root: Table }): JSX.Element {
  const run = useRecording(scenario);
  const { editing, tools } = useEventEditing(scenario, run);
  const onEdit = (edits: Edit[]) => showEdited(edited(scenario, edits), { window: null });
  const [settings, stretch] = [run.value?.settings ?? 0, run.value?.replay.stretches[0]];
  const learns = stretch?.tracks.some(({ family }) => family === "approximation" || family === "quality");
  return (
    <>
      <Heading scenario={scenario} root={root}>
        {root.title === OPENING_TITLE && (
          <p class="quiet">
            A shop adds up its sales in 10 s <b>windows</b>. Some arrive <b>late</b>. Each lane is one <b>family</b> of{" "}
            <b>handlers</b> for that. <a href={linkTo({ view: "lessons" })}>Take the lessons</a>
          </p>
        )}
      </Heading>
      <div class="row families">
        <FamilyChips {...{ scenario, root, onEdit }} sweeps={false} isFull={settings >= MOST_LANES} />
        <StartAgain />
        {settings > MOST_LANES && (
          <p class="note reason">
            There are lanes for the first {MOST_LANES} of its {settings} settings.{" "}
            <a href={linkTo({ ...address.value, ...NO_REPLAY, view: "scale" })}>Compare them all</a>
          </p>
        )}
        {learns && stretch?.is_whole && stretch.unscored_events === 0 && (
          <p class="note reason">
            Approximation and quality-driven handlers learn from earlier windows, and this stream has too few.
          </p>
        )}
      </div>
      <LiveReplay
        run={run}
        editing={editing}
        control={run.value && laneSliders(scenario, run.value)}
        offers={run.value?.replay.offers}
        introduces={WAYS}
        tools={<SaveScenario scenario={scenario} />}
        roams
      >
        {tools}
        {root.title === OPENING_TITLE && (
          <p class="note">
            Slack, bound and wait are one dial: the time allowed for late events. The first three lanes tell the time by
            the events, so they also wait for the next one to arrive. A buffer is worth its price where events must be
            in order, which a sum does not need. Speculation keeps closed windows, in order to correct them. The last
            two lanes use their memory for what they have learned.
          </p>
        )}
      </LiveReplay>
      <HandlerSettings root={root} sweeps={false} onEdit={onEdit} />
      <Editor scenario={scenario} problem={run.problem} onChange={(text) => showEdited(text, {}, "typing")} />
    </>
  );
}
