// Calls the engine. `web/engine/lib.rs` is the other side.

import type { Answer, Refusal } from "../viewer/data";

export type Ask = Answer["ask"];
/** What a request of this kind is answered with. */
export type AnswerTo<A extends Ask> = Extract<Answer, { ask: A }>["ok"];
export type Reply<T> = { ok: T } | Refusal;

export interface Attachment {
  name: string;
  bytes: Uint8Array;
}

interface Exports {
  memory: WebAssembly.Memory;
  reserve: (length: number) => number;
  attach: (nameLength: number) => void;
  ask: () => number;
}

export class Wasm {
  private constructor(private readonly exports: Exports) {}

  static async start(module: WebAssembly.Module, progress: (share: number) => void): Promise<Wasm> {
    const instance = await WebAssembly.instantiate(module, { page: { progress } });
    return new Wasm(instance.exports as unknown as Exports);
  }

  private buffer(length: number): Uint8Array {
    // The memory may grow meanwhile, so it is looked up afterwards.
    const start = this.exports.reserve(length) >>> 0;
    return new Uint8Array(this.exports.memory.buffer, start, length);
  }

  attach(file: Attachment): void {
    const name = new TextEncoder().encode(file.name);
    const buffer = this.buffer(name.length + file.bytes.length);
    buffer.set(name);
    buffer.set(file.bytes, name.length);
    this.exports.attach(name.length);
  }

  /** `request` is JSON. */
  ask<T>(request: string): Reply<T> {
    const bytes = new TextEncoder().encode(request);
    this.buffer(bytes.length).set(bytes);
    return JSON.parse(new TextDecoder().decode(this.buffer(this.exports.ask())));
  }
}
