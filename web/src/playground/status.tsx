// Says how a run is going: its progress, that it was stopped, or why it was refused.

import type { JSX } from "preact";
import { type Labels, Message } from "../viewer/message";
import type { Run } from "./engine";

export function Refusal({ message, labels }: { message: string; labels?: Labels }): JSX.Element {
  return (
    <p class="refusal" role="alert">
      <Message text={message} labels={labels} />
    </p>
  );
}

export function Status<T>({ run }: { run: Run<T> }): JSX.Element {
  return (
    <>
      {run.problem && <Refusal message={run.problem.message} />}
      {run.isBusy && (
        <div class="progress">
          <progress aria-label="Progress of the run" value={run.progress.value || undefined} />
          <button type="button" onClick={run.stop}>
            Stop
          </button>
        </div>
      )}
      {run.isStopped && (
        <p class="refusal" role="status">
          The run was stopped.{run.value !== undefined && " The figures are those of the last one that finished."}{" "}
          <button type="button" onClick={run.resume}>
            Run again
          </button>
        </p>
      )}
    </>
  );
}
