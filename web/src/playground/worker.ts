// Runs the engine off the page's own thread, which so stays free to draw, and to stop it.

import { type Attachment, type Reply, Wasm } from "./wasm";

export interface Task {
  module: WebAssembly.Module;
  file?: Attachment;
  request: string;
}

export type News = { progress: number } | { answer: Reply<unknown>; isBroken?: boolean };

const tell = (news: News) => postMessage(news);
let engine: Wasm | undefined;
let told = 0;

function progress(share: number): void {
  if (Math.abs(share - told) < 0.01) return;
  told = share;
  tell({ progress: share });
}

addEventListener("message", async ({ data }: MessageEvent<Task>) => {
  try {
    engine ??= await Wasm.start(data.module, progress);
    if (data.file) engine.attach(data.file);
    tell({ answer: engine.ask(data.request) });
  } catch (cause) {
    const message = `The engine stopped (${cause}). The browser has probably run out of memory. Make the scenario smaller, or save it and run \`straggler run scenario.toml\``;
    tell({ answer: { error: { message } }, isBroken: true });
  }
});
