// A long stream and every setting on it: the tradeoff, the scorecard, and a replay of any point.

import type { JSX } from "preact";
import { go, numbersAt } from "../viewer/address";
import { Finding, lanesWith, NO_REPLAY, showReplay, VariantMenu, variantAt } from "../viewer/comparison";
import type { Point } from "../viewer/data";
import { download } from "../viewer/figure";
import { Message } from "../viewer/message";
import { Scorecard } from "../viewer/scorecard";
import { SettingsTable } from "../viewer/table";
import { Editor, SaveScenario } from "./editor";
import { useRun } from "./engine";
import { fileOf, opening } from "./files";
import { FamilyChips, HandlerSettings } from "./handlers";
import { Heading, StartAgain } from "./heading";
import { LiveReplay, useRecording } from "./live";
import { type Edit, edited, type Table } from "./scenario";
import { SCALE_TITLE } from "./starters";
import { Status } from "./status";
import { QueryControls, SourceControls, TroubleControls } from "./stream";
import { showEdited } from "./work";
import { WorkerControls } from "./worker-controls";

export function AtScale({ scenario, root }: { scenario: string; root: Table }): JSX.Element {
  const run = useRun({ ask: "compare", scenario });
  const comparison = run.value?.comparison;
  const variant = comparison?.variants[variantAt(comparison)];
  const lanes = numbersAt("lanes") ?? variant?.shown ?? [];
  const recording = useRecording(run.isCurrent ? scenario : undefined, lanes);

  const show = (text: string, gesture?: string) => showEdited(text, { ...NO_REPLAY, hide: null }, gesture);
  const onEdit = (edits: Edit[], gesture?: string) => show(edited(scenario, edits), gesture);
  const select = (point: number) =>
    variant && go({ point, lanes: lanesWith(point, lanes, variant).join("."), step: null, window: null });
  const action = ({ setting }: Point) => {
    const replay = () => {
      select(setting);
      showReplay();
    };
    return (
      <button type="button" class="plain" onClick={replay}>
        Replay
      </button>
    );
  };
  const [isGenerated, file] = [root.stream !== undefined, fileOf(root)];
  return (
    <>
      <Heading scenario={scenario} root={root}>
        {root.title === SCALE_TITLE && (
          <p>
            Here each handler must get its first results right, so even speculation has to wait. Some adapt their wait.
          </p>
        )}
        <div class="row">
          <p class="quiet" id="subject">
            {variant?.subject ?? "\u00a0"}
          </p>
          <StartAgain />
        </div>
        {comparison && <VariantMenu comparison={comparison} />}
      </Heading>
      <div class="split">
        <aside class="card controls" aria-label="Controls">
          {isGenerated && <SourceControls root={root} onEdit={onEdit} />}
          {file !== undefined && (
            <fieldset>
              <legend>Stream</legend>
              <p class="note">It is read from {file}. The file stays in this page, and is not part of its link.</p>
              {run.value?.notes.map((note) => (
                <p key={note} class="note">
                  <Message text={note} />
                </p>
              ))}
              <button
                type="button"
                class="tools"
                onClick={() => {
                  opening.value = { name: file, scenario };
                }}
              >
                Change how it is read
              </button>
            </fieldset>
          )}
          <QueryControls root={root} onEdit={onEdit} />
          <WorkerControls root={root} onEdit={onEdit} />
          {isGenerated && <TroubleControls root={root} onEdit={onEdit} />}
          <fieldset>
            <legend>Handlers</legend>
            <div class="row">
              <FamilyChips {...{ scenario, root, onEdit }} sweeps />
            </div>
          </fieldset>
        </aside>
        <div>
          <Status run={run} />
          <div
            id="comparison"
            class={run.isCurrent ? undefined : run.isBusy ? "pending" : "outdated"}
            aria-busy={run.isBusy}
          >
            {comparison && variant && (
              <>
                <Finding
                  comparison={comparison}
                  variant={variant}
                  onSelect={select}
                  action={action}
                  warnings={run.value?.warnings}
                  tools={<SaveScenario scenario={scenario} />}
                />
                <Scorecard variant={variant} />
              </>
            )}
          </div>
        </div>
      </div>
      <div class={run.isCurrent ? undefined : "pending"}>
        <LiveReplay run={recording} offers={recording.value?.replay.offers} winner={variant?.winner} roams isAside />
      </div>
      <Editor scenario={scenario} problem={run.problem} onChange={(text) => show(text, "typing")} />
      <HandlerSettings root={root} sweeps onEdit={onEdit} />
      {variant && run.isCurrent && (
        <details class="card">
          <summary>Every setting</summary>
          <div class="row tools">
            <button type="button" onClick={() => download("summary.csv", run.value?.summary_csv ?? "", "text/csv")}>
              Save summary.csv
            </button>
            {comparison?.is_sampled && (
              <span class="quiet">The page shows a sample of the settings. The file has them all.</span>
            )}
          </div>
          <SettingsTable variant={variant} action={action} />
        </details>
      )}
    </>
  );
}
