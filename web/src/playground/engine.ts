// The engine, for the page: quick questions at once, and simulations in workers. `web/engine/playground.rs` answers both.

import { signal } from "@preact/signals";
import { gunzipSync } from "fflate";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import type { Kind, Problem, Request } from "../viewer/data";
import { glossary } from "../viewer/glossary";
import { type AnswerTo, type Ask, type Attachment, type Reply, Wasm } from "./wasm";
import type { News, Task } from "./worker";

/** A run that is out of date may take so many milliseconds to finish. Else a slider that keeps moving would show nothing. */
const PATIENCE = 600;

/** A refusal stays for so many milliseconds of the next run. Else it would flicker with each key that is typed. */
const LINGERING = 150;

export const kinds: Kind[] = [];
/** The file that the user has dropped on the page. It is in memory alone. */
export const attachment = signal<Attachment | undefined>(undefined);

let module: WebAssembly.Module;
let local: Wasm;
const workerCode = URL.createObjectURL(new Blob([WORKER], { type: "text/javascript" }));

export async function startEngine(): Promise<void> {
  const packed = atob(document.getElementById("engine")?.textContent ?? "");
  const bytes = new Uint8Array(packed.length).map((_, index) => packed.charCodeAt(index));
  module = await WebAssembly.compile(gunzipSync(bytes) as BufferSource);
  local = await Wasm.start(module, () => {});
  const catalogue = askNow({ ask: "catalogue" });
  Object.assign(glossary, catalogue?.glossary);
  kinds.push(...(catalogue?.kinds ?? []));
}

/** For what takes no time: it simulates nothing. */
export function askNow<A extends Ask>(request: Request & { ask: A }): NonNullable<AnswerTo<A>> | undefined {
  const answer = local.ask<AnswerTo<A>>(JSON.stringify(request));
  return "ok" in answer ? (answer.ok ?? undefined) : undefined;
}

export interface Run<T> {
  /** The latest good answer, which stays while the next is worked out, or is refused. */
  value: T | undefined;
  /** Whether that is the answer to the request as it stands now. */
  isCurrent: boolean;
  problem: Problem | undefined;
  isBusy: boolean;
  isStopped: boolean;
  progress: { readonly value: number };
  stop: () => void;
  resume: () => void;
}

interface Job {
  request: string;
  file: Attachment | undefined;
}

/** A worker that answers the latest request, and passes over those that a later one has replaced. */
class Runner<T> {
  readonly state = signal<{ good?: { value: T; job: Job }; problem?: Problem; isBusy?: boolean; isStopped?: boolean }>(
    {},
  );
  readonly progress = signal(0);
  private worker: Worker | undefined;
  private attached: Attachment | undefined;
  private running: { job: Job; since: number } | undefined;
  private wanted: Job | undefined;
  private timer = 0;

  want(job: Job): void {
    this.wanted = job;
    clearTimeout(this.timer);
    if (this.running) this.timer = setTimeout(() => this.resume(), this.running.since + PATIENCE - performance.now());
    else this.begin();
  }

  resume(): void {
    this.end();
    this.begin();
  }

  stop(): void {
    this.end();
    this.state.value = { good: this.state.peek().good, isStopped: true };
  }

  /** Nothing can interrupt the engine but the end of its worker. */
  end(): void {
    clearTimeout(this.timer);
    this.worker?.terminate();
    this.worker = this.attached = this.running = undefined;
  }

  private begin(): void {
    const job = this.wanted;
    if (!job) return;
    this.worker ??= new Worker(workerCode);
    this.worker.onmessage = ({ data }: MessageEvent<News>) => this.hear(job, data);
    const task: Task = { module, request: job.request, file: job.file === this.attached ? undefined : job.file };
    this.worker.postMessage(task);
    this.attached = job.file;
    this.running = { job, since: performance.now() };
    this.progress.value = 0;
    this.state.value = { ...this.state.peek(), isBusy: true, isStopped: false };
    const { problem } = this.state.peek();
    const clear = () => {
      if (this.running && this.state.peek().problem === problem)
        this.state.value = { ...this.state.peek(), problem: undefined };
    };
    if (problem) setTimeout(clear, LINGERING);
  }

  private hear(job: Job, news: News): void {
    if (this.running?.job !== job) return;
    if ("progress" in news) {
      this.progress.value = news.progress;
      return;
    }
    clearTimeout(this.timer);
    this.running = undefined;
    if (news.isBroken) this.end();
    const answer = news.answer as Reply<T>;
    this.state.value =
      "ok" in answer ? { good: { value: answer.ok, job } } : { good: this.state.peek().good, problem: answer.error };
    if (this.wanted !== job) this.begin();
  }
}

/** Keeps the answer to a request up to date. Without a request, it asks nothing. */
export function useRun<A extends Ask>(request: (Request & { ask: A }) | undefined): Run<AnswerTo<A>> {
  const runner = useMemo(() => new Runner<AnswerTo<A>>(), []);
  const [text, file] = [request && JSON.stringify(request), attachment.value];
  useLayoutEffect(() => {
    if (text) runner.want({ request: text, file });
  }, [runner, text, file]);
  useEffect(() => () => runner.end(), [runner]);
  const { good, problem, isBusy = false, isStopped = false } = runner.state.value;
  const isCurrent = good !== undefined && good.job.request === text && good.job.file === file;
  const [stop, resume] = [() => runner.stop(), () => runner.resume()];
  return {
    value: good?.value,
    isCurrent,
    problem: text ? problem : undefined,
    isBusy,
    isStopped,
    progress: runner.progress,
    stop,
    resume,
  };
}
