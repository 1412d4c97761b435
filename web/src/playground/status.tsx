// Says how a run is going: its progress, that it was stopped, or why it was refused.

import type { JSX } from "preact";
import type { Run } from "./engine";

/** The engine marks names and commands with backticks. */
export function Marked({ text }: { text: string }): JSX.Element {
  return <>{text.split("`").map((part, index) => (index % 2 === 1 ? <code key={index}>{part}</code> : part))}</>;
}

export function Refusal({ message }: { message: string }): JSX.Element {
  return (
    <p class="refusal" role="alert">
      <Marked text={message} />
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
